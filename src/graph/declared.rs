//! Edges that the user asked for: `depends-on`, change rules and awaited APIs.

use std::collections::{BTreeMap, HashMap};

use super::Until::Ready;
use super::draft::{Draft, Flow, Link};
use super::index::Index;
use super::{Node, Subject};
use crate::model::{Api, GroupRule, Operation, Reference};

pub fn links(draft: &mut Draft) -> Vec<Link> {
    let mut links = dependencies(draft);
    links.extend(change_rules(draft));
    links
}

fn dependencies(draft: &mut Draft) -> Vec<Link> {
    let index = draft.index;
    let reason = draft.reason("depends on it", "is its dependency");
    let mut externals = HashMap::new();
    let mut links = Vec::new();
    for (at, subject) in index.subjects.iter().enumerate() {
        for reference in &subject.settings.depends_on {
            let mut targets = resolve(index, subject, reference);
            if targets.is_empty() && draft.flow == Flow::In {
                let own = Some(subject.id.namespace.clone()).filter(|namespace| !namespace.is_empty());
                let external = Reference { namespace: reference.namespace.clone().or(own), ..reference.clone() };
                let node = externals.entry(external.clone());
                targets.push(*node.or_insert_with(|| draft.add_node(Node::External(external))));
            }
            links.extend(targets.into_iter().map(|from| Link::new(from, at, Ready, reason)));
        }
    }
    links
}

fn resolve<'a>(index: &Index<'a>, referrer: &Subject<'a>, reference: &'a Reference) -> Vec<usize> {
    let fits = |&at: &usize| {
        let (group, kind) = index.kind(at);
        kind.eq_ignore_ascii_case(&reference.kind) && reference.group.as_deref().is_none_or(|wanted| wanted == group)
    };
    let namespace = reference.namespace.as_deref().unwrap_or(&referrer.id.namespace);
    let mut found: Vec<_> = index.named(namespace, &reference.name).filter(fits).collect();
    if found.is_empty() {
        found.extend(index.named("", &reference.name).filter(fits));
    }
    // A cluster-scoped referrer has no namespace to lend, so it means its own app's object.
    if found.is_empty() && namespace.is_empty() {
        let is_own =
            |&at: &usize| index.subjects[at].app == referrer.app && index.subjects[at].id.name == reference.name;
        found.extend((0..index.subjects.len()).filter(is_own).filter(fits));
    }
    // Apps can each declare a Namespace, and one copy is enough.
    if found.iter().any(|&at| index.subjects[at].app == referrer.app) {
        found.retain(|&at| index.subjects[at].app == referrer.app);
    }
    found
}

/// kapp's rules. A group belongs to one app, and an object does not wait for itself.
fn change_rules(draft: &mut Draft) -> Vec<Link> {
    let operation = if draft.flow == Flow::In { Operation::Apply } else { Operation::Delete };
    let mut members: HashMap<(usize, &str), Vec<usize>> = HashMap::new();
    let mut followers: BTreeMap<(usize, &str, bool), Vec<usize>> = BTreeMap::new();
    for (at, subject) in draft.index.subjects.iter().enumerate() {
        for group in &subject.settings.groups {
            members.entry((subject.app, group)).or_default().push(at);
        }
        for rule in &subject.settings.group_rules {
            if (rule.operation, rule.group_operation) == (operation, operation) {
                followers.entry((subject.app, &rule.group, rule.before)).or_default().push(at);
            } else if rule.operation == operation && puts_deletion_first(rule) {
                let group = &rule.group;
                draft.notes.push((at, format!("its change rule on group {group} is not followed: deletions run last")));
            }
        }
    }
    let mut links = Vec::new();
    for ((app, group, before), followers) in followers {
        let Some(members) = members.get(&(app, group)) else { continue };
        let (inside, outside): (Vec<_>, Vec<_>) =
            followers.into_iter().partition(|at| members.binary_search(at).is_ok());
        let others = |at: usize| members.iter().copied().filter(|&member| member != at).collect();
        // Two members that each wait for the rest already make a cycle, so more would add nothing.
        let sides = inside.iter().take(2).map(|&at| (vec![at], others(at))).chain([(outside, members.clone())]);
        for (followers, members) in sides {
            let lead = before == (draft.flow == Flow::In);
            let (earlier, later) = if lead { (&followers, &members) } else { (&members, &followers) };
            let reason = format!("change rule on group {group}");
            let label = || if before { format!("what precedes group {group}") } else { format!("group {group}") };
            links.extend(draft.between(earlier, later, Ready, reason, label));
        }
    }
    links
}

fn puts_deletion_first(rule: &GroupRule) -> bool {
    rule.operation != rule.group_operation && rule.before == (rule.operation == Operation::Delete)
}

/// Puts each object that awaits its API behind a node for that API.
pub fn awaited_apis(draft: &mut Draft) -> Vec<Link> {
    let index = draft.index;
    let mut apis = HashMap::new();
    let mut links = Vec::new();
    for (at, subject) in index.subjects.iter().enumerate().filter(|(_, subject)| subject.awaits_api) {
        let api = *apis.entry(Api::of(subject.body)).or_insert_with_key(|api| {
            let node = draft.add_node(Node::Api(api.clone()));
            match index.aggregator(at) {
                Some(service) => links.push(Link::new(service, node, Ready, "is served by it")),
                None => draft.open_apis.push(node),
            }
            node
        });
        links.push(Link::new(api, at, Ready, "waits for it to be served"));
    }
    links
}
