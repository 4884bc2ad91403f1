//! Reads past revisions.

use super::{Session, store};
use crate::model::record::{Revision, Summary};
use crate::model::{AppId, Manifest, Problem};

pub async fn history(session: &Session, app: &AppId) -> Result<Summary, Problem> {
    store::summary_of(&session.cluster, app).await?.ok_or_else(|| app.unknown())
}

pub(super) fn find<'a>(
    session: &Session,
    app: &AppId,
    summary: &'a Summary,
    number: u64,
) -> Result<&'a Revision, Problem> {
    let missing = || {
        Problem::new(format!("app {app} has no revision {number}")).hint(format!(
            "`kswell history {}{}` lists those that are kept",
            app.flags(),
            session.flags
        ))
    };
    summary.revisions.iter().find(|revision| revision.number == number).ok_or_else(missing)
}

/// A revision, and each of its manifests with whether its content was withheld.
pub async fn revision_manifests(
    session: &Session,
    app: &AppId,
    number: u64,
) -> Result<(Revision, Vec<(Manifest, bool)>), Problem> {
    let revision = find(session, app, &history(session, app).await?, number)?.clone();
    let stored = store::load_revision(&session.cluster, app, number).await?;
    Ok((revision, stored.into_iter().map(|stored| (stored.manifest.into_owned(), stored.withheld)).collect()))
}
