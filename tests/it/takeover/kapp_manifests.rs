//! kapp's annotations, `Config` and flags, and Argo CD's sync waves, each by its effect on a cluster.

use super::*;

const NEVER_READY: &str = "sandbox.kswell.dev/fail: never-ready";

/// The names of the objects that were written with this method, in order.
fn written(proxy: &Proxy, method: &str) -> Vec<String> {
    let requests = proxy.requests().into_iter().filter(|request| request.is_write() && request.method == method);
    let names = requests.filter_map(|request| request.path.rsplit('/').next().map(String::from));
    names.filter(|name| !name.starts_with("kswell")).collect()
}

pub fn widget_definition() -> &'static str {
    "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.$NS.example.com}
spec:
  group: $NS.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
"
}

#[test]
fn change_rules_order_writes_and_deletions() {
    let world = World::shared();
    let proxy = Proxy::new(&world);
    let rule = |suffix: &str, text: &str| format!("kapp.k14s.io/change-rule{suffix}: '{text}'");
    let manifests = [
        config_map("a-last", &[rule("", "upsert after upserting ConfigMap/b-third"), rule(".down", "delete after deleting ConfigMap/b-third")].join(", ")),
        config_map("b-third", &format!("kapp.k14s.io/change-group: '{{kind}}/{{name}}', {}", rule(".x", "upsert after upserting change-groups.kapp.k14s.io/rbac"))),
        "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: c-second}\n".into(),
        config_map("d-first", &[rule("", "upsert before upserting roles"), rule(".none", "upsert after upserting empty")].join(", ")),
        "---\napiVersion: kapp.k14s.io/v1alpha1\nkind: Config\nchangeGroupBindings:\n\
         - {name: roles, resourceMatchers: [{apiGroupKindMatcher: {apiGroup: rbac.authorization.k8s.io, kind: Role}}]}\n"
            .into(),
    ];
    world.write("shop/all.yaml", manifests.concat());
    proxy.kswell("deploy -y shop").succeeds().never_says("warning");
    assert_eq!(written(&proxy, "PATCH"), ["d-first", "c-second", "b-third", "a-last"]);

    proxy.kswell("delete -y -a shop").succeeds();
    let deleted = written(&proxy, "DELETE");
    let ordered: Vec<_> = deleted.iter().filter(|name| ["a-last", "b-third"].contains(&name.as_str())).collect();
    assert_eq!(ordered, ["b-third", "a-last"]);
}

#[test]
fn a_later_change_or_sync_wave_starts_only_when_the_earlier_is_ready() {
    let world = World::shared();
    let api = world.api();
    let cases = [
        ("kapp", "kapp.k14s.io/change-group: db", "kapp.k14s.io/change-rule: upsert after upserting db"),
        ("argo", "argocd.argoproj.io/sync-wave: '-1'", ""),
    ];
    for (name, earlier, later) in cases {
        world.write(&format!("{name}/all.yaml"), config_map(name, later) + &deployment(name, earlier, NEVER_READY));
        let mut run = world.command(&format!("deploy -y {name}")).spawn();
        let pods = || api.select("Pod", &format!("app={name}"));
        wait_until("a running pod", || pods().iter().any(|pod| pod["status"]["phase"] == "Running"));
        assert!(!api.exists("ConfigMap", name));
        let recover = json!({"metadata": {"annotations": {"sandbox.kswell.dev/fail": null}}});
        api.patch("Pod", pods()[0]["metadata"]["name"].as_str().unwrap(), recover);
        run.wait().succeeds();
        assert!(api.exists("ConfigMap", name));
    }
}

