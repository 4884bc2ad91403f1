//! The installed kind. Each call names a kubeconfig of kswell's own, so that the user's is never edited.

use std::path::Path;

use super::{Program, find};
use crate::model::Problem;

fn kind() -> Result<Program, Problem> {
    let missing = || Problem::new("kind is not on PATH").hint("install kind, and a container engine for it");
    find("kind").map(Program::new).ok_or_else(missing)
}

pub fn exists(name: &str) -> Result<bool, Problem> {
    let listed = kind()?.args(["get", "clusters"]).output()?;
    Ok(String::from_utf8_lossy(&listed).lines().any(|line| line.trim() == name))
}

pub fn create(name: &str, config: Option<&Path>, kubeconfig: &Path, progress: &dyn Fn(&str)) -> Result<(), Problem> {
    let config = config.into_iter().flat_map(|config| [Path::new("--config"), config]);
    let create = kind()?.args(["create", "cluster", "--name", name]).args(config);
    create.arg("--kubeconfig").arg(kubeconfig).stream(&mut |line| progress(line))
}

pub fn kubeconfig(name: &str) -> Result<Vec<u8>, Problem> {
    kind()?.args(["get", "kubeconfig", "--name", name]).output()
}

pub fn delete(name: &str, kubeconfig: &Path, progress: &dyn Fn(&str)) -> Result<(), Problem> {
    kind()?
        .args(["delete", "cluster", "--name", name, "--kubeconfig"])
        .arg(kubeconfig)
        .stream(&mut |line| progress(line))
}
