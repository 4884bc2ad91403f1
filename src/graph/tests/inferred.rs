use super::*;
use crate::model::{GroupRule, Operation};

#[test]
fn references_make_waves_and_removal_reverses_them() {
    let [role, binding] = rights("a/web", "", "pods");
    let web = deployment("a/web").mounting("tls");
    let items = [web, core("Secret", "a/tls"), core("ServiceAccount", "a/web"), binding, role, core("Namespace", "a")];
    let graph = apply(&items);
    assert_eq!([0, 1, 2, 3, 4, 5].map(|node| graph.wave(node)), [4, 2, 2, 3, 1, 1]);
    let reasons: Vec<_> = graph.predecessors(0).map(|(_, edge)| edge.reason.as_str()).collect();
    assert_eq!(reasons, ["mounts it", "runs as it", "gets rights from it", "is in it"]);
    assert!((1..6).all(|other| wait(&removal(&items), 0, other) == READY));
}

#[test]
fn nothing_waits_for_what_only_its_consumer_makes_ready() {
    let web = deployment("a/web").pods("volumes", json!([{"persistentVolumeClaim": {"claimName": "data"}}]));
    let balancer = service("a/web").with("/spec/type", "LoadBalancer".into());
    let account = core("ServiceAccount", "a/web").with("/secrets", json!([{"name": "token"}]));
    let token = core("Secret", "a/token")
        .with("/type", "kubernetes.io/service-account-token".into())
        .with("/metadata/annotations", json!({"kubernetes.io/service-account.name": "web"}));
    let graph = apply(&[web, core("PersistentVolumeClaim", "a/data"), balancer, account, token]);
    assert_eq!([wait(&graph, 1, 0), wait(&graph, 2, 0), wait(&graph, 3, 4)], [APPLIED; 3]);
}

