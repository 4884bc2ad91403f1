//! What a command asks for: the apps, their manifests and the flags that affect decisions.

use std::sync::Arc;

use crate::model::kinds::Kind;
use crate::model::record::Provenance;
use crate::model::{AppId, Manifest, Problem};

#[derive(Clone, Default)]
pub struct Request {
    pub apps: Vec<AppRequest>,
    /// `(app, app that it needs)`, as indexes into `apps`.
    pub needs: Vec<(usize, usize)>,
    pub options: Options,
    /// What loading the manifests had to say.
    pub warnings: Vec<Problem>,
}

#[derive(Clone)]
pub struct AppRequest {
    pub id: AppId,
    pub intent: Intent,
    pub manifests: Vec<Arc<Manifest>>,
    pub named_after_directory: bool,
    /// Objects of these kinds that exist are neither changed nor pruned.
    pub leave: Vec<Kind>,
    pub provenance: Provenance,
    /// Kept with the revision, such as `rollback to 3`.
    pub remarks: Vec<String>,
}

impl AppRequest {
    pub fn deploy(id: AppId, manifests: Vec<Manifest>) -> Self {
        let manifests = manifests.into_iter().map(Arc::new).collect();
        Self {
            id,
            intent: Intent::Deploy,
            manifests,
            named_after_directory: false,
            leave: Vec::new(),
            provenance: Provenance::default(),
            remarks: Vec::new(),
        }
    }

    pub fn delete(id: AppId) -> Self {
        Self { intent: Intent::Delete, ..Self::deploy(id, Vec::new()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Deploy,
    /// The user asked for the app to go, its data included.
    Delete,
}

#[derive(Clone, Default)]
pub struct Options {
    pub disabled: Vec<Stage>,
    pub allowed: Vec<Guard>,
    pub adopt: bool,
    pub revert_manual: bool,
    pub unordered: bool,
    /// Dry-run even what the record shows to be unchanged.
    pub recheck: bool,
    /// Compare locally, without dry runs.
    pub read_only: bool,
    pub no_wait: bool,
    /// No operator runs in the cluster, as in the sandbox.
    pub no_operators: bool,
    /// Random for each run. It becomes the token of whatever must differ from before.
    pub nonce: String,
}

impl Options {
    pub fn allows(&self, guard: Guard) -> bool {
        self.allowed.contains(&guard)
    }

    /// The first of `stages` that `--disable` names.
    pub fn disables(&self, stages: &[Stage]) -> Option<Stage> {
        stages.iter().copied().find(|stage| self.disabled.contains(stage))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Create,
    Update,
    Delete,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Create, Self::Update, Self::Delete];

    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Delete => "delete",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    Empty,
    MassDelete,
    Cascade,
    DataLoss,
}

impl Guard {
    pub const ALL: [Self; 4] = [Self::Empty, Self::MassDelete, Self::Cascade, Self::DataLoss];

    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::MassDelete => "mass-delete",
            Self::Cascade => "cascade",
            Self::DataLoss => "data-loss",
        }
    }

    pub fn hint(self) -> String {
        format!("if that is what you mean, pass --allow {}", self.name())
    }
}
