//! Helm's hooks and resource policy, as found in the output of `helm template`.

use serde_json::Value;

use crate::manifest::findings::{Findings, Report, annotation_field};
use crate::model::{Api, Json, Manifest, Problem, Replace, Settings, Stage, kinds};

const HOOK: &str = "helm.sh/hook";
const BEFORE: &[&str] = &["pre-install", "pre-upgrade", "crd-install"];
const AFTER: &[&str] = &["post-install", "post-upgrade"];
/// Further apart than any two weights.
const PHASE_DISTANCE: i64 = 1 << 33;

pub fn keeps(live: &Value) -> bool {
    live.annotation("helm.sh/resource-policy").is_some_and(|policy| policy.trim().eq_ignore_ascii_case("keep"))
}

fn runs_in(body: &Value, phases: &[&str]) -> bool {
    let hooks = body.annotation(HOOK).unwrap_or_default();
    hooks.split(',').any(|hook| phases.iter().any(|phase| phase.eq_ignore_ascii_case(hook.trim())))
}

/// False, with a warning, for a hook that Helm would not run on an install or an upgrade.
pub fn admit(body: &Value, report: &mut Report) -> bool {
    let Some(hooks) = body.annotation(HOOK).filter(|_| !runs_in(body, BEFORE) && !runs_in(body, AFTER)) else {
        return true;
    };
    let problem = Problem::new(format!("left out, since it is a Helm hook for {hooks:?} only"));
    report.warn(&annotation_field(HOOK), problem.hint(format!("to deploy it like any other object, remove {HOOK}")));
    false
}

pub fn read(body: &Value, settings: &mut Settings) {
    let api = Api::of(body);
    if body.annotation(HOOK).is_none() || !matches!(api.key(), kinds::JOB | kinds::POD) {
        return;
    }
    settings.once = !runs_in(body, &["pre-upgrade", "post-upgrade"]);
    // Helm makes a hook afresh each time, so a hook's Pod may change in ways that a Pod cannot.
    if api.key() == kinds::POD {
        settings.replace.get_or_insert(Replace::IfImmutable);
    }
}

pub fn add_stages(manifests: &mut [Manifest], findings: &mut Findings) {
    if manifests.iter().all(|manifest| manifest.body.annotation(HOOK).is_none()) {
        return;
    }
    for manifest in manifests {
        let phase = [(BEFORE, -PHASE_DISTANCE, "pre"), (AFTER, PHASE_DISTANCE, "post")]
            .into_iter()
            .find(|(phases, ..)| runs_in(&manifest.body, phases));
        let (rank, label) = phase.map_or((0, "the chart's ordinary objects".into()), |(_, base, name)| {
            let weight = super::weight(manifest, "helm.sh/hook-weight", findings);
            (base + weight, format!("Helm {name}-deploy hooks of weight {weight}"))
        });
        manifest.stages.push(Stage { series: "helm-hooks".into(), rank, label: label.into() });
    }
}
