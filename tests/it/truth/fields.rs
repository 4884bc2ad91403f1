//! What the server and its controllers make of a manifest is no difference, and awkward changes go through.

use serde_json::json;

use super::{DIFF, WEB, WIDGETS, annotated, assert_at_rest, container, core, deploy, edit, widget};
use crate::support::{Verdict, Webhook, World};

const NORMALISED: &str = "
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db, labels: {}, creationTimestamp: null}
    spec:
      serviceName: db
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}, annotations: {}, creationTimestamp: null}
        spec:
          hostNetwork: false
          tolerations: []
          securityContext: {}
          containers:
            - name: main
              image: db
              args: []
              ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]
              env: [{name: EMPTY, value: ''}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
              resources: {limits: {cpu: 1000m, memory: 1024Mi}, requests: {cpu: 0.5, memory: 1e6}}
              readinessProbe: {tcpSocket: {port: 53}, initialDelaySeconds: 0}
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
    status: {replicas: 0}
    ---
    apiVersion: v1
    kind: Service
    metadata: {name: db}
    spec: {type: NodePort, clusterIP: '', ports: [{port: 53, nodePort: 0}]}
    ---
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: db}
    secrets: []
    ---
    apiVersion: v1
    kind: Secret
    metadata: {name: token, annotations: {kubernetes.io/service-account.name: db}}
    type: kubernetes.io/service-account-token
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: spare}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 0.5Gi}}}
    ---
    apiVersion: v1
    kind: Pod
    metadata: {name: lone}
    spec: {tolerations: [{key: a, operator: Exists}], containers: [{name: main, image: lone}]}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: db}
    roleRef: {kind: ClusterRole, name: view}
    subjects: [{kind: User, name: someone}, {kind: ServiceAccount, name: db, apiGroup: ''}]
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: whole-$NS}
    aggregationRule: {clusterRoleSelectors: [{matchLabels: {part-of: $NS}}]}
    rules: []
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: part-$NS, labels: {part-of: $NS}}
    rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]
    ---
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: check-$NS}
    webhooks:
      - name: check.example.com
        clientConfig: {url: 'https://127.0.0.1:1/', caBundle: Cg==}
        sideEffects: None
        admissionReviewVersions: [v1]
";

#[test]
fn defaults_and_controllers_cause_no_perpetual_diff() {
    let world = World::shared();
    let api = world.api();
    world.write("app/all.yaml", NORMALISED);
    deploy(&world);
    api.wait_until("ClusterRole", "whole-$NS", |role| role["rules"][0].is_object());
    api.wait_until("Secret", "token", |secret| secret["data"]["token"].is_string());
    let inject = json!([{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "aW5qZWN0ZWQ="}]);
    api.patch("ValidatingWebhookConfiguration", "check-$NS", inject);
    api.patch("StatefulSet", "db", json!({"metadata": {"labels": {"theirs": "a"}, "annotations": {"theirs": "b"}}}));
    assert_at_rest(&world, "app");

    edit(&world, "app/all.yaml", "image: db", "image: db:2");
    edit(&world, "app/all.yaml", "sideEffects: None", "sideEffects: NoneOnDryRun");
    deploy(&world).says("2 to update").never_says("drift").never_says("volumeClaimTemplates");
    let (db, check) = (api.get("StatefulSet", "db"), api.get("ValidatingWebhookConfiguration", "check-$NS"));
    assert_eq!([&db["metadata"]["labels"]["theirs"], &db["metadata"]["annotations"]["theirs"]], ["a", "b"]);
    assert_eq!(check["webhooks"][0]["clientConfig"]["caBundle"], "aW5qZWN0ZWQ=");
    assert_at_rest(&world, "app");

    edit(&world, "app/all.yaml", "cpu: 1000m", "cpu: 1");
    assert_at_rest(&world, "app");
}

