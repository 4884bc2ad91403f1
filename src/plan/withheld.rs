//! Manifests whose secret fields a revision may not hold: blanked for storing, and filled from the live object for a rollback.

use serde_json::Value;

use crate::model::{FieldPath, Json, Manifest, Segment, marks};

pub fn blanked(manifest: &Manifest) -> Manifest {
    let mut blanked = manifest.clone();
    for path in manifest.sensitive.iter().flat_map(|path| path.expand(&manifest.body)) {
        path.get_mut(&mut blanked.body).into_iter().for_each(|secret| *secret = Value::Null);
    }
    blanked
}

/// Returns the fields for which `live` has no secret in the same place.
pub fn fill(manifest: &mut Manifest, live: &Value) -> Vec<FieldPath> {
    let secrets: Vec<FieldPath> = marks::sensitive(live).iter().flat_map(|path| path.expand(live)).collect();
    let mut blanks: Vec<FieldPath> = manifest.sensitive.iter().flat_map(|path| path.expand(&manifest.body)).collect();
    blanks.retain(|blank| {
        let place = counterpart(blank, &manifest.body, live).filter(|place| secrets.contains(place));
        let filled = place.and_then(|place| place.get(live)).zip(blank.get_mut(&mut manifest.body));
        filled.map(|(secret, field)| field.clone_from(secret)).is_none()
    });
    blanks
}

/// Where the field at `path` in `stored` is in `live`. A list's item is found by its name, if it has one.
fn counterpart(path: &FieldPath, stored: &Value, live: &Value) -> Option<FieldPath> {
    let (mut from, mut to) = (FieldPath::default(), FieldPath::default());
    for segment in &path.0 {
        let Segment::Key(key) = segment else { return None };
        from = from.child(key);
        to = match (to.get(live)?.as_array(), from.get(stored)?.text("/name")) {
            (None, _) | (_, "") => to.child(key),
            (Some(items), name) => to.child(items.iter().position(|item| item.text("/name") == name)?),
        };
    }
    Some(to)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::manifest::parse_values;

    #[test]
    fn a_blank_is_filled_only_from_a_secret_of_the_same_name() {
        let origin = parse_values("a.yaml", b"a: b").unwrap().remove(0).1;
        let body = json!({"env": [{"name": "PW", "value": "old"}, {"name": "KEY", "value": "old"}], "image": "web:1"});
        let sensitive: Vec<_> = ["/env/0/value", "/env/1/value"].into_iter().filter_map(FieldPath::parse).collect();
        let mut stored = blanked(&Manifest { sensitive: sensitive.clone(), ..Manifest::new(body, origin) });
        assert!(!stored.body.to_string().contains("old"));

        let mut live = json!({"env": [{"name": "KEY", "value": "plain"}, {"name": "PW", "value": "new"}]});
        live.put(&["metadata", "annotations", marks::SENSITIVE], r#"["/env/1/value"]"#.into());
        assert_eq!(fill(&mut stored, &live), sensitive[1..]);
        assert_eq!(stored.body["env"], json!([{"name": "PW", "value": "new"}, {"name": "KEY", "value": null}]));
    }
}
