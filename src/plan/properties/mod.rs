//! What holds for every plan and every schedule, checked with plain values in place of a cluster.

mod deletions;
mod schedules;

use std::sync::Arc;

use serde_json::{Value, json};

use super::{AppRequest, Request};
use crate::model::{AppId, Manifest, Origin};

fn app(index: usize) -> AppId {
    AppId::new("home", ["first", "second", "outsider"][index])
}

fn manifest(body: Value) -> Manifest {
    Manifest::new(body, Origin::named("input.yaml", 1))
}

fn body(api_version: &str, kind: &str, namespace: &str, name: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name}})
}

/// A request to deploy two apps, given each manifest with its app.
fn request(manifests: impl IntoIterator<Item = (usize, Manifest)>) -> Request {
    let mut apps = [0, 1].map(|index| AppRequest::deploy(app(index), Vec::new()));
    manifests.into_iter().for_each(|(index, manifest)| apps[index].manifests.push(Arc::new(manifest)));
    Request { apps: apps.into(), ..Request::default() }
}

fn quick() -> proptest::test_runner::Config {
    proptest::test_runner::Config { failure_persistence: None, ..Default::default() }
}
