//! The app that tells the controller to read an export: its root objects, and the Secret with the repository's token.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use super::{Address, Handover};
use crate::cluster::Cluster;
use crate::model::custody::Controller;
use crate::model::{Api, AppId, Json, Manifest, ObjectId, Origin, Problem, Resource, kinds, marks};
use crate::plan::{AppRequest, Plan};
use crate::programs::file_problem;
use crate::stack::export::Reader;

pub struct Credentials {
    pub username: String,
    token: SecretString,
}

impl Credentials {
    /// A mistaken argument may be the token itself, so no message repeats it.
    pub fn from_variable(username: &str, variable: &str) -> Result<Self, Problem> {
        Self::new(username, &std::env::var(variable).unwrap_or_default(), "the variable that --token-env names")
    }

    pub fn from_file(username: &str, path: &Path) -> Result<Self, Problem> {
        const SOURCE: &str = "the file that --token-file names";
        let text = std::fs::read_to_string(path).map_err(|error| file_problem("read", Path::new(SOURCE), error))?;
        Self::new(username, &text, SOURCE)
    }

    fn new(username: &str, token: &str, source: &str) -> Result<Self, Problem> {
        match token.trim() {
            "" => Err(Problem::new(format!("{source} holds no token")).hint("the flag takes a name, never the token")),
            token => Ok(Self { username: username.into(), token: token.into() }),
        }
    }

    /// What an earlier handover stored, so that a later one needs no token.
    pub async fn stored(cluster: &Cluster, root: &AppId, name: &str) -> Result<Option<Self>, Problem> {
        let id = ObjectId::new(kinds::SECRET, &root.namespace, name);
        let address = Address { id, resource: Resource::new("v1", "Secret", "secrets", true).into() };
        let live = address.read(cluster).await?.filter(|live| marks::is_member(live, root, &address.id));
        let text = |live: &Value, pointer| String::from_utf8(BASE64_STANDARD.decode(live.text(pointer)).ok()?).ok();
        let read = |live| {
            Some(Self { username: text(&live, "/data/username")?, token: text(&live, "/data/password")?.into() })
        };
        Ok(live.and_then(read))
    }

    fn secret(&self, reader: &Reader, namespace: &str, name: &str) -> Value {
        let mut labels = json!({marks::CREDENTIAL: "true"});
        let mut data = vec![("username", self.username.as_str()), ("password", self.token.expose_secret())];
        if reader.controller == Controller::ArgoCd {
            labels["argocd.argoproj.io/secret-type"] = "repository".into();
            data.extend([("type", "git"), ("url", &reader.repository.url)]);
        }
        let data: Value = data.into_iter().map(|(key, value)| (key, BASE64_STANDARD.encode(value))).collect();
        let metadata = json!({"name": name, "namespace": namespace, "labels": labels});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
    }
}

impl Handover<'_> {
    /// Fails if `home`, the controller's cluster, lacks the controller's APIs.
    pub async fn root_app(
        &self,
        home: &Cluster,
        reader: &Reader,
        credentials: Option<&Credentials>,
    ) -> Result<AppRequest, Problem> {
        let (catalog, root) = (home.catalog().await?, &self.custody.root);
        if let Some(api) = self.export.roots.iter().map(Api::of).find(|api| catalog.exact(api).is_none()) {
            let (controller, context) = (reader.controller, &home.endpoint().context);
            return Err(Problem::new(format!("{controller} is not installed in {context}: it does not serve {api}"))
                .hint("make the controller an app of the stack, and deploy it first"));
        }
        let secret = credentials.zip(reader.secret.as_ref()).map(|(it, name)| it.secret(reader, &root.namespace, name));
        let bodies = secret.into_iter().chain(self.export.roots.iter().cloned());
        let manifests = bodies.map(|body| Manifest::new(body, Origin::named("<handover>", 0)));
        Ok(AppRequest::deploy(root.clone(), manifests.collect()))
    }
}

/// Makes sure that deleting the root objects, as `plan` will, takes nothing with them, however they have been edited.
pub async fn disarm(home: &Cluster, plan: &Plan) -> Result<(), Problem> {
    let decide = |live: &Value| match live.text("/kind") {
        "Kustomization" => Some(json!({"spec": {"suspend": true, "deletionPolicy": "Orphan"}})),
        "Application" => {
            let is_harmless = |name: &&Value| !name.text("").contains("finalizer.argocd.argoproj.io");
            let finalizers: Vec<&Value> = live.items("/metadata/finalizers").iter().filter(is_harmless).collect();
            Some(json!({"metadata": {"finalizers": finalizers}, "spec": {"syncPolicy": {"automated": null}}}))
        }
        _ => None,
    };
    for change in plan.removals.iter().filter(|change| change.is_active()) {
        if let Some(resource) = change.resource.clone() {
            Address { id: change.id.clone(), resource }.amend(home, &plan.context.managers[change.app], decide).await?;
        }
    }
    Ok(())
}
