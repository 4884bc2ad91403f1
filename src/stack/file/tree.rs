//! The stack file as a tree whose scalars keep their spelling, so that version `1.30` does not become 1.3.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_yaml::Value as Yaml;

use crate::manifest;
use crate::model::{Origin, Problem, Problems};

const MERGE_KEY: &str = "<<";

#[derive(Clone)]
pub enum Node {
    Null,
    Scalar { value: Value, text: String },
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn to_json(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Scalar { value, .. } => value.clone(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries.iter().map(|(key, node)| (key.clone(), node.to_json())).collect(),
        }
    }
}

pub fn parse(name: &str, bytes: &[u8]) -> Result<(Node, Origin), Problems> {
    // The manifest reader undoes encodings and line ends, explains syntax errors, and finds lines later.
    let origin = match manifest::parse_values(name, bytes)?.as_slice() {
        [(_, origin)] => origin.clone(),
        [] => {
            let problem = Problem::new("the stack file is empty").at(&Origin::named(name, 0));
            return Err(problem.hint("remove it, and `kswell stack init` writes a starter").into());
        }
        [_, (_, second), ..] => {
            return Err(Problem::new("a stack file is one YAML document").at(second).hint("remove the `---`").into());
        }
    };
    let documents = || serde_yaml::Deserializer::from_str(&origin.file.text);
    for (first, second) in documents().zip(documents()) {
        let shape = Yaml::deserialize(first).map_err(|error| explain(&error, &origin))?;
        if !shape.is_null() {
            return Ok((Shaped(&shape).deserialize(second).map_err(|error| explain(&error, &origin))?, origin.clone()));
        }
    }
    Ok((Node::Null, origin))
}

fn explain(error: &serde_yaml::Error, origin: &Origin) -> Problem {
    let message = error.to_string();
    let message = message.split(" at line ").next().unwrap_or_default();
    // The error's own position is that of the map.
    if let Some((map, key)) = message.split_once("duplicate entry with key ") {
        let field = format!("{}.{}", map.trim_end_matches([':', ' ']), key.trim_matches('"'));
        let field = field.trim_start_matches('.');
        let problem = Problem::new(format!("{field} is given twice")).at(&manifest::locate(origin, field));
        return problem.hint("remove or rename one of them");
    }
    let line = error.location().map_or(origin.line, |location| location.line());
    Problem::new(format!("the stack file cannot be read: {message}")).at(&origin.at_line(line))
}

/// Reads a value a second time. serde_yaml gives a scalar's text only when asked for a string, which takes knowing the shape.
#[derive(Clone, Copy)]
struct Shaped<'a>(&'a Yaml);

impl<'de> DeserializeSeed<'de> for Shaped<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        match self.0 {
            Yaml::Mapping(_) => deserializer.deserialize_map(self),
            Yaml::Sequence(_) => deserializer.deserialize_seq(self),
            _ => deserializer.deserialize_str(self),
        }
    }
}

impl<'de> Visitor<'de> for Shaped<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value without a tag")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Node, E> {
        match self.0 {
            Yaml::Null => Ok(Node::Null),
            Yaml::Tagged(tagged) => Err(E::custom(format!("the tag {} means nothing here", tagged.tag))),
            scalar => {
                let value = serde_json::to_value(scalar).ok().filter(|value| !value.is_null());
                Ok(Node::Scalar { value: value.unwrap_or(text.into()), text: text.into() })
            }
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        for shape in self.0.as_sequence().into_iter().flatten() {
            items.extend(access.next_element_seed(Shaped(shape))?);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (mut entries, mut merged) = (Vec::<(String, Node)>::new(), Vec::new());
        for (_, shape) in self.0.as_mapping().into_iter().flatten() {
            let key: String = access.next_key()?.unwrap_or_default();
            match (key.as_str(), access.next_value_seed(Shaped(shape))?) {
                (MERGE_KEY, Node::List(maps)) => merged.extend(maps),
                (MERGE_KEY, map) => merged.push(map),
                (_, node) => entries.push((key, node)),
            }
        }
        for map in merged {
            let Node::Map(more) = map else { return Err(serde::de::Error::custom("`<<` merges only maps")) };
            for (key, node) in more {
                if entries.iter().all(|(known, _)| *known != key) {
                    entries.push((key, node));
                }
            }
        }
        Ok(Node::Map(entries))
    }
}
