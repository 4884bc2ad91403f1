//! For Argo CD: one Application for the whole target, since no order between Applications holds on updates.

use serde_json::{Value, json};

use super::{Contents, Export, Reader};
use crate::model::{ObjectId, kinds};

/// Without `ApplyOutOfSyncOnly`, every sync would recreate each object that may be replaced.
const SYNC_OPTIONS: [&str; 4] = [
    "ServerSideApply=true",
    "SkipDryRunOnMissingResource=true",
    "RespectIgnoreDifferences=true",
    "ApplyOutOfSyncOnly=true",
];

const REMOTE: &str = "Argo CD cannot read a Cluster API kubeconfig: register the cluster with it under this name";

pub fn lay_out(contents: &Contents, reader: &Reader, export: &mut Export) {
    contents.lay_out_by_app(export);
    let repository = &reader.repository;
    let destination = match &contents.workload_cluster {
        Some((namespace, name)) => {
            let cluster = ObjectId::new(kinds::CLUSTER_API_CLUSTER, namespace, name);
            export.unexpressed.entry(REMOTE).or_default().insert(cluster);
            json!({"name": name})
        }
        None => json!({"server": "https://kubernetes.default.svc"}),
    };
    // It has no finalizer, so deleting it deletes nothing else.
    let mut application = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": contents.root_name(""), "namespace": contents.root_namespace(reader)},
        "spec": {
            "project": "default",
            "destination": destination,
            "source": {
                "repoURL": repository.url,
                "targetRevision": repository.branch,
                "path": repository.join("apps"),
                "directory": {"recurse": true},
            },
            "syncPolicy": {
                "automated": {"prune": true, "selfHeal": true},
                "syncOptions": SYNC_OPTIONS,
                "retry": {"limit": 10, "backoff": {"duration": "10s", "factor": 2, "maxDuration": "3m"}},
            },
        },
    });
    let ignored = export.objects.iter().filter_map(|object| {
        let (id, paths) = (&object.id, &contents.desired[object.node].manifest.settings.ignore_fields);
        let pointers: Vec<String> = paths.iter().flat_map(|path| path.expand(&object.body)).map(String::from).collect();
        (!pointers.is_empty()).then(|| {
            json!({"group": id.group, "kind": id.kind, "namespace": id.namespace, "name": id.name, "jsonPointers": pointers})
        })
    });
    let ignored: Vec<Value> = ignored.collect();
    if !ignored.is_empty() {
        application["spec"]["ignoreDifferences"] = ignored.into();
    }
    export.roots.push(application);
}