#[test]
fn classes_quotas_and_targets_come_first() {
    let claim = core("PersistentVolumeClaim", "a/data").with("/spec/storageClassName", "fast".into());
    let ingress = item("networking.k8s.io/v1", "Ingress", "a/in", json!({"spec": {"ingressClassName": "edge"}}));
    let target = json!({"spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}});
    let web = deployment("a/web").pods("priorityClassName", "high".into()).pods("runtimeClassName", "vm".into());
    for pair in [
        [item("storage.k8s.io/v1", "StorageClass", "fast", json!({})), claim],
        [item("networking.k8s.io/v1", "IngressClass", "edge", json!({})), ingress],
        [item("scheduling.k8s.io/v1", "PriorityClass", "high", json!({})), web.clone()],
        [item("node.k8s.io/v1", "RuntimeClass", "vm", json!({})), web.clone()],
        [core("LimitRange", "a/limits"), core("PersistentVolumeClaim", "a/data")],
        [core("LimitRange", "a/limits"), web.clone()],
        [web, item("autoscaling/v2", "HorizontalPodAutoscaler", "a/web", target)],
    ] {
        assert_eq!(wait(&apply(&pair), 0, 1), APPLIED, "{}", pair[0].id);
    }
}

#[test]
fn a_quota_is_in_force_before_what_it_counts() {
    let quota = core("ResourceQuota", "a/quota").with("/spec/hard", json!({"count/secrets": "1"}));
    let others = [deployment("a/web"), core("Secret", "a/key"), core("ConfigMap", "a/free"), core("Secret", "b/key")];
    let graph = apply(&[&[quota][..], &others].concat());
    assert_eq!([1, 2, 3, 4].map(|other| wait(&graph, 0, other)), [READY, READY, None, None]);
}

#[test]
fn a_quota_on_an_awaited_kind_holds_up_no_possible_provider() {
    let quota = core("ResourceQuota", "a/quota").with("/spec/hard", json!({"count/widgets.example.com": "1"}));
    let graph =
        apply(&[item("example.com/v1", "Widget", "a/one", json!({})).awaiting(), quota, deployment("a/operator")]);
    assert_eq!([wait(&graph, 0, 1), wait(&graph, 1, 2)], [None, READY]);
}

#[test]
fn configs_used_include_optional_ones_but_no_pull_secret() {
    let web = deployment("a/web")
        .pods("imagePullSecrets", json!([{"name": "pull"}]))
        .pods("volumes", json!([{"projected": {"sources": [{"configMap": {"name": "x", "optional": true}}]}}]))
        .pods("initContainers", json!([{"envFrom": [{"secretRef": {"name": "y"}}, {"configMapRef": {"name": "x"}}]}]));
    let used: Vec<_> = configs_used(&web.id, &web.manifest.body).iter().map(ToString::to_string).collect();
    assert_eq!(used, ["ConfigMap a/x", "Secret a/y"]);
}

#[test]
fn a_preference_gives_way_and_a_true_cycle_shows_its_shortest_loop() {
    let secret = core("Secret", "a/tls").after("Deployment", "web");
    let optional = deployment("a/web").pods("volumes", json!([{"secret": {"secretName": "tls", "optional": true}}]));
    assert_eq!(wait(&apply(&[optional, secret.clone()]), 1, 0), None);

    let detour = core("ConfigMap", "a/detour").after("Secret", "tls");
    let items = [detour, deployment("a/web").mounting("tls").after("ConfigMap", "detour"), secret];
    let problem = for_apply(&subjects(&items), &Options::default()).unwrap_err();
    let expected = [
        "Deployment a/web at web.yaml:1 comes after Secret a/tls (mounts it)",
        "Secret a/tls at tls.yaml:1 comes after Deployment a/web (depends on it)",
    ];
    assert_eq!(problem.details, expected);
    assert_eq!(wait(&removal(&items), 1, 2), READY);
}

#[test]
fn a_target_outside_the_input_is_one_node_that_makes_no_wave() {
    let items = [deployment("a/one").after("Secret", "x"), deployment("a/two").after("Secret", "x")];
    let graph = apply(&items);
    let external = Reference { group: None, kind: "Secret".into(), namespace: Some("a".into()), name: "x".into() };
    assert_eq!(graph.nodes()[2..], [Node::External(external)]);
    assert_eq!((wait(&graph, 2, 1), graph.wave(2), graph.wave(1)), (READY, 0, 1));
    assert_eq!(removal(&items).nodes().len(), 2);
}

#[test]
fn change_rules_order_one_operation_within_one_app() {
    let ruled = |operation, before, group_operation| {
        let mut items = [core("Secret", "a/x"), core("Secret", "a/y"), core("Secret", "a/z").app(1)];
        items.iter_mut().for_each(|item| item.manifest.settings.groups.push("db".into()));
        let rule = |group: &str| GroupRule { operation, before, group_operation, group: group.into() };
        items[0].manifest.settings.group_rules = vec![rule("db"), rule("empty")];
        let ends = |graph: &Graph| (wait(graph, 0, 1), wait(graph, 1, 0), wait(graph, 2, 0).or(wait(graph, 0, 2)));
        (ends(&apply(&items)), ends(&removal(&items)), apply(&items).notes().len())
    };
    let (first, second, free) = ((READY, None, None), (None, READY, None), (None, None, None));
    assert_eq!(ruled(Operation::Apply, true, Operation::Apply), (first, free, 0));
    assert_eq!(ruled(Operation::Apply, false, Operation::Apply), (second, free, 0));
    assert_eq!(ruled(Operation::Delete, true, Operation::Delete), (free, first, 0));
    assert_eq!(ruled(Operation::Delete, false, Operation::Delete), (free, second, 0));
    assert_eq!(ruled(Operation::Apply, false, Operation::Delete), (free, free, 2));
}

#[test]
fn a_shared_namespace_serves_its_own_app_and_outlives_all() {
    let items = [core("Namespace", "a"), core("Namespace", "a").app(1), core("Secret", "a/x").app(1)];
    assert_eq!([0, 1].map(|copy| wait(&apply(&items), copy, 2)), [None, READY]);
    assert_eq!([0, 1].map(|copy| wait(&removal(&items), 2, copy)), [READY, READY]);
}
