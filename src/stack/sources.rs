//! An app's source as a digest that is the same for every target, so that promotion can compare them.
//!
//! It covers the app's entry in the stack file, the files of every target's overlay, and the shared vars that those name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use ignore::WalkBuilder;
use serde_json::{Value, json};

use super::vars::{self, Var};
use super::{App, Stack, Target};
use crate::model::{Api, Json, Problem, Problems, digest, kinds};
use crate::{manifest, source};

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Clone, Debug, PartialEq)]
pub struct SourceDigest {
    /// Without the values of Secrets, so it can be written anywhere.
    pub public: String,
    /// With them, if the files hold any. It would let someone guess them, so it is never stored as it is.
    pub(super) private: Option<String>,
    /// The shared vars that it names.
    pub(super) vars: BTreeSet<String>,
}

pub fn digest_of(stack: &Stack, target: &Target, app: &App) -> Result<SourceDigest, Problems> {
    let entry = json!([app.path, app.is_chart, app.values, app.namespace, app.needs]).to_string();
    let mut named = names_in(stack, entry.as_bytes());
    let (mut public, mut private) = (BTreeMap::new(), BTreeMap::new());
    let base = tidy(&stack.directory);
    for file in files(stack, target, app)? {
        let (name, bytes) = (relative(&file, &base), source::read_file(&file)?);
        named.extend(names_in(stack, &bytes));
        named.extend(names_in(stack, secret_texts(&bytes).as_bytes()));
        let blanked = without_secret_values(&bytes);
        private.extend(blanked.is_some().then(|| (name.clone(), digest(&bytes))));
        public.insert(name, digest(blanked.map_or(bytes, String::into_bytes)));
    }
    let shared = |name: &&String| match stack.vars.get(*name) {
        Some(Var::Plain { value, text }) => json!([name, value, text]),
        Some(Var::Secret { variable, .. }) => json!([name, variable]),
        Some(Var::Unset) | None => json!([name]),
    };
    Ok(SourceDigest {
        vars: named.iter().map(|name| (*name).clone()).collect(),
        public: digest(json!([entry, public, named.iter().map(shared).collect::<Value>()]).to_string()),
        private: (!private.is_empty()).then(|| digest(json!(private).to_string())),
    })
}

fn names_in<'a>(stack: &'a Stack, bytes: &[u8]) -> BTreeSet<&'a String> {
    let text = searchable(bytes);
    let is_named =
        |name: &&String| ["", vars::AS_STRING].iter().any(|form| text.contains(&format!("${{{name}{form}}}")));
    stack.vars.keys().filter(is_named).collect()
}

/// What the file's Secrets hold in base64, where vars are replaced too.
fn secret_texts(bytes: &[u8]) -> String {
    if !searchable(bytes).contains(kinds::SECRET.1) {
        return String::new();
    }
    let documents = manifest::parse_values("", bytes).unwrap_or_default();
    let objects = documents.iter().flat_map(|(document, _)| document.items("/items").iter().chain([document]));
    objects.flat_map(|object| object.entries("/data")).filter_map(|(_, value)| vars::decoded(value)).collect()
}

/// Good enough to find ASCII in, whether it is UTF-8 or UTF-16.
fn searchable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "")
}

/// `None` if the file holds no Secret's value.
fn without_secret_values(bytes: &[u8]) -> Option<String> {
    fn blank(object: &mut Value) -> bool {
        if let Some(Value::Array(items)) = object.get_mut("items") {
            return items.iter_mut().map(blank).filter(|blanked| *blanked).count() > 0;
        }
        let fields = if Api::of(object).key() == kinds::SECRET { &["data", "stringData"][..] } else { &[] };
        let mut blanked = false;
        for field in fields {
            let values = object.get_mut(field).and_then(Value::as_object_mut).into_iter().flatten();
            let is_reference = |text: &str| {
                text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).is_some_and(super::vars::is_name)
            };
            for (_, value) in values.filter(|(_, value)| !is_reference(value.text(""))) {
                (*value, blanked) = (Value::Null, true);
            }
        }
        blanked
    }
    if !searchable(bytes).contains(kinds::SECRET.1) {
        return None;
    }
    let documents = manifest::parse_values("", bytes).ok()?.into_iter().map(|(document, _)| document);
    let mut file = json!({"items": documents.collect::<Value>()});
    blank(&mut file).then(|| file.to_string())
}

