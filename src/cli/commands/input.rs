//! Loads the paths of a command line as apps.

use std::path::Path;

use crate::cli::Ui;
use crate::cli::args::InputFlags;
use crate::cli::exit::Usage;
use crate::model::record::GitState;
use crate::model::{AppId, Json, Problem};
use crate::plan::AppRequest;
use crate::programs;
use crate::source::{self, AppSource};

pub struct Input(Vec<AppSource>);

pub async fn load(ui: &Ui, flags: &InputFlags) -> anyhow::Result<Input> {
    let (app, paths) = (flags.app.clone(), flags.paths.clone());
    let mut apps = ui.blocking(move || source::load(app.as_deref(), &paths)).await?.map_err(|error| match error {
        source::Error::Usage(problem) => anyhow::Error::from(Usage(problem)),
        source::Error::Input(problems) => problems.into(),
    })?;
    if let Some(namespace) = &flags.into_ns {
        let manifests = apps.iter_mut().flat_map(|app| &mut app.manifests);
        manifests.for_each(|manifest| manifest.body.put(&["metadata", "namespace"], namespace.as_str().into()));
    }
    Ok(Input(apps))
}

impl Input {
    pub fn into_apps(self, namespace: &str) -> (Vec<AppRequest>, Vec<Problem>) {
        let mut warnings = Vec::new();
        let apps = self.0.into_iter().map(|app| {
            warnings.extend(app.warnings);
            AppRequest {
                named_after_directory: app.named_after_directory,
                ..AppRequest::deploy(AppId::new(namespace, &app.name), app.manifests)
            }
        });
        (apps.collect(), warnings)
    }
}

/// Of the repository that holds the first path, or the working directory for a pipe.
pub async fn git_state(ui: &Ui, flags: &InputFlags) -> Option<GitState> {
    let first =
        flags.paths.first().filter(|path| path.is_dir() || path.is_file()).and_then(|path| path.canonicalize().ok());
    let directory =
        first.and_then(|path| path.ancestors().find(|path| path.is_dir()).map(Path::to_owned)).unwrap_or(".".into());
    ui.blocking(move || programs::git::state(&directory)).await.ok()?
}
