//! Argo CD's sync waves.

use crate::manifest::findings::Findings;
use crate::model::{Json, Manifest, Stage};

const SYNC_WAVE: &str = "argocd.argoproj.io/sync-wave";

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
