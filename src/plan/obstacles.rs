//! Unwanted objects that may cause a refusal. Deletions run last, so no number of reruns would get past them.

use super::Context;
use crate::model::kinds::{self, Kind};
use crate::model::{ObjectId, listing};

/// Words of a refusal, and the kind in the same namespace that can be behind them.
const SIGNS: &[(&str, Kind)] = &[
    ("usage per", kinds::LIMIT_RANGE),
    ("limit to request ratio", kinds::LIMIT_RANGE),
    ("already allocated", kinds::SERVICE),
];

/// A hint for the `refusal` of `id` or of its pods, if this run would prune what may be behind it.
pub fn obstacle_hint(context: &Context, id: &ObjectId, refusal: &str) -> Option<String> {
    let runs_pods = |id: &ObjectId| kinds::pod_template_keys(id.key()).is_some();
    let is_behind_it = |other: &&ObjectId| match other.key() {
        kinds::RESOURCE_QUOTA => [",", ":"].iter().any(|end| refusal.contains(&format!("quota: {}{end}", other.name))),
        kind if refusal.contains("exceeded quota") => kind == id.key() || (runs_pods(id) && runs_pods(other)),
        kind => SIGNS.iter().any(|(sign, behind)| kind == *behind && refusal.contains(sign)),
    };
    let recorded = context.records.iter().flat_map(|record| record.entries.keys());
    let suspects = recorded.filter(|other| other.namespace == id.namespace).filter(is_behind_it);
    let unwanted = listing(suspects.filter(|other| context.wanted(other).is_none()), 3);
    (!unwanted.is_empty()).then(|| {
        format!(
            "{} may be in the way, and is pruned only last; if so, delete it with kubectl first",
            unwanted.join(", ")
        )
    })
}
