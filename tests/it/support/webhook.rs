//! A fail-closed admission webhook on loopback, which sees only its world's namespace.

use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::server::{Server, respond};
use super::wait::wait_until;
use super::world::World;

/// The label and the webhook by which `register` learns that the API server has caught up.
const PROBE: &str = "probe.example.com";

pub enum Verdict {
    Allow,
    Deny(&'static str),
    /// Allows, with a warning for the client.
    Warn(&'static str),
    /// Allows, after this JSON Patch.
    Patch(Value),
}

pub struct Webhook<'a> {
    /// Refuses connections until it is `start`ed.
    pub server: Server,
    world: &'a World,
    seen: Arc<Mutex<Vec<Value>>>,
}

impl<'a> Webhook<'a> {
    /// `judge` gets each AdmissionRequest, with its `object`, `operation` and `dryRun`.
    pub fn new(world: &'a World, judge: impl Fn(&Value) -> Verdict + Send + Sync + 'static) -> Self {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = seen.clone();
        let server = Server::https(move |request| {
            let admission = &request.json()["request"];
            let verdict = if request.path == "/probe" {
                Verdict::Deny("in force")
            } else {
                log.lock().unwrap().push(admission.clone());
                judge(admission)
            };
            std::future::ready(Ok(respond(200, review(admission, verdict).to_string())))
        });
        Self { server, world, seen }
    }

    pub fn start(&self) -> &Self {
        self.server.start();
        self
    }

    /// Its MutatingWebhookConfiguration, `webhook-$NS`, over creates and updates of `resources` such as `configmaps`.
    pub fn manifest(&self, resources: &[&str]) -> Value {
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "MutatingWebhookConfiguration",
            "metadata": {"name": self.world.unique("webhook")},
            "webhooks": [self.entry("judge.example.com", "/", resources)],
        })
    }

    /// Applies the manifest, and returns once it is in force.
    pub fn register(&self, resources: &[&str]) -> &Self {
        let (api, mut manifest) = (self.world.api(), self.manifest(resources));
        let mut probe = self.entry(PROBE, "/probe", &["podtemplates"]);
        probe["objectSelector"] = json!({"matchLabels": {PROBE: "true"}});
        manifest["webhooks"].as_array_mut().unwrap().insert(0, probe);
        api.apply(manifest);
        let (path, object) =
            (api.path("PodTemplate", "") + "?dryRun=All", json!({"metadata": {"labels": {PROBE: "true"}}}));
        wait_until("the webhook to be in force", || {
            api.send("POST", &path, &object).1["message"].as_str().is_some_and(|why| why.contains(PROBE))
        });
        self
    }

    /// The AdmissionRequests so far.
    pub fn seen(&self) -> Vec<Value> {
        self.seen.lock().unwrap().clone()
    }

    fn entry(&self, name: &str, path: &str, resources: &[&str]) -> Value {
        json!({
            "name": name,
            "clientConfig": {"url": self.server.url() + path, "caBundle": self.server.ca_bundle},
            "rules": [{
                "apiGroups": ["*"], "apiVersions": ["*"], "resources": resources,
                "operations": ["CREATE", "UPDATE"], "scope": "Namespaced",
            }],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.world.namespace}},
            "failurePolicy": "Fail",
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        })
    }
}

impl Drop for Webhook<'_> {
    fn drop(&mut self) {
        let path = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/webhook-$NS";
        self.world.api().try_send("DELETE", path, &Value::Null).ok();
    }
}

fn review(admission: &Value, verdict: Verdict) -> Value {
    let mut response = match verdict {
        Verdict::Allow => json!({"allowed": true}),
        Verdict::Deny(message) => json!({"allowed": false, "status": {"code": 403, "message": message}}),
        Verdict::Warn(message) => json!({"allowed": true, "warnings": [message]}),
        Verdict::Patch(patch) => {
            json!({"allowed": true, "patchType": "JSONPatch", "patch": BASE64_STANDARD.encode(patch.to_string())})
        }
    };
    response["uid"] = admission["uid"].clone();
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
}
