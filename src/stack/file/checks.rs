//! What must hold between the parts of a stack file.

use std::collections::{BTreeMap, BTreeSet};

use super::{Stack, suggest};
use crate::model::Problem;

/// For each name, the names that it refers to, with the field that says so.
type References<'a> = BTreeMap<&'a str, Vec<(&'a str, String)>>;

pub fn all(stack: &Stack) -> Vec<Problem> {
    let needs = stack.apps.iter().map(|(name, app)| {
        let needs = app.needs.iter().enumerate().filter(|(_, need)| !need.is_empty());
        (name.as_str(), needs.map(|(at, need)| (need.as_str(), format!("apps.{name}.needs[{at}]"))).collect())
    });
    let upstreams = stack.targets.iter().map(|(name, target)| {
        let upstream = target.promote_from.iter().map(|from| (from.as_str(), format!("targets.{name}.promoteFrom")));
        (name.as_str(), upstream.collect())
    });
    let mut problems = Vec::new();
    for (what, verb, references) in
        [("app", "needs", needs.collect()), ("target", "is promoted from", upstreams.collect())]
    {
        problems.extend(dangling(stack, what, verb, &references));
        problems.extend(cycle(stack, what, verb, &references));
    }
    problems
}

fn dangling(stack: &Stack, what: &str, verb: &str, references: &References) -> Vec<Problem> {
    let names: Vec<&str> = references.keys().copied().collect();
    let all = references.iter().flat_map(|(name, others)| others.iter().map(move |other| (name, other)));
    all.filter(|(_, (other, _))| !references.contains_key(other))
        .map(|(name, (other, field))| {
            Problem::new(format!("{what} {name} {verb} `{other}`, which is no {what} of this stack"))
                .at(&stack.at(field))
                .hint(suggest(other, &names))
        })
        .collect()
}

fn cycle(stack: &Stack, what: &str, verb: &str, references: &References) -> Option<Problem> {
    // What remains once every name that leads nowhere is dropped leads into a cycle.
    let mut left: BTreeSet<&str> = references.keys().copied().collect();
    let next = |name: &str, left: &BTreeSet<&str>| references.get(name)?.iter().find(|(other, _)| left.contains(other));
    while let Some(end) = left.iter().copied().find(|name| next(name, &left).is_none()) {
        left.remove(end);
    }
    let (mut walked, mut at) = (Vec::new(), *left.first()?);
    while walked.iter().all(|(name, _)| *name != at) {
        let step = next(at, &left)?;
        walked.push((at, step));
        at = step.0;
    }
    let steps: Vec<_> = walked.into_iter().skip_while(|(name, _)| *name != at).collect();
    let words: Vec<String> = steps.iter().map(|(name, (other, _))| format!("{name} {verb} {other}")).collect();
    let problem = Problem::new(format!("the {what}s form a cycle: {}", words.join(", "))).hint("remove one of these");
    Some(steps.iter().fold(problem, |problem, (_, (_, field))| problem.at(&stack.at(field))))
}
