//! Reads past revisions, and turns one into an ordinary request for a plan.

use super::{Session, store};
use crate::model::record::{Outcome, Provenance, Revision, Summary};
use crate::model::{AppId, Handling, Manifest, Problem, kinds};
use crate::plan::AppRequest;

#[derive(Clone, Default)]
pub struct Rollback {
    /// By default, the last complete and successful revision before the current one.
    pub to: Option<u64>,
    pub secrets: bool,
    pub crds: bool,
}

pub async fn history(session: &Session, app: &AppId) -> Result<Summary, Problem> {
    store::summary_of(&session.cluster, app).await?.ok_or_else(|| app.unknown())
}

fn find<'a>(app: &AppId, summary: &'a Summary, number: u64) -> Result<&'a Revision, Problem> {
    let missing = || {
        Problem::new(format!("app {app} has no revision {number}"))
            .hint(format!("`kswell history {}` lists those that are kept", app.flags()))
    };
    summary.revisions.iter().find(|revision| revision.number == number).ok_or_else(missing)
}

/// A revision, and each of its manifests with whether its content was withheld.
pub async fn revision_manifests(
    session: &Session,
    app: &AppId,
    number: u64,
) -> Result<(Revision, Vec<(Manifest, bool)>), Problem> {
    let revision = find(app, &history(session, app).await?, number)?.clone();
    let stored = store::load_revision(&session.cluster, app, number).await?;
    Ok((revision, stored.into_iter().map(|stored| (stored.manifest.into_owned(), stored.withheld)).collect()))
}

/// The request, the revision that it returns to, and warnings about what cannot be restored.
pub async fn rollback_request(
    session: &Session,
    app: &AppId,
    rollback: &Rollback,
) -> Result<(AppRequest, Revision, Vec<Problem>), Problem> {
    let summary = history(session, app).await?;
    if let Some(custody) = &summary.custody {
        return Err(custody.refusal(app));
    }
    let Some(number) = rollback.to.or(summary.rollback_target().map(|revision| revision.number)) else {
        return Err(Problem::new(format!("app {app} has no earlier revision that succeeded in full"))
            .hint(format!("`kswell history {}` lists the revisions, and --to picks any of them", app.flags())));
    };
    let (revision, stored) = revision_manifests(session, app, number).await?;
    let mut warnings = Vec::new();
    if revision.outcome != Outcome::Succeeded {
        warnings.push(Problem::new(format!("the outcome of revision {number} was: {}", revision.outcome.as_str())));
    }
    let manifests = stored.into_iter().map(|(mut manifest, withheld)| {
        if withheld {
            manifest.settings.handling = Handling::Ignore;
            let message =
                format!("{} is left as it is: secret values bound for another namespace are not stored", manifest.id());
            warnings.push(Problem::new(message).hint("if it is missing or wrong, deploy it from its source"));
        }
        manifest
    });
    let mut request = AppRequest::deploy(app.clone(), manifests.collect());
    request.remarks.push(format!("rollback to {number}"));
    // The source of that revision is not known here, and must not pass for the current one.
    request.provenance = Provenance { source: None, ..summary.provenance };
    request.leave = [(kinds::SECRET, rollback.secrets), (kinds::CRD, rollback.crds)]
        .into_iter()
        .filter(|(_, asked)| !asked)
        .map(|(kind, _)| kind)
        .collect();
    Ok((request, revision, warnings))
}
