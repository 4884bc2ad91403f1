//! What others do to an app's objects is noticed, although an unchanged object is not dry-run.

use serde_json::{Value, json};

use super::{DEPLOY, DIFF, WEB, annotated, assert_at_rest, container, core, deploy, dry_runs, edit};
use crate::samples::{deployment, object, yaml};
use crate::support::{Fault, Proxy, World};

const CLOSED: &str = "\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed}
spec: {podSelector: {}, policyTypes: [Ingress], ingress: []}
";
const IMAGE: &str = "/spec/template/spec/containers/0/image";
const ENV: &str = "/spec/template/spec/containers/0/env";

fn deployed() -> World {
    let world = World::shared();
    world.write("app/web.yaml", WEB).write("app/closed.yaml", CLOSED);
    world.write("app/settings.yaml", core("ConfigMap", "settings", "data: {colour: blue, size: big}"));
    world.write("app/login.yaml", core("Secret", "login", "stringData: {password: first-password}"));
    deploy(&world);
    world
}

/// The diff says `expected`, a deploy undoes it, and the app is then known to be unchanged without a dry run.
#[track_caller]
fn undoes(world: &World, expected: &[&str]) {
    world.kswell(DIFF).fails_with(3).says_in_order(expected);
    deploy(world);
    assert_eq!(dry_runs(world, "app"), [""; 0]);
}

fn own_manager(object: &Value) -> String {
    let entries = object["metadata"]["managedFields"].as_array().unwrap();
    entries.iter().find(|entry| entry["operation"] == "Apply").unwrap()["manager"].as_str().unwrap().into()
}

#[test]
fn changed_removed_scaled_and_deleted_are_shown_with_their_author_and_undone() {
    let world = deployed();
    let api = world.api();
    assert_eq!(dry_runs(&world, "app"), [""; 0]);
    assert_eq!(dry_runs(&world, "--recheck app").len(), 4);

    api.as_manager("kubectl-set").patch("Deployment", "web", json!([{"op": "add", "path": IMAGE, "value": "web:9"}]));
    undoes(&world, &["~ Deployment", "drift: kubectl-set", "containers[name=main].image", "web:9", "web:1"]);
    assert_eq!(container(&api.get("Deployment", "web"))["image"], "web:1");

    // The server records no author for a scale to zero.
    for (replicas, drift) in [(3, "drift: kubectl changed"), (0, "drift: someone changed")] {
        let scale = api.path("Deployment", "web") + "/scale";
        api.as_manager("kubectl").call("PATCH", &scale, &json!({"spec": {"replicas": replicas}}));
        undoes(&world, &[drift, "spec.replicas"]);
        assert_eq!(api.get("Deployment", "web")["spec"]["replicas"], 2);
    }

    api.patch("Deployment", "web", json!([{"op": "remove", "path": ENV}]));
    api.patch("ConfigMap", "settings", json!({"data": {"size": null}}));
    undoes(&world, &["drift: someone removed data.size", "drift: someone removed", "[name=main].env"]);
    assert_eq!(api.get("ConfigMap", "settings")["data"]["size"], "big");
    assert_eq!(container(&api.get("Deployment", "web"))["env"][0]["value"], "calm");

    api.patch("Secret", "login", json!({"stringData": {"password": "other-password"}}));
    undoes(&world, &["drift: someone-else", "data.password"]);
    assert_eq!(api.get("Secret", "login")["data"]["password"], "Zmlyc3QtcGFzc3dvcmQ=");

    api.patch(
        "NetworkPolicy",
        "closed",
        json!({"spec": {"ingress": [{}], "podSelector": {"matchLabels": {"a": "b"}}}}),
    );
    undoes(&world, &["~ NetworkPolicy", "drift: someone-else"]);
    assert_eq!(api.get("NetworkPolicy", "closed")["spec"], json!({"podSelector": {}, "policyTypes": ["Ingress"]}));

    api.delete("ConfigMap", "settings");
    undoes(&world, &["+ ConfigMap", "drift: it was deleted outside kswell"]);
    assert_at_rest(&world, "app");
}