#[test]
fn a_mutating_webhook_causes_no_perpetual_diff() {
    let world = World::shared();
    let webhook = Webhook::new(&world, |_| {
        Verdict::Patch(json!([
            {"op": "add", "path": "/spec/template/spec/containers/0/image", "value": "mirror/web:1"},
            {"op": "add", "path": "/spec/template/spec/priorityClassName", "value": "system-node-critical"},
        ]))
    });
    webhook.start().register(&["deployments"]);
    world.write("app/web.yaml", WEB);
    deploy(&world);
    assert_eq!(container(&world.api().get("Deployment", "web"))["image"], "mirror/web:1");
    assert_at_rest(&world, "app");
}

#[test]
fn nulls_in_a_custom_resource_mean_what_they_do_to_kubectl() {
    let world = World::shared();
    let spec = "\n  size:\n  owner:\n  colour:\n  parts:\n  limits:\n    most:\n  free: {inner: null}";
    world.write("app/crd.yaml", WIDGETS).write("app/widget.yaml", widget("first", spec));
    deploy(&world);
    let expected = json!({"size": "small", "owner": null, "limits": {}, "free": {"inner": null}});
    assert_eq!(world.api().get("Widget", "first")["spec"], expected);
    assert_at_rest(&world, "app");

    world.write(
        "app/widget.yaml",
        widget("first", " {size: big, owner: me, colour: red, parts: [a], limits: {most: 1}}"),
    );
    deploy(&world);
    world.write("app/widget.yaml", widget("first", spec));
    deploy(&world);
    assert_eq!(world.api().get("Widget", "first")["spec"], expected);
    assert_at_rest(&world, "app");
}

#[test]
fn a_deployment_switches_strategy_and_back() {
    let world = World::shared();
    world.write("app/web.yaml", WEB);
    deploy(&world);
    let uid = world.api().uid("Deployment", "web");
    let strategy = || world.api().get("Deployment", "web")["spec"]["strategy"].clone();
    edit(&world, "app/web.yaml", "replicas: 2", "strategy: {type: Recreate}\n  replicas: 2");
    deploy(&world).says_in_order(&["- rollingUpdate:", "+ type: Recreate"]).never_says("drift");
    assert_eq!(strategy(), json!({"type": "Recreate"}));
    assert_at_rest(&world, "app");

    world.api().patch("Deployment", "web", json!({"spec": {"strategy": {"type": "RollingUpdate"}}}));
    deploy(&world).says("drift: someone-else");
    assert_eq!(strategy(), json!({"type": "Recreate"}));

    world.write("app/web.yaml", WEB);
    deploy(&world);
    assert_eq!(strategy()["type"], "RollingUpdate");
    assert_eq!(world.api().uid("Deployment", "web"), uid);
}

#[test]
fn a_service_switches_between_all_types_in_place() {
    let world = World::shared();
    let mut uids = Vec::new();
    for (kind, rest) in [
        ("ClusterIP", "sessionAffinity: ClientIP"),
        ("NodePort", ""),
        ("LoadBalancer", "externalTrafficPolicy: Local"),
        ("ClusterIP", ""),
        ("ExternalName", "externalName: db.example.com"),
        ("LoadBalancer", ""),
        ("ExternalName", "externalName: db.example.com"),
        ("ClusterIP", "clusterIP: None"),
    ] {
        let spec = format!("spec:\n  type: {kind}\n  ports: [{{port: 80}}]\n  {rest}");
        world.write("app/service.yaml", core("Service", "web", &spec));
        deploy(&world).never_says("drift");
        assert_eq!(world.api().get("Service", "web")["spec"]["type"], kind);
        world.kswell(&format!("{DIFF} --recheck")).succeeds();
        uids.push(world.api().uid("Service", "web"));
    }
    uids.dedup();
    assert_eq!(uids.len(), 1);
}

