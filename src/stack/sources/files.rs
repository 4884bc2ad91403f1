//! The files that make up an app's source, for every target.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use ignore::WalkBuilder;
use serde_json::Value;

use crate::model::{Json, Problem, Problems};
use crate::stack::vars::Vars;
use crate::stack::{App, Stack, Target};
use crate::{manifest, source};

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub(super) fn of(stack: &Stack, target: &Target, app: &App) -> Result<BTreeSet<PathBuf>, Problems> {
    let field = format!("apps.{}.root", app.name);
    if let Some(root) = app.root.as_ref().map(|root| stack.path(target, root, &field)).transpose()?
        && !root.is_dir()
    {
        return Err(Problem::new(format!("{field}: {} is not a directory", root.display()))
            .at(&stack.at(&field))
            .into());
    }
    let mut found = BTreeSet::new();
    for path in everywhere(stack, &app.path) {
        // helm reads a chart whatever `.kswellignore` says.
        found.extend(if app.is_chart {
            walk(&path, WalkBuilder::new(&path), |name| name == ".git")?
        } else {
            source::files(&path)?
        });
    }
    for path in app.values.iter().chain(&app.root).flat_map(|written| everywhere(stack, written)) {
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

/// Another target's overlay may be missing or broken. That is reported when that target is deployed.
pub(super) fn everywhere(stack: &Stack, written: &str) -> BTreeSet<PathBuf> {
    let paths = stack.targets.values().filter_map(|target| Vars::public(stack, target).in_text(written).ok());
    paths.map(|path| tidy(&stack.directory.join(path))).filter(|path| path.exists()).collect()
}

fn all_under(path: &Path) -> Result<Vec<PathBuf>, Problem> {
    let mut builder = WalkBuilder::new(path);
    builder.add_custom_ignore_filename(".kswellignore");
    walk(path, builder, |_| true)
}

/// `skips` is asked about each directory whose name starts with a dot.
fn walk(path: &Path, mut walk: WalkBuilder, skips: fn(&str) -> bool) -> Result<Vec<PathBuf>, Problem> {
    let is_clutter = move |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with('.')
            && ((entry.path().is_dir() && skips(&name)) || name == ".DS_Store" || name.ends_with(".swp"))
    };
    walk.standard_filters(false).follow_links(true);
    let entries: Result<Vec<_>, _> = walk.filter_entry(move |entry| !is_clutter(entry)).build().collect();
    let entries = entries.map_err(|error| Problem::new(format!("cannot read {}: {error}", path.display())))?;
    Ok(entries.into_iter().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect())
}

pub(super) fn is_kustomization(file: &Path) -> bool {
    KUSTOMIZATIONS.iter().any(|name| file.ends_with(name))
}

/// What a kustomization reads, even if that is outside its directory, hidden or ignored.
fn referred_to_by(file: &Path) -> Vec<PathBuf> {
    if !is_kustomization(file) {
        return Vec::new();
    }
    let documents = manifest::parse_values("", &source::read_file(file).unwrap_or_default()).unwrap_or_default();
    let named: Vec<PathBuf> = documents.iter().flat_map(|(document, _)| named_in(file, document)).collect();
    let inner = named.iter().flat_map(|base| KUSTOMIZATIONS.map(|name| base.join(name))).filter(|path| path.is_file());
    inner.chain(named.iter().cloned()).collect()
}

/// The files and directories that any string in this part of a kustomization names.
pub(super) fn named_in(kustomization: &Path, part: &Value) -> Vec<PathBuf> {
    let (mut values, mut words) = (vec![part], Vec::new());
    while let Some(value) = values.pop() {
        words.extend(value.as_str());
        values.extend(value.entries("").map(|(_, child)| child).chain(value.items("")));
    }
    // A generator's file may be written `key=path`.
    let paths = words.into_iter().flat_map(|word| word.split_once('=').map(|(_, path)| path).into_iter().chain([word]));
    // An absolute one is a patch's pointer, or a path in a container.
    let relative = paths.filter(|path| !path.is_empty() && Path::new(path).is_relative());
    relative.map(|path| tidy(&kustomization.with_file_name(path))).filter(|path| path.exists()).collect()
}

/// Absolute, and without `..`. Links are not followed, since where they lead differs between checkouts.
pub(super) fn tidy(path: &Path) -> PathBuf {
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

pub(super) fn relative(path: &Path, base: &Path) -> String {
    let below = |(ups, ancestor)| Some(format!("{}{}", "../".repeat(ups), path.strip_prefix(ancestor).ok()?.display()));
    base.ancestors().enumerate().find_map(below).unwrap_or_default()
}