#[test]
fn drift_is_found_when_the_field_managers_do_not_show_it() {
    let world = deployed();
    let api = world.api();
    let mut settings = api.get("ConfigMap", "settings");
    let impostor = api.as_manager(&own_manager(&settings));

    settings["data"]["colour"] = "red".into();
    settings["metadata"]["managedFields"] = Value::Null;
    impostor.apply(settings);
    undoes(&world, &["drift: someone changed data.colour"]);

    let mut login = api.get("Secret", "login");
    login["data"]["password"] = "b3RoZXI=".into();
    login["metadata"]["managedFields"] = Value::Null;
    impostor.apply(login);
    undoes(&world, &["~ Secret", "drift: someone changed data.password"]);

    impostor.patch("ConfigMap", "settings", json!({"data": {"colour": "red"}}));
    undoes(&world, &["drift:", "data.colour"]);

    api.patch("ConfigMap", "settings", json!({"metadata": {"managedFields": [{}]}, "data": {"colour": "red"}}));
    undoes(&world, &["drift:", "data.colour"]);

    api.patch("ConfigMap", "settings", json!({"metadata": {"labels": null}}));
    undoes(&world, &["~ ConfigMap", "restores the app's marks"]);
    assert_eq!(api.get("ConfigMap", "settings")["data"], json!({"colour": "blue", "size": "big"}));
}

#[test]
fn cleared_field_managers_are_restored_so_that_a_key_can_still_be_removed() {
    let world = deployed();
    world.api().patch("ConfigMap", "settings", json!({"metadata": {"managedFields": [{}]}}));
    undoes(&world, &["~ ConfigMap", "managedFields"]);
    edit(&world, "app/settings.yaml", ", size: big", "");
    deploy(&world);
    assert_eq!(world.api().get("ConfigMap", "settings")["data"], json!({"colour": "blue"}));
}

#[test]
fn a_change_in_the_files_is_not_called_drift() {
    let world = deployed();
    world.api().patch("ConfigMap", "settings", json!({"data": {"shape": "round"}}));
    edit(&world, "app/settings.yaml", "colour: blue", "colour: green, shape: square, weight: low");
    edit(&world, "app/login.yaml", "first-password", "second-password");
    edit(&world, "app/web.yaml", "replicas: 2", "replicas: 3\n  revisionHistoryLimit: 4");
    deploy(&world).says("takes from someone-else: data.shape").never_says("drift");
}

#[test]
fn what_a_controller_writes_between_the_read_and_the_dry_run_is_no_change() {
    let world = deployed();
    let proxy = Proxy::new(&world);
    let diff_while_labelled = |label: &'static str| {
        let api = world.api().clone();
        let write = move || drop(api.patch("ConfigMap", "settings", json!({"metadata": {"labels": {"seen": label}}})));
        proxy.inject_once(|request| request.is_dry_run() && request.path.ends_with("/settings"), Fault::before(write));
        proxy.kswell(&format!("{DIFF} --recheck"))
    };
    diff_while_labelled("once").succeeds();
    edit(&world, "app/settings.yaml", ", size: big", "");
    diff_while_labelled("twice").fails_with(3).says("- size: big");
}

