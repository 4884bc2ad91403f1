//! What of an app's files may end up in a Secret, and so must not be guessable from a digest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::files::{is_kustomization, named_in};
use super::searchable;
use crate::manifest;
use crate::model::{Api, Json, kinds};
use crate::stack::vars;

/// The lists of a kustomization whose entries can give a Secret its values.
const GENERATOR: &str = "secretGenerator";
const PATCHES: [&str; 3] = ["patches", "patchesJson6902", "patchesStrategicMerge"];

/// The files that are secret as a whole: what kustomize makes Secrets from, and the values of a chart that has any.
pub(super) fn feeding_secrets(
    files: &[(PathBuf, Vec<u8>)],
    chart_values: Option<BTreeSet<PathBuf>>,
) -> BTreeSet<PathBuf> {
    let mut feeding = BTreeSet::new();
    for (file, bytes) in files.iter().filter(|(file, _)| is_kustomization(file)) {
        for mut document in documents(bytes).unwrap_or_default() {
            secret_entries(&mut document).for_each(|entry| feeding.extend(named_in(file, entry)));
        }
    }
    let may_hold_secrets = |(file, bytes): &&(PathBuf, Vec<u8>)| {
        file.extension().is_some_and(|extension| extension == "tgz") || declares_secret(&searchable(bytes))
    };
    let mut templates = files.iter().filter(may_hold_secrets).map(|(file, _)| file).peekable();
    if let Some(values) = chart_values.filter(|_| templates.peek().is_some()) {
        let defaults = files.iter().map(|(file, _)| file).filter(|file| file.ends_with("values.yaml"));
        feeding.extend(templates.chain(defaults).cloned().chain(values));
    }
    feeding
}

/// `None` if the file holds no Secret's value.
pub(super) fn without_values(file: &Path, bytes: &[u8]) -> Option<String> {
    if !is_kustomization(file) && !searchable(bytes).contains(kinds::SECRET.1) {
        return None;
    }
    let mut documents = documents(bytes)?;
    if is_kustomization(file) {
        let blanked = documents.iter_mut().flat_map(secret_entries).map(Value::take).count();
        return (blanked > 0).then(|| json!(documents).to_string());
    }
    let mut file = json!({"items": documents});
    blank(&mut file).then(|| file.to_string())
}

/// What the file's Secrets hold in base64, where vars are replaced too.
pub(super) fn decoded_values(bytes: &[u8]) -> String {
    if !searchable(bytes).contains(kinds::SECRET.1) {
        return String::new();
    }
    let documents = documents(bytes).unwrap_or_default();
    let objects = documents.iter().flat_map(|document| document.items("/items").iter().chain([document]));
    objects.flat_map(|object| object.entries("/data")).filter_map(|(_, value)| vars::decoded(value)).collect()
}

fn documents(bytes: &[u8]) -> Option<Vec<Value>> {
    Some(manifest::parse_values("", bytes).ok()?.into_iter().map(|(document, _)| document).collect())
}

fn declares_secret(text: &str) -> bool {
    text.replace([' ', '"', '\'', '\\'], "").contains("kind:Secret")
}

fn secret_entries(kustomization: &mut Value) -> impl Iterator<Item = &mut Value> {
    kustomization.as_object_mut().into_iter().flatten().flat_map(|(list, entries)| {
        let is_secret = move |entry: &&mut Value| {
            list == GENERATOR || (PATCHES.contains(&list.as_str()) && declares_secret(&entry.to_string()))
        };
        entries.as_array_mut().into_iter().flatten().filter(is_secret)
    })
}

fn blank(object: &mut Value) -> bool {
    if let Some(Value::Array(items)) = object.get_mut("items") {
        return items.iter_mut().map(blank).filter(|blanked| *blanked).count() > 0;
    }
    let fields = if Api::of(object).key() == kinds::SECRET { &["data", "stringData"][..] } else { &[] };
    let mut blanked = false;
    for field in fields {
        let values = object.get_mut(field).and_then(Value::as_object_mut).into_iter().flatten();
        let is_reference =
            |text: &str| text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).is_some_and(vars::is_name);
        for (_, value) in values.filter(|(_, value)| !is_reference(value.text(""))) {
            (*value, blanked) = (Value::Null, true);
        }
    }
    blanked
}
