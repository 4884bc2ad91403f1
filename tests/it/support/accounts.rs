//! Users with fewer rights than the administrator.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::wait::wait_until;
use super::world::World;

const RBAC: &str = "rbac.authorization.k8s.io";

pub struct Account {
    /// For `--as` and for `grant`.
    pub user: String,
    pub token: String,
    pub kubeconfig: PathBuf,
}

impl World {
    /// A ServiceAccount that has the ClusterRole `role`, such as `edit`, in the world's namespace only.
    pub fn account(&self, role: &str) -> Account {
        let api = self.api();
        let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"generateName": "user-"}});
        let name = api.create(&account)["metadata"]["name"].as_str().unwrap().to_owned();
        let issued = api.call("POST", &(api.path("ServiceAccount", &name) + "/token"), &json!({"spec": {}}));
        let token = issued["status"]["token"].as_str().unwrap().to_owned();
        let user = format!("system:serviceaccount:{}:{name}", self.namespace);
        self.grant(&user, role, Some("$NS"));
        let kubeconfig = self.kubeconfig_with(|config| config["users"][0]["user"]["token"] = token.as_str().into());
        Account { user, token, kubeconfig }
    }

    /// A kubeconfig that impersonates `user`, who is given `role` in the world's namespace.
    pub fn impersonating(&self, user: &str, role: &str) -> PathBuf {
        self.grant(user, role, Some("$NS"));
        self.kubeconfig_with(|config| config["users"][0]["user"]["as"] = self.expand(user).into())
    }

    /// Makes a ClusterRole of `rules`, and returns its name.
    pub fn role(&self, rules: Value) -> String {
        let metadata = json!({"generateName": "role-$NS-"});
        let role =
            json!({"apiVersion": format!("{RBAC}/v1"), "kind": "ClusterRole", "metadata": metadata, "rules": rules});
        self.api().create(&role)["metadata"]["name"].as_str().unwrap().to_owned()
    }

    /// Binds a ClusterRole in one namespace or everywhere, and returns once that is in force.
    pub fn grant(&self, user: &str, role: &str, namespace: Option<&str>) {
        let api = self.api();
        api.create(&json!({
            "apiVersion": format!("{RBAC}/v1"),
            "kind": if namespace.is_some() { "RoleBinding" } else { "ClusterRoleBinding" },
            "metadata": {"generateName": "grant-", "namespace": namespace},
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": role},
            "subjects": [{"apiGroup": RBAC, "kind": "User", "name": user}],
        }));
        let rule = &api.get("ClusterRole", role)["rules"][0];
        let review = json!({
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SubjectAccessReview",
            "spec": {"user": user, "resourceAttributes": {
                "namespace": namespace, "verb": rule["verbs"][0], "group": rule["apiGroups"][0],
                "resource": rule["resources"][0], "name": rule["resourceNames"][0],
            }},
        });
        wait_until("the grant to be in force", || rule.is_null() || api.create(&review)["status"]["allowed"] == true);
    }
}
