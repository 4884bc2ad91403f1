//! Argo CD's sync waves and hooks.

use serde_json::Value;

use crate::manifest::findings::{Findings, Report, annotation_field};
use crate::model::{Json, Manifest, Problem, Stage};

const SYNC_WAVE: &str = "argocd.argoproj.io/sync-wave";
const HOOK: &str = "argocd.argoproj.io/hook";

/// False, with a warning, for a hook that Argo CD would not run in a sync that succeeds.
pub fn admit(body: &Value, report: &mut Report) -> bool {
    let runs_in_a_sync =
        |hooks: &&str| hooks.split(',').any(|hook| matches!(hook.trim(), "PreSync" | "Sync" | "PostSync"));
    let Some(hooks) = body.annotation(HOOK).filter(|hooks| !runs_in_a_sync(hooks)) else { return true };
    let problem = Problem::new(format!("left out, since it is an Argo CD hook for {hooks:?} only"));
    report.warn(&annotation_field(HOOK), problem.hint(format!("to deploy it like any other object, remove {HOOK}")));
    false
}

/// Once any object has a wave, those without one are in wave 0.
pub fn add_stages(manifests: &mut [Manifest], findings: &mut Findings) {
    if manifests.iter().any(|manifest| manifest.body.annotation(SYNC_WAVE).is_some()) {
        for manifest in manifests {
            let rank = super::weight(manifest, SYNC_WAVE, findings);
            manifest.stages.push(Stage {
                series: "sync-waves".into(),
                rank,
                label: format!("sync wave {rank}").into(),
            });
        }
    }
}