#[test]
fn update_and_delete_strategies_and_nonce() {
    let world = World::shared();
    let api = world.api();
    let strategy = |name: &str| format!("kapp.k14s.io/update-strategy: {name}");
    let manifests = |value: &str| {
        let data = format!("data: {{key: {value}}}\n");
        [
            config_map("always", &strategy("always-replace")) + &data,
            config_map("same", &strategy("always-replace")),
            config_map("frozen", &strategy("fallback-on-replace")) + &data + "immutable: true\n",
            config_map("mutable", &strategy("fallback-on-replace")) + &data,
            config_map("skip", &strategy("skip")) + &data,
            config_map("orphan", "kapp.k14s.io/delete-strategy: orphan"),
            config_map("nonce", "kapp.k14s.io/nonce: ''"),
            config_map("rerun", &format!("kapp.k14s.io/nonce: '', {}", strategy("always-replace"))),
        ]
        .concat()
    };
    let names = ["always", "same", "frozen", "mutable", "skip", "nonce", "rerun"];
    world.write("shop/all.yaml", manifests("one")).kswell("deploy -y shop").succeeds();
    let before = names.map(|name| api.get("ConfigMap", name));
    world.write("shop/all.yaml", manifests("two")).kswell("deploy -y shop").succeeds();
    let fates = names.iter().zip(&before).map(|(name, before)| {
        let after = api.get("ConfigMap", name);
        let differs = |key| after["metadata"][key] != before["metadata"][key];
        if differs("uid") {
            "replaced"
        } else if differs("resourceVersion") {
            "updated"
        } else {
            "same"
        }
    });
    assert_eq!(fates.collect::<Vec<_>>(), ["replaced", "same", "replaced", "updated", "same", "updated", "replaced"]);

    world.kswell("delete -y -a shop").succeeds();
    assert!(api.exists("ConfigMap", "orphan") && !api.exists("ConfigMap", "skip"));
}

#[test]
fn exists_noop_and_disable_wait() {
    let world = World::shared();
    let (api, proxy) = (world.api(), Proxy::new(&world));
    let manifests = [
        config_map("awaited", "kapp.k14s.io/exists: '', kapp.k14s.io/change-group: first") + "data: {from: manifest}\n",
        config_map("after", "kapp.k14s.io/change-rule: upsert after upserting first"),
        config_map("noop", "kapp.k14s.io/noop: ''"),
        deployment("unwatched", "kapp.k14s.io/disable-wait: ''", NEVER_READY),
    ];
    world.write("shop/all.yaml", manifests.concat());
    let mut run = proxy.command("deploy -y shop").spawn();
    api.wait_until("Deployment", "unwatched", |_| true);
    assert!(!api.exists("ConfigMap", "after"));
    api.apply(config_map("awaited", ""));
    run.wait().succeeds();
    assert_eq!(written(&proxy, "PATCH"), ["unwatched", "after"]);

    world.kswell("delete -y -a shop").succeeds();
    assert_eq!(api.get("ConfigMap", "awaited").get("data"), None);
}

#[test]
fn wait_rules_and_rebase_rules() {
    let world = World::shared();
    let api = world.api();
    let manifests = |size: u8, colour: &str| {
        format!(
            "{}---
apiVersion: $NS.example.com/v1
kind: Widget
metadata: {{name: first}}
spec: {{size: {size}, colour: {colour}}}
---
apiVersion: kapp.k14s.io/v1alpha1
kind: Config
waitRules:
  - conditionMatchers:
      - {{type: Broken, status: 'True', failure: true}}
      - {{type: Polished, status: 'True', success: true}}
    resourceMatchers: &widgets [{{apiVersionKindMatcher: {{apiVersion: $NS.example.com/v1, kind: Widget}}}}]
rebaseRules:
  - {{path: [spec, size], type: copy, sources: [existing, new], resourceMatchers: *widgets}}
",
            widget_definition()
        )
    };
    let set = |condition: &str| {
        api.patch_status("Widget", "first", json!({"conditions": [{"type": condition, "status": "True"}]}));
    };
    world.write("shop/all.yaml", manifests(1, "red"));
    let mut run = world.command("deploy -y shop").spawn();
    api.wait_until("Widget", "first", |_| true);
    set("Broken");
    run.wait().fails_with(1).says("Broken");

    set("Ready");
    api.patch("Widget", "first", json!({"spec": {"size": 9}}));
    world.write("shop/all.yaml", manifests(2, "blue"));
    let mut run = world.command("deploy -y shop").spawn();
    run.wait_for("Polished");
    assert_eq!(api.get("Widget", "first")["spec"], json!({"size": 9, "colour": "blue"}));
    set("Polished");
    run.wait().succeeds();
}

