//! The aggregated API's objects and verbs, in memory. An apply replaces the whole object.

use std::collections::BTreeMap;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use serde_json::{Value, json};

use super::{Features, GROUP};
use crate::support::server::{Request, Response, failure, respond, stream};

/// Plural, kind and whether it is namespaced.
const KINDS: [(&str, &str, bool); 2] = [("gadgets", "Gadget", true), ("clustergadgets", "ClusterGadget", false)];

pub struct Store {
    features: Features,
    /// By kind, namespace and name.
    objects: BTreeMap<(&'static str, String, String), Value>,
    /// Every event; the one at index `n` has resource version `n + 2`.
    history: Vec<(&'static str, Value)>,
    watchers: Vec<(Query, UnboundedSender<String>)>,
}

/// Which objects a request is about, and in which form it wants them.
struct Query {
    kind: &'static str,
    namespace: String,
    labels: String,
    fields: String,
    metadata_only: bool,
}

impl Store {
    pub fn new(features: Features) -> Self {
        Self { features, objects: BTreeMap::new(), history: Vec::new(), watchers: Vec::new() }
    }

    pub fn names(&self) -> Vec<String> {
        self.objects.keys().map(|(_, _, name)| name.clone()).collect()
    }

    pub fn handle(&mut self, request: Request) -> Response {
        let Some(rest) = request.path.strip_prefix(&format!("/apis/{GROUP}/v1")) else {
            return refuse(404, "no such path");
        };
        let segments: Vec<_> = rest.split('/').filter(|segment| !segment.is_empty()).collect();
        let (namespace, plural, name) = match segments[..] {
            [] => return reply(200, &self.discovery()),
            [plural] => ("", plural, None),
            [plural, name] => ("", plural, Some(name)),
            ["namespaces", namespace, plural] => (namespace, plural, None),
            ["namespaces", namespace, plural, name] => (namespace, plural, Some(name)),
            _ => return refuse(404, "no such path"),
        };
        let in_scope = |namespaced: bool| if namespace.is_empty() { !namespaced || name.is_none() } else { namespaced };
        let Some((_, kind, _)) = KINDS.into_iter().find(|entry| entry.0 == plural && in_scope(entry.2)) else {
            return refuse(404, "no such resource");
        };
        let accepted: Vec<_> = request.header("accept").split(',').collect();
        let is_metadata = |form: &&str| form.contains("as=PartialObjectMetadata");
        if !self.features.metadata_lists && accepted.iter().all(is_metadata) {
            return refuse(406, "only application/json is served");
        }
        let query = Query {
            kind,
            namespace: namespace.into(),
            labels: request.param("labelSelector").into(),
            fields: request.param("fieldSelector").into(),
            metadata_only: self.features.metadata_lists && accepted.iter().any(is_metadata),
        };
        match (request.method.as_str(), name) {
            ("GET", None) if request.is_watch() => self.watch(query, request.param("resourceVersion")),
            ("GET", None) => self.list(&query),
            ("PATCH", Some(name)) if request.header("content-type").contains("apply") => {
                self.apply(&query, name, &request)
            }
            (method, Some(name)) => self.change(method, &query, name, &request),
            _ => refuse(405, "not supported"),
        }
    }

    fn discovery(&self) -> Value {
        let verbs: Vec<_> =
            ["get", "list", "patch", "delete"].into_iter().chain(self.features.watch.then_some("watch")).collect();
        let resources = KINDS.map(|(plural, kind, namespaced)| {
            json!({"name": plural, "singularName": kind.to_lowercase(), "kind": kind, "namespaced": namespaced, "verbs": verbs})
        });
        json!({"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": format!("{GROUP}/v1"), "resources": resources})
    }

    fn list(&self, query: &Query) -> Response {
        let items: Vec<_> = self.objects.values().filter(|o| query.matches(o)).map(|o| query.form(o)).collect();
        let (version, kind) = match query.metadata_only {
            true => ("meta.k8s.io/v1".into(), "PartialObjectMetadata"),
            false => (format!("{GROUP}/v1"), query.kind),
        };
        let metadata = json!({"resourceVersion": (self.history.len() + 1).to_string()});
        reply(200, &json!({"apiVersion": version, "kind": format!("{kind}List"), "metadata": metadata, "items": items}))
    }

    fn watch(&mut self, query: Query, since: &str) -> Response {
        if !self.features.watch {
            return refuse(405, "watch is not supported");
        }
        let past: Vec<_> = match since.parse::<usize>() {
            Ok(since @ 1..) => {
                self.history.iter().skip(since - 1).filter_map(|(kind, o)| query.event(kind, o)).collect()
            }
            _ => self.objects.values().filter_map(|object| query.event("ADDED", object)).collect(),
        };
        let (sender, future) = unbounded();
        self.watchers.push((query, sender));
        stream(futures::stream::iter(past).chain(future).map(|line| Ok(line.into())))
    }

    fn apply(&mut self, query: &Query, name: &str, request: &Request) -> Response {
        let (old, mut new) = (self.objects.get(&query.key(name)).cloned(), request.json());
        let uid = format!("00000000-0000-0000-0000-{:012}", self.history.len());
        let first = json!({"uid": uid, "creationTimestamp": "2025-01-01T00:00:00Z"});
        for field in ["uid", "creationTimestamp", "resourceVersion"] {
            new["metadata"][field] = old.as_ref().map_or(&first, |old| &old["metadata"])[field].clone();
        }
        new["metadata"].as_object_mut().unwrap().retain(|key, value| key != "namespace" && !value.is_null());
        if !query.namespace.is_empty() {
            new["metadata"]["namespace"] = query.namespace.as_str().into();
        }
        if !request.is_dry_run() && old.as_ref() != Some(&new) {
            self.commit(if old.is_some() { "MODIFIED" } else { "ADDED" }, query, name, &mut new);
        }
        reply(if old.is_some() { 200 } else { 201 }, &query.form(&new))
    }

    /// The verbs that need the object to exist.
    fn change(&mut self, method: &str, query: &Query, name: &str, request: &Request) -> Response {
        let Some(mut object) = self.objects.get(&query.key(name)).cloned() else {
            return refuse(404, &format!("{} {name:?} not found", query.kind));
        };
        let body = request.json();
        let event = match method {
            "GET" => return reply(200, &query.form(&object)),
            "DELETE" if body["preconditions"].get("uid").is_some_and(|uid| *uid != object["metadata"]["uid"]) => {
                return refuse(409, "the UID in the precondition does not match");
            }
            "DELETE" => "DELETED",
            "PATCH" if body.is_object() => {
                merge(&mut object, body);
                "MODIFIED"
            }
            _ => return refuse(405, "not supported"),
        };
        if !request.is_dry_run() {
            self.commit(event, query, name, &mut object);
        }
        reply(200, &query.form(&object))
    }

    fn commit(&mut self, event: &'static str, query: &Query, name: &str, object: &mut Value) {
        object["metadata"]["resourceVersion"] = (self.history.len() + 2).to_string().into();
        self.history.push((event, object.clone()));
        match event {
            "DELETED" => self.objects.remove(&query.key(name)),
            _ => self.objects.insert(query.key(name), object.clone()),
        };
        self.watchers.retain(|(query, sender)| {
            query.event(event, object).is_none_or(|line| sender.unbounded_send(line).is_ok())
        });
    }
}

impl Query {
    fn key(&self, name: &str) -> (&'static str, String, String) {
        (self.kind, self.namespace.clone(), name.into())
    }

    fn matches(&self, object: &Value) -> bool {
        let metadata = &object["metadata"];
        let fields = json!({"metadata.name": metadata["name"], "metadata.namespace": metadata["namespace"]});
        object["kind"] == self.kind
            && (self.namespace.is_empty() || metadata["namespace"] == self.namespace)
            && selects(&self.labels, &metadata["labels"])
            && selects(&self.fields, &fields)
    }

    fn form(&self, object: &Value) -> Value {
        match self.metadata_only {
            true => {
                json!({"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": object["metadata"]})
            }
            false => object.clone(),
        }
    }

    fn event(&self, kind: &str, object: &Value) -> Option<String> {
        self.matches(object).then(|| format!("{}\n", json!({"type": kind, "object": self.form(object)})))
    }
}

/// Understands `key`, `key=value` and `key in (a,b)`.
fn selects(selector: &str, values: &Value) -> bool {
    let term = regex::Regex::new(r"([^,=\s]+)(?:==?([^,]*)|\s+in\s*\(([^)]*)\))?").unwrap();
    term.captures_iter(selector).all(|term| {
        let allowed = term.get(2).or(term.get(3)).map(|list| list.as_str());
        let actual = values[&term[1]].as_str();
        actual.is_some_and(|actual| allowed.is_none_or(|list| list.split(',').any(|value| value.trim() == actual)))
    })
}

fn merge(target: &mut Value, patch: Value) {
    let Value::Object(patch) = patch else { return *target = patch };
    for (key, value) in patch {
        match value {
            Value::Null => drop(target.as_object_mut().map(|map| map.remove(&key))),
            value => merge(&mut target[key], value),
        }
    }
}

fn reply(status: u16, body: &Value) -> Response {
    respond(status, body.to_string())
}

fn refuse(status: u16, message: &str) -> Response {
    reply(status, &failure(status, message))
}