#[test]
fn fields_added_by_hand_are_reported_and_stay_until_reverted() {
    let world = deployed();
    let (api, by_hand) = (world.api(), world.api().as_manager("kubectl-set"));
    let variable = json!({"name": "DEBUG", "value": "1"});
    by_hand.patch("Deployment", "web", json!([{"op": "add", "path": format!("{ENV}/-"), "value": variable}]));
    by_hand.patch("Secret", "login", json!({"stringData": {"spare": "spare-password"}}));
    api.as_manager("mesh").patch("Deployment", "web", json!({"metadata": {"labels": {"mesh": "on"}}}));
    let restart = json!({"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "now"}}});
    api.as_manager("kubectl-rollout").patch("Deployment", "web", json!({"spec": {"template": restart}}));

    let reported = world.kswell(DIFF).succeeds().says("added by hand (kubectl-set)").says("env[name=DEBUG]");
    reported.says("data.spare").says("--revert-manual").never_says("mesh").never_says("restartedAt");
    assert_at_rest(&world, "app");
    edit(&world, "app/web.yaml", "web:1", "web:2");
    deploy(&world);
    assert_eq!(container(&api.get("Deployment", "web"))["env"][1], variable);

    let reverted = world.kswell(&format!("{DEPLOY} --revert-manual")).succeeds();
    reverted.says("reverts what kubectl-set added").says("DEBUG").never_says("spare-password");
    let web = api.get("Deployment", "web");
    assert_eq!(container(&web)["env"], json!([{"name": "MODE", "value": "calm"}]));
    assert_eq!(web["metadata"]["labels"]["mesh"], "on");
    assert_eq!(web["spec"]["template"]["metadata"]["annotations"], restart["metadata"]["annotations"]);
    assert_eq!(api.get("Secret", "login")["data"].get("spare"), None);
    world.kswell(DIFF).succeeds().never_says("by hand");
    assert_at_rest(&world, "--revert-manual app");
}

#[test]
fn a_field_that_kubectl_also_set_goes_when_it_leaves_the_files() {
    let world = deployed();
    world.api().as_manager("kubectl").apply(world.read("app/settings.yaml"));
    world.kswell(DIFF).succeeds().never_says("by hand");
    edit(&world, "app/settings.yaml", ", size: big", "");
    deploy(&world).says("- size: big");
    assert_eq!(world.api().get("ConfigMap", "settings")["data"], json!({"colour": "blue"}));
    assert_at_rest(&world, "app");
}

#[test]
fn replicas_are_left_to_an_autoscaler_and_never_fall_to_one() {
    let world = World::shared();
    let api = world.api();
    let replicas = || api.get("Deployment", "web")["spec"]["replicas"].clone();
    let autoscaler = "\
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: scaler}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9}
";
    world.write("app/web.yaml", WEB).write("app/scaler.yaml", autoscaler);
    deploy(&world);
    assert_eq!(replicas(), 2);
    let scale = api.path("Deployment", "web") + "/scale";
    api.as_manager("kube-controller-manager").call("PATCH", &scale, &json!({"spec": {"replicas": 4}}));
    assert_at_rest(&world, "app");
    edit(&world, "app/web.yaml", "web:1", "web:2");
    deploy(&world).says("replicas are left to HorizontalPodAutoscaler scaler (4 now)").never_says("drift");
    assert_eq!(replicas(), 4);

    // The autoscaler agrees with the manifest when the plan is made, and acts just before the write.
    let (proxy, scaler) = (Proxy::new(&world), api.as_manager("kube-controller-manager"));
    scaler.call("PATCH", &scale, &json!({"spec": {"replicas": 2}}));
    let scale_up = Fault::before(move || drop(scaler.call("PATCH", &scale, &json!({"spec": {"replicas": 4}}))));
    proxy.inject_once(|request| request.is_write() && request.path.ends_with("/deployments/web"), scale_up);
    edit(&world, "app/web.yaml", "web:2", "web:2.1");
    proxy.kswell(DEPLOY).succeeds();
    assert_eq!(replicas(), 4);

    // It has its last word just before it is pruned.
    let (scaler, scale) = (api.as_manager("kube-controller-manager"), api.path("Deployment", "web") + "/scale");
    let scale_up = Fault::before(move || drop(scaler.call("PATCH", &scale, &json!({"spec": {"replicas": 4}}))));
    proxy.inject_once(|request| request.is_write() && request.path.ends_with("/scaler"), scale_up);
    world.remove("app/scaler.yaml");
    proxy.kswell(DEPLOY).succeeds().says_in_order(&["- replicas: 4", "+ replicas: 2"]).never_says("drift");
    assert_eq!(replicas(), 2);
    assert_at_rest(&world, "app");

    api.apply(autoscaler);
    edit(&world, "app/web.yaml", "replicas: 2", "replicas: 3");
    deploy(&world).says("replicas are left to HorizontalPodAutoscaler scaler (2 now)");
    assert_eq!(replicas(), 2);

    // One that leaves the app but stays in the cluster goes on scaling.
    api.delete("HorizontalPodAutoscaler", "scaler");
    world.write(
        "app/scaler.yaml",
        autoscaler.replace("name: scaler", "name: scaler, annotations: {kswell.dev/keep: 'true'}"),
    );
    deploy(&world);
    deploy(world.remove("app/scaler.yaml")).says("1 released");
    assert_eq!(replicas(), 2);

    api.delete("HorizontalPodAutoscaler", "scaler");
    edit(&world, "app/web.yaml", "  replicas: 3\n", "");
    edit(&world, "app/web.yaml", "web:2.1", "web:3");
    deploy(&world).says("replicas are not declared, so they stay at 2");
    assert_eq!(replicas(), 2);
    assert_at_rest(&world, "app");
}

#[test]
fn ignored_fields_are_set_at_creation_and_then_left_alone() {
    let world = World::shared();
    let api = world.api();
    let ignore = "kswell.dev/ignore-fields: '/spec/replicas, /spec/template/spec/containers/*/image'";
    world.write("app/web.yaml", annotated(WEB, ignore));
    deploy(&world);
    assert_eq!(container(&api.get("Deployment", "web"))["image"], "web:1");
    api.as_manager("kubectl-set").patch("Deployment", "web", json!([{"op": "add", "path": IMAGE, "value": "web:9"}]));
    world.kswell(DIFF).succeeds().never_says("by hand");
    assert_at_rest(&world, "--revert-manual app");

    edit(&world, "app/web.yaml", "replicas: 2", "replicas: 5");
    edit(&world, "app/web.yaml", "calm", "busy");
    deploy(&world).says("/spec/replicas is left to others").never_says("drift");
    let web = api.get("Deployment", "web");
    assert_eq!((&web["spec"]["replicas"], &container(&web)["image"]), (&json!(2), &json!("web:9")));
    assert_eq!(container(&web)["env"][0]["value"], "busy");
    assert_at_rest(&world, "app");
}

#[test]
fn a_replaced_workload_gets_its_replicas_back_from_a_pruned_autoscaler_without_being_replaced_again() {
    let world = World::shared();
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let scaler = object("autoscaling/v2", "HorizontalPodAutoscaler", "scaler")
        .with("spec", json!({"scaleTargetRef": target, "maxReplicas": 9}));
    let web = deployment("web").with("spec/replicas", 2).annotated("kswell.dev/replace", "always");
    deploy(world.write("app/all.yaml", yaml([web.clone(), scaler])));

    let (proxy, api) = (Proxy::new(&world), world.api().as_manager("kube-controller-manager"));
    let (seen, replacement) = std::sync::mpsc::channel();
    let scale_up = move || {
        seen.send(api.uid("Deployment", "web")).unwrap();
        api.call("PATCH", &(api.path("Deployment", "web") + "/scale"), &json!({"spec": {"replicas": 4}}));
    };
    proxy.inject_once(|request| request.is_write() && request.path.ends_with("/scaler"), Fault::before(scale_up));
    world.write("app/all.yaml", yaml([web.pod("containers/0/image", "web:2")]));
    proxy.kswell(DEPLOY).succeeds().says("1 replaced");
    assert_eq!(world.api().get("Deployment", "web")["spec"]["replicas"], 2);
    assert_eq!(world.api().uid("Deployment", "web"), replacement.recv().unwrap());
    assert_at_rest(&world, "app");
}
