//! The order of deletion. A link here reads "`from` outlives `to`"; the finished graph is turned round.

use std::collections::{BTreeMap, BTreeSet};

use super::Until::Ready;
use super::draft::{Draft, Flow, Link};
use super::index::Index;
use super::operators::{self, Handled};
use super::rules::{self, Strength};
use super::{Graph, declared, stages, webhooks};
use crate::model::Json;
use crate::model::kinds::{self, API_SERVICE, CRD, NAMESPACE};

pub fn order(index: &Index) -> Graph {
    let mut draft = Draft::new(index, Flow::Out);
    let mut needs = rules::links(&mut draft, Strength::Need);
    needs.extend(shared_namespaces(&mut draft));
    draft.offer(needs);

    let asked = declared::links(&mut draft);
    for dropped in draft.offer(asked) {
        if let Some(at) = [dropped.to, dropped.from].into_iter().find(|&at| at < index.subjects.len()) {
            draft.notes.push((at, "an order that it asks for is not followed, because it makes a cycle".into()));
        }
    }

    let handled = operators::handled(index);
    let mut likely = callers_first(index);
    likely.extend(finalizers_first(&mut draft, &handled));
    likely.extend(rules::links(&mut draft, Strength::Likely));
    draft.offer(likely);

    stages::order(&mut draft);

    let mut preferences = custom_resources_first(&mut draft);
    preferences.extend(rules::links(&mut draft, Strength::Preference));
    preferences.retain(|link| !index.is_staged_before(link.to, link.from));
    draft.offer(preferences);
    draft.finish()
}

/// Deleting any app's copy of a Namespace takes every app's objects with it.
fn shared_namespaces(draft: &mut Draft) -> Vec<Link> {
    let index = draft.index;
    let mut namespaces = BTreeMap::<&str, (Vec<usize>, Vec<usize>)>::new();
    for &copy in index.of_kind(NAMESPACE) {
        namespaces.entry(&index.subjects[copy].id.name).or_default().0.push(copy);
    }
    namespaces.retain(|_, (copies, _)| copies.len() > 1);
    for at in 0..index.subjects.len() {
        if let Some((_, contents)) = namespaces.get_mut(index.namespace(at)) {
            contents.push(at);
        }
    }
    let links = namespaces.iter().flat_map(|(name, (copies, contents))| {
        draft.between(copies, contents, Ready, "holds it", || format!("the contents of namespace {name}"))
    });
    links.collect()
}

/// Webhooks, APIServices and converted CRDs go while their backends still answer.
fn callers_first(index: &Index) -> Vec<Link> {
    let callers = webhooks::configurations(index).chain([API_SERVICE, CRD].map(|kind| index.of_kind(kind)).concat());
    let links = |caller| {
        webhooks::backend(index, caller).into_iter().map(move |part| Link::new(part, caller, Ready, "serves it"))
    };
    callers.flat_map(links).collect()
}

/// What a controller has to clean up after goes while that controller runs, whatever the order of stages.
fn finalizers_first(draft: &mut Draft, handled: &[Handled]) -> Vec<Link> {
    let index = draft.index;
    let mut links: Vec<_> = handled.iter().map(|pair| Link::new(pair.by, pair.object, Ready, "handles it")).collect();
    links.sort_by_key(|link| link.from);

    // Its CRD goes too, so its operator probably does, and could be any of the workloads.
    let known: BTreeSet<usize> = handled.iter().map(|pair| pair.object).collect();
    let is_at_risk = |at: &usize| {
        index.definition(index.kind(*at)).is_some()
            && !known.contains(at)
            && !index.body(*at).items("/metadata/finalizers").is_empty()
    };
    let at_risk: Vec<usize> = (0..index.subjects.len()).filter(is_at_risk).collect();
    let servers: Vec<usize> = (0..index.subjects.len()).filter(|&at| index.is_server(at)).collect();
    links.extend(
        draft.between(&servers, &at_risk, Ready, "may handle it", || "custom resources with finalizers".into()),
    );
    links
}

/// Custom resources go before all that may serve them: first within each stage, then across stages where that fits.
fn custom_resources_first(draft: &mut Draft) -> Vec<Link> {
    let index = draft.index;
    let mut sets = BTreeMap::<_, (Vec<usize>, Vec<usize>)>::new();
    for (at, subject) in index.subjects.iter().enumerate() {
        let stage: Vec<_> = index.stages(at).map(|stage| (&*stage.series, stage.rank)).collect();
        // `false` sorts first, so the narrow sets are offered before the one that holds everything.
        for key in [(false, subject.app, stage), (true, 0, Vec::new())] {
            let (servants, resources) = sets.entry(key).or_default();
            if index.is_custom(at) {
                resources.push(at);
            } else if may_serve(index, at) {
                servants.push(at);
            }
        }
    }
    if sets.len() == 2 {
        sets.pop_last();
    }
    let links = sets.values().flat_map(|(servants, resources)| {
        draft.between(servants, resources, Ready, "may serve it", || "custom resources".into())
    });
    links.collect()
}

fn may_serve(index: &Index, at: usize) -> bool {
    let kind = index.kind(at);
    index.template(at).is_some()
        || kind.0 == kinds::ROLE.0
        || matches!(
            kind,
            CRD | kinds::SERVICE_ACCOUNT | kinds::SECRET | kinds::CONFIG_MAP | kinds::SERVICE | kinds::CLAIM
        )
}
