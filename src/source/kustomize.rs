//! Builds a kustomization with whichever program is installed.

use std::path::Path;

use crate::model::Problem;
use crate::programs::{self, Program};

const BUILDERS: [(&str, &str); 2] = [("kustomize", "build"), ("kubectl", "kustomize")];

pub fn build(directory: &Path) -> Result<Vec<u8>, Problem> {
    let found = BUILDERS.into_iter().find_map(|(name, verb)| Some((programs::find(name)?, verb)));
    let (program, verb) = found.ok_or_else(|| {
        Problem::new(format!("{} holds a kustomization, but there is nothing to build it with", directory.display()))
            .hint("install kustomize or kubectl")
    })?;
    // A leading `./` keeps a directory's name from being taken for a flag or a URL.
    Program::new(program).args([verb]).args([Path::new(".").join(directory)]).output()
}
