//! Renders a chart with the installed helm, version 3 or 4. It never lets helm talk to a cluster.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Program, find};
use crate::model::Problem;

/// Well below the limit on one argument's length.
const APIS_AN_ARGUMENT: usize = 200;

pub struct Release<'a> {
    pub name: &'a str,
    pub namespace: &'a str,
    pub chart: &'a Path,
    /// They go through a pipe, since they may hold secrets.
    pub values: String,
    pub kubernetes_version: Option<&'a str>,
    /// `group/version` and `group/version/Kind`, besides those built into helm.
    pub apis: &'a BTreeSet<String>,
}

pub fn template(release: Release) -> Result<Vec<u8>, Problem> {
    let helm = find("helm").ok_or_else(|| {
        Problem::new(format!("{} is a chart, and helm is not on PATH", release.chart.display())).hint("install helm")
    })?;
    let apis: Vec<&str> = release.apis.iter().map(String::as_str).collect();
    Program::new(helm)
        // A leading `./` keeps a missing directory from being taken for a chart of some repository.
        .args(["template", release.name])
        .arg(Path::new(".").join(release.chart))
        .args(["--namespace", release.namespace, "--include-crds", "--skip-tests", "--values", "-"])
        .args(release.kubernetes_version.into_iter().flat_map(|version| ["--kube-version", version]))
        .args(apis.chunks(APIS_AN_ARGUMENT).flat_map(|apis| ["--api-versions".into(), apis.join(",")]))
        .stdin(release.values)
        .output()
}
