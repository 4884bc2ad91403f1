//! Inputs as plain values, and questions to ask of their graphs.

mod inferred;
mod ordered;
mod properties;
mod servers;

use serde_json::{Value, json};

use super::*;
use crate::model::Manifest;

/// A manifest, with what the planner would add to it.
#[derive(Clone, Debug)]
struct Item {
    manifest: Manifest,
    id: ObjectId,
    app: usize,
    awaits_api: bool,
}

/// `path` is `namespace/name` or `name`.
fn item(api_version: &str, kind: &str, path: &str, mut body: Value) -> Item {
    let (namespace, name) = path.split_once('/').unwrap_or(("", path));
    body.put(&["apiVersion"], api_version.into());
    body.put(&["kind"], kind.into());
    body.put(&["metadata", "name"], name.into());
    body.put(&["metadata", "namespace"], namespace.into());
    let manifest = Manifest::new(body, Origin::named(format!("{name}.yaml"), 1));
    Item { id: manifest.id(), manifest, app: 0, awaits_api: false }
}

impl Item {
    fn with(mut self, pointer: &str, value: Value) -> Self {
        self.manifest.body.put(&pointer.split('/').skip(1).collect::<Vec<_>>(), value);
        self
    }

    fn pods(self, field: &str, value: Value) -> Self {
        self.with(&format!("/spec/template/spec/{field}"), value)
    }

    fn mounting(self, secret: &str) -> Self {
        self.pods("volumes", json!([{"secret": {"secretName": secret}}]))
    }

    fn stage(mut self, series: &str, rank: i64) -> Self {
        self.manifest.stages.push(Stage { series: series.into(), rank, label: format!("stage {rank}").into() });
        self
    }

    fn dir(self, rank: i64) -> Self {
        self.stage(Stage::PATHS, rank)
    }

    fn app(self, app: usize) -> Self {
        Self { app, ..self }
    }

    fn awaiting(self) -> Self {
        Self { awaits_api: true, ..self }
    }

    fn after(mut self, kind: &str, name: &str) -> Self {
        let reference = Reference { group: None, kind: kind.into(), namespace: None, name: name.into() };
        self.manifest.settings.depends_on.push(reference);
        self
    }
}

fn core(kind: &str, path: &str) -> Item {
    item("v1", kind, path, json!({}))
}

/// Its pods' label and its account take its own name.
fn workload(api_version: &str, kind: &str, path: &str) -> Item {
    let name = path.rsplit('/').next();
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": {"serviceAccountName": name}});
    item(api_version, kind, path, json!({"spec": {"template": template}}))
}

fn deployment(path: &str) -> Item {
    workload("apps/v1", "Deployment", path)
}

fn service(path: &str) -> Item {
    core("Service", path).with("/spec/selector", json!({"app": path.rsplit('/').next()}))
}

fn crd() -> Item {
    let spec = json!({"group": "example.com", "names": {"kind": "Widget", "plural": "widgets"}});
    item("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com", json!({"spec": spec}))
}

fn widget(path: &str) -> Item {
    item("example.com/v1", "Widget", path, json!({}))
}

/// A role and a binding that let an account do anything to one resource.
fn rights(account: &str, group: &str, resource: &str) -> [Item; 2] {
    const RBAC: &str = "rbac.authorization.k8s.io/v1";
    let (namespace, name) = account.split_once('/').unwrap();
    let rules = json!({"rules": [{"apiGroups": [group], "resources": [resource], "verbs": ["*"]}]});
    let binding = json!({
        "roleRef": {"kind": "ClusterRole", "name": name},
        "subjects": [{"kind": "ServiceAccount", "namespace": namespace, "name": name}],
    });
    [item(RBAC, "ClusterRole", name, rules), item(RBAC, "ClusterRoleBinding", name, binding)]
}

fn subjects(items: &[Item]) -> Vec<Subject<'_>> {
    let subjects = items.iter().map(|Item { manifest, id, app, awaits_api }| Subject {
        id,
        body: &manifest.body,
        settings: &manifest.settings,
        stages: &manifest.stages,
        origin: Some(&manifest.origin),
        app: *app,
        awaits_api: *awaits_api,
        is_of_new_kind: *awaits_api,
    });
    subjects.collect()
}

fn apply(items: &[Item]) -> Graph {
    for_apply(&subjects(items), &Options::default()).unwrap()
}

fn removal(items: &[Item]) -> Graph {
    for_removal(&subjects(items), &Options::default())
}

/// The most that `later` waits of `earlier`, directly or not.
fn wait(graph: &Graph, earlier: usize, later: usize) -> Option<Until> {
    let (mut pending, mut seen, mut most) = (vec![later], std::collections::HashSet::new(), None);
    while let Some(node) = pending.pop() {
        for (before, edge) in graph.predecessors(node) {
            most = most.max((before == earlier).then_some(edge.until));
            pending.extend(seen.insert(before).then_some(before));
        }
    }
    most
}

const APPLIED: Option<Until> = Some(Until::Applied);
const READY: Option<Until> = Some(Until::Ready);