#[test]
fn additional_labels_go_where_kapp_puts_them() {
    let world = World::shared();
    let config = "---\n{apiVersion: kapp.k14s.io/v1alpha1, kind: Config, additionalLabels: {team: a}}";
    world.write("shop/all.yaml", format!("{SHOP}{config}")).kswell("deploy -y shop").succeeds();
    let db = world.api().get("StatefulSet", "db");
    let settings = world.api().get("ConfigMap", "settings");
    for labelled in [&settings, &db, &db["spec"]["template"], &db["spec"]["volumeClaimTemplates"][0]] {
        assert_eq!(labelled["metadata"]["labels"]["team"], "a", "{labelled}");
    }
    assert_eq!(db["spec"]["selector"], json!({"matchLabels": {"app": "db"}}));
    world.kswell("diff --exit-code --recheck shop").succeeds();
}

#[test]
fn what_is_not_honoured_is_named() {
    let world = World::shared();
    let config = "---\napiVersion: kapp.k14s.io/v1alpha1\nkind: Config\ndiffMaskRules: []\n\
        rebaseRules: [{path: [data], type: remove, resourceMatchers: [{allMatcher: {}}]}]\n\
        waitRules: [{ytt: {}, resourceMatchers: [{allMatcher: {}}]}]\n";
    world.write("shop/all.yaml", config_map("a", "kapp.k14s.io/renew-duration: 1h") + config);
    let outcome = world.kswell("deploy -y shop").succeeds();
    ["kapp.k14s.io/renew-duration", "diffMaskRules", "rebaseRules[0]", "waitRules[0]"]
        .iter()
        .fold(outcome, |outcome, name| outcome.says(&format!("{name} is not honoured")));
}

#[test]
fn kapps_spellings_of_flags_work() {
    let (world, other) = (World::shared(), World::shared());
    let api = world.api();
    world.write("a.yaml", config_map("a", "") + "data: {colour: blue}\n").write("b.yaml", config_map("b", ""));
    let diff = "deploy -a shop -f a.yaml -c --diff-run --diff-exit-status";

    world.kswell("deploy -a shop -f a.yaml -c --diff-run").succeeds().says("colour: blue");
    world.kswell(diff).fails_with(3);
    world.kswell("deploy -a shop -f a.yaml --tty --yes=true --diff-run=true --diff-exit-status=true").fails_with(3);
    let redirected = |args| world.command(args).env("KAPP_NAMESPACE", "elsewhere").run();
    redirected("deploy -y -a shop -f a.yaml").fails_with(1).says("KAPP_NAMESPACE is set");
    redirected("diff -a shop -n $NS -f a.yaml").succeeds();
    assert!(!api.exists("ConfigMap", "a"));
    world.command("-y deploy -a shop -f-").stdin(&world.read("a.yaml")).run().succeeds();
    world.kswell(diff).fails_with(2);

    world.kswell("deploy -y -a shop -p -f b.yaml").succeeds();
    assert!(api.exists("ConfigMap", "a") && api.exists("ConfigMap", "b"));
    world.kswell("inspect -a shop -y").succeeds().says("$NS/a").says("$NS/b");

    let kubeconfig = world.kubeconfig_with(|config| {
        config["contexts"][0]["name"] = "chosen".into();
        config["current-context"] = "missing".into();
    });
    let elsewhere = format!("deploy -y -a moved -f a.yaml --kubeconfig-context chosen --into-ns {}", other.namespace);
    world.command(&elsewhere).kubeconfig(kubeconfig).run().succeeds();
    assert!(other.api().exists("ConfigMap", "a") && api.exists("ConfigMap", "kswell.moved"));

    world.write("web.yaml", deployment("web", "", NEVER_READY));
    world.kswell("deploy -y -a slow -f web.yaml --wait-timeout 2s").fails_with(1).says("after 2s");
    world.kswell("-y delete -a shop").succeeds();
    assert!(!api.exists("ConfigMap", "b"));
    world.kswell("deploy --help").succeeds().never_says("--diff-run").never_says("--into-ns");
}