fn files(stack: &Stack, target: &Target, app: &App) -> Result<BTreeSet<PathBuf>, Problems> {
    let field = format!("apps.{}.root", app.name);
    if let Some(root) = app.root.as_ref().map(|root| stack.path(target, root, &field)).transpose()?
        && !root.is_dir()
    {
        return Err(Problem::new(format!("{field}: {} is not a directory", root.display()))
            .at(&stack.at(&field))
            .into());
    }
    // Another target's overlay may be missing or broken. That is reported when that target is deployed.
    let everywhere = |written: &String| -> BTreeSet<PathBuf> {
        let paths =
            stack.targets.values().filter_map(|other| super::vars::Vars::public(stack, other).in_text(written).ok());
        paths.map(|path| tidy(&stack.directory.join(path))).filter(|path| path.exists()).collect()
    };
    let mut found = BTreeSet::new();
    for path in everywhere(&app.path) {
        found.extend(if app.is_chart { walk(&path, |name| name == ".git")? } else { source::files(&path)? });
    }
    for path in app.values.iter().chain(&app.root).flat_map(everywhere) {
        found.extend(all_under(&path)?);
    }
    let mut unread: Vec<PathBuf> = found.iter().cloned().collect();
    while let Some(file) = unread.pop() {
        for base in referred_to_by(&file) {
            unread.extend(all_under(&base)?.into_iter().filter(|file| found.insert(file.clone())));
        }
    }
    Ok(found)
}

fn all_under(path: &Path) -> Result<Vec<PathBuf>, Problem> {
    walk(path, |_| true)
}

/// `skips` is asked about each directory whose name starts with a dot.
fn walk(path: &Path, skips: fn(&str) -> bool) -> Result<Vec<PathBuf>, Problem> {
    let is_clutter = move |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with('.')
            && ((entry.path().is_dir() && skips(&name)) || name == ".DS_Store" || name.ends_with(".swp"))
    };
    let mut walk = WalkBuilder::new(path);
    walk.standard_filters(false).follow_links(true).add_custom_ignore_filename(".kswellignore");
    let entries: Result<Vec<_>, _> = walk.filter_entry(move |entry| !is_clutter(entry)).build().collect();
    let entries = entries.map_err(|error| Problem::new(format!("cannot read {}: {error}", path.display())))?;
    Ok(entries.into_iter().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect())
}

/// The bases, components and patches of a kustomization that lie outside its directory, or are hidden in it.
fn referred_to_by(file: &Path) -> Vec<PathBuf> {
    fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
        found.extend(value.as_str());
        let children = value.entries("").map(|(_, child)| child).chain(value.items(""));
        children.for_each(|child| strings(child, found));
    }
    let Some(directory) = file.parent().filter(|_| KUSTOMIZATIONS.iter().any(|name| file.ends_with(name))) else {
        return Vec::new();
    };
    let documents = manifest::parse_values("", &source::read_file(file).unwrap_or_default()).unwrap_or_default();
    let mut words = Vec::new();
    documents.iter().for_each(|(document, _)| strings(document, &mut words));
    // A generator's file may be written `key=path`.
    let paths = words.into_iter().flat_map(|word| word.split_once('=').map(|(_, path)| path).into_iter().chain([word]));
    let outside = paths.filter(|path| path.split('/').any(|part| part.starts_with('.') && part != "."));
    outside.map(|word| tidy(&directory.join(word))).filter(|path| path.exists()).collect()
}

/// Absolute, and without `..`. Links are not followed, since where they lead differs between checkouts.
fn tidy(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or(path.into());
    absolute.components().fold(PathBuf::new(), |mut tidy, component| {
        match component {
            Component::ParentDir if tidy.is_symlink() => tidy = tidy.join("..").canonicalize().unwrap_or(tidy),
            Component::ParentDir => _ = tidy.pop(),
            other => tidy.push(other),
        }
        tidy
    })
}

fn relative(path: &Path, base: &Path) -> String {
    let below = |(ups, ancestor)| Some(format!("{}{}", "../".repeat(ups), path.strip_prefix(ancestor).ok()?.display()));
    base.ancestors().enumerate().find_map(below).unwrap_or_default()
}
