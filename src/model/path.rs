//! A path to a field, written as a JSON Pointer in which `*` stands for every item or key.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    /// A map's key, or a list's index in digits.
    Key(String),
    Every,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct FieldPath(pub Vec<Segment>);

impl FieldPath {
    pub fn of(keys: &[&str]) -> Self {
        Self(keys.iter().map(|key| Segment::Key((*key).into())).collect())
    }

    pub fn parse(pointer: &str) -> Option<Self> {
        let segment = |text: &str| match text {
            "*" => Segment::Every,
            key => Segment::Key(key.replace("~1", "/").replace("~0", "~")),
        };
        Some(Self(pointer.strip_prefix('/')?.split('/').map(segment).collect()))
    }

    pub fn child(&self, key: impl ToString) -> Self {
        Self(self.0.iter().cloned().chain([Segment::Key(key.to_string())]).collect())
    }

    /// The paths without `*` that this one matches in `object`.
    pub fn expand(&self, object: &Value) -> Vec<FieldPath> {
        let mut found = vec![(FieldPath::default(), object)];
        for segment in &self.0 {
            let mut next = Vec::new();
            for (path, value) in found {
                match (segment, value) {
                    (Segment::Every, Value::Array(items)) => {
                        next.extend(items.iter().enumerate().map(|(index, item)| (path.child(index), item)))
                    }
                    (Segment::Every, Value::Object(map)) => {
                        next.extend(map.iter().map(|(key, item)| (path.child(key), item)))
                    }
                    (Segment::Every, _) => {}
                    (Segment::Key(key), _) => next.extend(child(value, key).map(|item| (path.child(key), item))),
                }
            }
            found = next;
        }
        found.into_iter().map(|(path, _)| path).collect()
    }

    /// The value at a path without `*`.
    pub fn get<'a>(&self, object: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(object, |value, segment| match segment {
            Segment::Key(key) => child(value, key),
            Segment::Every => None,
        })
    }

    pub fn get_mut<'a>(&self, object: &'a mut Value) -> Option<&'a mut Value> {
        object.pointer_mut(&self.to_string())
    }
}

fn child<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => value.get(key),
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|segment| match segment {
            Segment::Key(key) => write!(f, "/{}", key.replace('~', "~0").replace('/', "~1")),
            Segment::Every => write!(f, "/*"),
        })
    }
}

impl TryFrom<String> for FieldPath {
    type Error = String;

    fn try_from(pointer: String) -> Result<Self, String> {
        Self::parse(&pointer).ok_or_else(|| format!("{pointer:?} does not start with a slash"))
    }
}

impl From<FieldPath> for String {
    fn from(path: FieldPath) -> Self {
        path.to_string()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_star_matches_every_item_that_has_the_field() {
        let object = json!({"hooks": [{"a/b": 1}, {}, {"a/b": 3}]});
        let found = FieldPath::parse("/hooks/*/a~1b").unwrap().expand(&object);
        assert_eq!(found.iter().map(ToString::to_string).collect::<Vec<_>>(), ["/hooks/0/a~1b", "/hooks/2/a~1b"]);
        assert_eq!(found[1].get(&object), Some(&json!(3)));
    }
}