#[test]
fn an_immutable_change_is_refused_while_planning_unless_it_may_be_replaced() {
    let world = World::shared();
    let api = world.api();
    world.write("app/web.yaml", WEB).write("app/note.yaml", core("ConfigMap", "note", "data: {a: one}"));
    world.write("app/fixed.yaml", core("Secret", "fixed", "immutable: true\nstringData: {a: one}"));
    deploy(&world);
    let uid = api.uid("Deployment", "web");
    edit(&world, "app/web.yaml", "app: web", "app: shop");
    edit(&world, "app/note.yaml", "one", "two");
    edit(&world, "app/fixed.yaml", "one", "two");
    let refused = world.kswell(super::DEPLOY).fails_with(1).says("Secret $NS/fixed changes an immutable field");
    refused.says_in_order(&[
        "Deployment $NS/web",
        "app/web.yaml:7",
        "spec.selector",
        "kswell.dev/replace: if-immutable",
    ]);
    assert_eq!(api.get("ConfigMap", "note")["data"]["a"], "one");

    for file in ["app/web.yaml", "app/fixed.yaml"] {
        world.write(file, annotated(&world.read(file), "kswell.dev/replace: if-immutable"));
    }
    edit(&world, "app/web.yaml", "image: web:1", "image: ''");
    world.kswell(super::DEPLOY).fails_with(1).says("image");
    assert_eq!(api.uid("Deployment", "web"), uid);

    edit(&world, "app/web.yaml", "image: ''", "image: web:1");
    deploy(&world).says("! Deployment $NS/web replace: spec.selector cannot change in place").says("2 to replace");
    assert_ne!(api.uid("Deployment", "web"), uid);
    assert_at_rest(&world, "app");
}

#[test]
fn a_job_that_removed_itself_runs_again_only_if_it_changed_or_was_seen_to_fail() {
    let world = World::shared();
    let job = |annotations: &str| {
        let pod = "{restartPolicy: Never, containers: [{name: main, image: 'once:1'}]}";
        let template = format!("{{metadata: {{annotations: {{{annotations}}}}}, spec: {pod}}}");
        let spec = format!("{{ttlSecondsAfterFinished: 0, backoffLimit: 0, template: {template}}}");
        world.write("app/job.yaml", format!("apiVersion: batch/v1\nkind: Job\nmetadata: {{name: once}}\nspec: {spec}"));
    };
    job("");
    deploy(&world);
    world.api().wait_until_gone("Job", "once");
    world.kswell(DIFF).succeeds().says("nobody waited for its result");
    assert_at_rest(&world, "app");

    job("sandbox.kswell.dev/fail: job");
    world.kswell("deploy -y app").fails_with(1).says("+ Job $NS/once");
    world.api().wait_until_gone("Job", "once");
    world.kswell(DIFF).fails_with(3).says("+ Job $NS/once");
}

#[test]
fn a_map_of_a_custom_resource_can_become_empty() {
    let world = World::shared();
    let slots = "                slots: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: \
        {type: object, required: [name], properties: {name: {type: string}, match: {type: object, additionalProperties: {type: string}}}}}\n";
    world.write("app/crd.yaml", format!("{WIDGETS}{slots}"));
    let spec = || world.api().get("Widget", "first")["spec"].clone();
    // A map with a schema, one without, and one in a list.
    for (full, empty) in [
        (json!({"limits": {"most": 1}}), json!({"limits": {}})),
        (json!({"extra": {"a": {"b": 1}}}), json!({"extra": {}})),
        (
            json!({"slots": [{"name": "a", "match": {"x": "z"}}]}),
            json!({"slots": [{"name": "b"}, {"name": "a", "match": {}}]}),
        ),
    ] {
        for mut declared in [full, empty] {
            world.write("app/widget.yaml", widget("first", &format!(" {declared}")));
            deploy(&world).never_says(": null");
            declared["size"] = "small".into();
            assert_eq!(spec(), declared);
            assert_at_rest(&world, "app");
        }
    }
}

