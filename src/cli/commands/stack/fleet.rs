//! Works on several targets, a few at a time. One that fails does not stop the others.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::reach::Site;
use crate::cli::Ui;
use crate::cli::exit;
use crate::cli::render::json;
use crate::model::{Json, Problem, Problems};
use crate::stack::{Stack, Target};

pub struct Fleet<'a> {
    pub ui: &'a Ui,
    pub stack: &'a Arc<Stack>,
    pub targets: &'a [Target],
    pub parallel: u16,
}

/// Each target with its result, in the order in which they were asked for.
pub type Results<'a, T> = Vec<(&'a Target, Result<T, Vec<Problem>>)>;

impl<'a> Fleet<'a> {
    /// `work` adds to the target's entry in the JSON document. A target starts after the one that it is promoted from.
    pub async fn each<T>(&self, work: impl AsyncFn(Site<'_>, &mut Value) -> anyhow::Result<T>) -> Results<'a, T> {
        let Self { ui, stack, targets, parallel } = *self;
        let mut rounds = BTreeMap::<usize, Vec<_>>::new();
        for (position, target) in targets.iter().enumerate() {
            let upstream =
                |target: &&Target| targets.iter().find(|other| Some(&other.name) == target.promote_from.as_ref());
            rounds.entry(std::iter::successors(Some(target), upstream).count()).or_default().push((position, target));
        }
        let mut done = BTreeMap::new();
        for round in rounds.into_values() {
            let working = stream::iter(round).map(async |(position, target)| {
                let mut entry = json!({"name": target.name});
                let result = match stack.for_target(target).map(Arc::new) {
                    _ if ui.interrupt.is_cancelled() => Err(anyhow::anyhow!("interrupted before its turn")),
                    Ok(stack) => {
                        work(Site { ui, stack: &stack, target, in_fleet: targets.len() > 1 }, &mut entry).await
                    }
                    Err(problem) => Err(problem.into()),
                };
                let result = result.map_err(exit::problems_in);
                entry.put(&["errors"], result.as_ref().err().into_iter().flatten().map(json::problem).collect());
                (position, (entry, (target, result)))
            });
            done.extend(working.buffer_unordered(parallel.into()).collect::<Vec<_>>().await);
        }
        let (entries, results): (Vec<Value>, _) = done.into_values().unzip();
        ui.printer.json(|| json!({"targets": entries}));
        results
    }
}

/// Every target's value, or every problem under its target's name.
pub fn all<T>(results: Results<T>) -> Result<Vec<T>, Problems> {
    let (is_fleet, mut values, mut problems) = (results.len() > 1, Vec::new(), Vec::new());
    for (target, result) in results {
        let named =
            |problem: Problem| match is_fleet && !problem.message.starts_with(&format!("target {} ", target.name)) {
                true => Problem { message: format!("target {}: {}", target.name, problem.message), ..problem },
                false => problem,
            };
        match result {
            Ok(value) => values.push(value),
            Err(found) => problems.extend(found.into_iter().map(named)),
        }
    }
    Problems::unless(problems, values)
}

/// Adds the fields of one JSON object to another.
pub fn add(entry: &mut Value, fields: Value) {
    fields.entries("").for_each(|(key, value)| entry.put(&[key], value.clone()));
}
