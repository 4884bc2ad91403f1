//! Installs conda-forge's builds of the control plane.

use std::path::{Path, PathBuf};

use super::Progress;
use crate::model::Problem;
use crate::programs::{self, Program};
use crate::sandbox::version::Version;

const ETCD: &str = "etcd=3.4.16";

pub fn client() -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"].into_iter().find_map(programs::find)
}

pub fn install(client: &Path, version: &Version, prefix: &Path, progress: Progress) -> Result<(), Problem> {
    let name = client.file_name().unwrap_or_default().display();
    progress(&format!("installing Kubernetes {version} and etcd from conda-forge with {name}; this happens once"));
    Program::new(client)
        .args(["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"])
        .arg(prefix)
        .args([&format!("kubernetes-server={version}"), ETCD])
        .stream(&mut |line| {
            // Only its progress: its tables, and its advice on using the environment, are not for our user.
            if ["solving", "download", "linking"].iter().any(|stage| line.to_lowercase().contains(stage)) {
                progress(&format!("{name}: {}", line.split_whitespace().collect::<Vec<_>>().join(" ")));
            }
        })
        .map_err(|problem| problem.hint(format!("`{name} search -c conda-forge kubernetes-server` lists the versions")))
}