#[test]
fn a_replacement_keeps_what_is_left_to_others_and_names_what_it_loses() {
    let world = World::shared();
    let api = world.api().as_manager("kubectl-edit");
    let settings = annotated(
        &core("ConfigMap", "settings", "data: {left: a, own: one}"),
        "kswell.dev/replace: always, kswell.dev/ignore-fields: /data/left",
    );
    let web = annotated(&WEB.replace("  replicas: 2\n", ""), "kswell.dev/replace: if-immutable");
    deploy(world.write("app/settings.yaml", settings).write("app/web.yaml", web));
    api.patch("ConfigMap", "settings", json!({"data": {"left": "theirs", "added": "by hand"}}));
    api.call("PATCH", &(api.path("Deployment", "web") + "/scale"), &json!({"spec": {"replicas": 3}}));

    edit(&world, "app/settings.yaml", "one", "two");
    edit(&world, "app/web.yaml", "app: web", "app: shop");
    deploy(&world).says("2 to replace").says("loses what others added: data.added").never_says("they stay");
    assert_eq!(api.get("ConfigMap", "settings")["data"], json!({"left": "theirs", "own": "two"}));
    assert_eq!(api.get("Deployment", "web")["spec"]["replicas"], 3);
    assert_at_rest(&world, "app");
}

#[test]
fn what_is_left_to_others_does_not_stand_in_the_way() {
    let world = World::shared();
    let left = |manifest: &str, path: &str, more: &str| {
        annotated(manifest, &format!("kswell.dev/ignore-fields: '{path}'{more}"))
    };
    let service = core("Service", "web", "spec: {type: NodePort, selector: {a: one}, ports: [{port: 80}]}");
    let pods =
        "{metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'job:one'}]}}";
    let job = format!("apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: once\nspec: {{template: {pods}}}");
    let probe = "          livenessProbe: {tcpSocket: {port: 80}}\n";
    world.write("app/service.yaml", left(&service, "/spec/ports/*/nodePort", ", kswell.dev/replace: always"));
    world.write("app/job.yaml", left(&job, "/spec/template/metadata/labels", ""));
    world.write(
        "app/web.yaml",
        left(&format!("{WEB}{probe}"), "/spec/template/spec/containers/*/livenessProbe/timeoutSeconds", ""),
    );
    deploy(&world);
    let ports = || world.api().get("Service", "web")["spec"]["ports"].clone();
    let before = ports();

    ["app/service.yaml", "app/job.yaml"].iter().for_each(|file| edit(&world, file, "one", "two"));
    edit(&world, "app/web.yaml", probe, "");
    deploy(&world).says("2 to replace");
    assert_eq!((ports(), container(&world.api().get("Deployment", "web")).get("livenessProbe")), (before, None));
    assert_at_rest(&world, "app");
}

#[test]
fn an_object_from_kubectl_create_is_adopted_whole_and_a_keep_by_hand_is_not_reverted() {
    let world = World::shared();
    let probed = format!("{WEB}          readinessProbe: {{httpGet: {{port: 80}}}}\n");
    world.api().as_manager("kubectl-create").create(&serde_yaml::from_str(&probed).unwrap());
    world.write("app/web.yaml", probed).kswell("deploy -y --adopt app").succeeds();
    assert_eq!(world.api().list("ReplicaSet").len(), 1);
    let keep = json!({"metadata": {"annotations": {"kswell.dev/keep": "true"}}});
    world.api().as_manager("kubectl-annotate").patch("Deployment", "web", keep);
    deploy(world.write("app/web.yaml", WEB)).never_says("by hand");
    world.kswell("diff --exit-code --revert-manual app").succeeds();

    let clash = json!([{"name": "main", "image": "web:1", "env": [{"name": "MODE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]}]);
    world.api().as_manager("kubectl-edit").patch(
        "Deployment",
        "web",
        json!({"spec": {"template": {"spec": {"containers": clash}}}}),
    );
    world.kswell(DIFF).fails_with(1).says("may clash with what kubectl-edit added by hand");
}
