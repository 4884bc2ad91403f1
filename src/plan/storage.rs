//! The `data-loss` guard's question: would deleting this object destroy data?

use serde_json::Value;

use super::{Halt, View, cascade};
use crate::model::{Json, ObjectId, Selection, kinds, listing};

/// Why it would, or might.
pub(super) fn loss(view: View, id: &ObjectId, live: &Value) -> Result<Option<String>, Halt> {
    match id.key() {
        kinds::CLAIM | kinds::VOLUME => return Ok(Some("it holds data".into())),
        kinds::CLUSTER_API_CLUSTER => return Ok(Some("it stands for a whole cluster".into())),
        kinds::STATEFUL_SET => {}
        (group, _) if kinds::is_built_in_group(group) => return Ok(None),
        _ => {}
    }
    let Some(claims) = view.facts.catalog.preferred(kinds::CLAIM) else { return Ok(None) };
    let claims = match view.facts.list(Selection::new(claims.clone(), &id.namespace).metadata_only())? {
        Ok(claims) => claims,
        Err(failure) => return Ok(Some(format!("it may own claims, which cannot be listed ({failure})"))),
    };
    let owned = Halt::gather(
        claims
            .iter()
            .map(|claim| Ok(descends_from(view, claim, live.uid(), cascade::DEEPEST_OWNER)?.then(|| claim.name()))),
    )?;
    let names: Vec<&str> = owned.into_iter().flatten().collect();
    Ok((!names.is_empty()).then(|| format!("it owns PersistentVolumeClaim {}", listing(names, 3).join(", "))))
}

fn descends_from(view: View, object: &Value, ancestor: &str, depth: usize) -> Result<bool, Halt> {
    // A Pod's claim is scratch space that goes with it at every rollout.
    for reference in object
        .items("/metadata/ownerReferences")
        .iter()
        .filter(|owner| depth > 0 && owner.text("/kind") != kinds::POD.1)
    {
        if reference.text("/uid") == ancestor {
            return Ok(true);
        }
        if let Ok(Some(owner)) = cascade::owner(view, object, reference)?
            && descends_from(view, &owner, ancestor, depth - 1)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
