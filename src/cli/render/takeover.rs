//! A takeover's place in a plan, in each format.

use serde_json::{Value, json};

use crate::model::{Json, ObjectId, count};
use crate::plan::{Hold, Plan, Takeover};

/// What is taken over, and what there is to say about it.
pub fn described(plan: &Plan) -> impl Iterator<Item = (String, Vec<String>)> {
    plan.takeovers().map(|(takeover, hold)| (takeover.to_string(), remarks(takeover, hold)))
}

fn remarks(takeover: &Takeover, hold: Option<Hold>) -> Vec<String> {
    let state = count(takeover.state.len(), &takeover.state_resource().api.kind);
    let command = takeover.tool.destructive_command();
    vec![match hold {
        Some(hold) => format!("skipped ({hold}): its state stays, so {command} can still do harm"),
        None => format!("its state ({state}) is retired last, with a copy kept; {command} then finds nothing"),
    }]
}

pub fn json(plan: &Plan) -> Vec<Value> {
    let one = |(takeover, hold): (&Takeover, Option<Hold>)| {
        let state = takeover.state.iter().map(|object| super::json::object(&ObjectId::of(object), json!({})));
        let mut value = json!({"tool": takeover.tool.name(), "state": state.collect::<Vec<_>>()});
        value.put(&["app"], plan.context.app(takeover.app).id.name.as_str().into());
        value.put(&["heldBy"], json!(hold.map(|hold| hold.to_string())));
        value
    };
    plan.takeovers().map(one).collect()
}
