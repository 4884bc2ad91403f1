//! Reads one directory, file or stream into a `Reader`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::kustomize;
use super::walk::{Entry, Walk};
use crate::manifest::{MAX_FILE_BYTES, Reader};
use crate::model::{Problem, Problems, Stage};

pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads a directory, a file or `-`. What cannot be read makes the reader's `finish` fail.
///
/// `position` counts the paths of one app from zero, and keeps their numbered subdirectories apart.
pub fn read_path(reader: &mut Reader, path: &Path, position: usize, stages: &[Stage]) {
    if is_stdin(path) {
        return match read_within_limit(io::stdin().lock()) {
            Ok(bytes) => reader.read("<stdin>", &bytes, stages),
            Err(error) => reader.fail(Problem::new(format!("cannot read standard input: {error}"))),
        };
    }
    if !path.is_dir() {
        return read_entry(reader, &Entry::File(path.into()), stages);
    }
    let walk = Walk::manifests(path, position);
    walk.errors.into_iter().for_each(|problem| reader.fail(problem));
    walk.warnings.into_iter().for_each(|problem| reader.warn(problem));
    for (entry, own_stages) in walk.entries {
        read_entry(reader, &entry, &[stages, &own_stages].concat());
    }
}

/// The files that `path` contributes, in order. For a kustomization that is every file under its directory,
/// but not the bases outside it.
pub fn files(path: &Path) -> Result<Vec<PathBuf>, Problems> {
    if !path.is_dir() {
        return path.metadata().map(|_| vec![path.into()]).map_err(|error| unreadable(path, &error).into());
    }
    let walk = Walk::sources(path);
    let files = walk.entries.into_iter().map(|(Entry::File(path) | Entry::Kustomization(path), _)| path);
    Problems::unless(walk.errors, files.collect())
}

/// A file's bytes, cut off just past the size limit so that parsing refuses them.
pub fn read_file(path: &Path) -> Result<Vec<u8>, Problem> {
    File::open(path).and_then(read_within_limit).map_err(|error| unreadable(path, &error))
}

fn read_entry(reader: &mut Reader, entry: &Entry, stages: &[Stage]) {
    let (name, bytes) = match entry {
        Entry::File(path) => (path.display().to_string(), read_file(path)),
        Entry::Kustomization(path) => (format!("<kustomize build {}>", path.display()), kustomize::build(path)),
    };
    match bytes {
        Ok(bytes) => reader.read(&name, &bytes, stages),
        Err(problem) => reader.fail(problem),
    }
}

fn read_within_limit(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Problem {
    let shown = path.display().to_string();
    let (cause, hint) = match error.kind() {
        io::ErrorKind::NotFound if shown.starts_with("http://") || shown.starts_with("https://") => {
            ("kswell does not fetch URLs".into(), "download the file, or pipe it to `kswell deploy -a APP -f -`")
        }
        io::ErrorKind::NotFound if path.is_symlink() => {
            ("it is a symbolic link to nothing".into(), "repair or remove the link, or list it in .kswellignore")
        }
        io::ErrorKind::NotFound => ("it does not exist".into(), "check the path and the working directory"),
        _ => (error.to_string(), "make it readable, or list it in .kswellignore"),
    };
    Problem::new(format!("cannot read {shown}: {cause}")).hint(hint)
}
