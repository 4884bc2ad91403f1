use crate::manifest::tests::{annotated, assert_refused, load, one};
use crate::model::{ConditionMatcher, GroupRule, Handling, Operation, ReadyWhen, Reference, Replace, Settings};

fn settings(annotations: &str) -> Settings {
    one(&annotated("ConfigMap", "a", annotations)).settings
}

fn warnings(text: &str) -> Vec<String> {
    load(text).warnings.into_iter().map(|warning| warning.message).collect()
}

#[test]
fn kapp_switches_keep_their_meaning() {
    assert_eq!(settings("kapp.k14s.io/update-strategy: fallback-on-replace").replace, Some(Replace::IfImmutable));
    assert_eq!(settings("kapp.k14s.io/update-strategy: skip").handling, Handling::CreateOnly);
    assert_eq!(settings("kapp.k14s.io/exists: '', kapp.k14s.io/update-strategy: skip").handling, Handling::Exists);
    assert_eq!(settings("kapp.k14s.io/noop: ''").handling, Handling::Ignore);
    let all = settings(
        "kapp.k14s.io/versioned: '', kapp.k14s.io/nonce: '', kapp.k14s.io/disable-wait: '', \
         kapp.k14s.io/delete-strategy: orphan, kapp.k14s.io/wait-for-api-to-exist: ''",
    );
    assert!(all.versioned && all.restart_on_change && all.nonce && all.skip_wait && all.keep && all.wait_for_api);
    let both = settings("kapp.k14s.io/update-strategy: always-replace, kswell.dev/replace: never");
    assert_eq!(both.replace, Some(Replace::Never));
    assert_refused(&annotated("Pod", "a", "kapp.k14s.io/delete-strategy: orphaned"), &["`orphan`", "f.yaml:6"]);
}

#[test]
fn a_key_that_is_not_honoured_is_named_once() {
    let text = ["a", "b"].map(|name| annotated("Pod", name, "kapp.k14s.io/deploy-logs: ''")).concat();
    assert_eq!(warnings(&text), ["kapp.k14s.io/deploy-logs is not honoured"]);
}

#[test]
fn groups_are_filled_in_and_built_in_ones_joined_on_demand() {
    let rule = "kapp.k14s.io/change-group.x: '{kind}-{name}', \
                kapp.k14s.io/change-rule.1: delete before upserting change-groups.kapp.k14s.io/namespaces-shop";
    let text = annotated("Pod", "a", rule) + &annotated("Namespace", "shop", "") + &annotated("Namespace", "x", "");
    let manifests = load(&text).manifests;
    let group = "change-groups.kapp.k14s.io/namespaces-shop";
    assert_eq!(manifests.iter().map(|m| m.settings.groups.join(" ")).collect::<Vec<_>>(), ["Pod-a", group, ""]);
    let (operation, group_operation) = (Operation::Delete, Operation::Apply);
    assert_eq!(
        manifests[0].settings.group_rules,
        [GroupRule { operation, before: true, group_operation, group: group.into() }]
    );
    assert_refused(&annotated("Pod", "a", "kapp.k14s.io/change-rule: upsert after x"), &["not a change rule"]);
    assert_refused(&annotated("Pod", "a", "kapp.k14s.io/change-group: '{nmae}'"), &["{name}"]);
}

const KAPP_CONFIG: &str = "
apiVersion: kapp.k14s.io/v1alpha1
kind: Config
templateRules: []
rebaseRules:
  - paths: [[spec, items, {allIndexes: true}, size]]
    type: copy
    sources: [existing, new]
    resourceMatchers: &widgets
      - andMatcher: {matchers: [{allMatcher: {}}, {apiVersionKindMatcher: {apiVersion: v1, kind: Widget}}]}
  - {path: [spec, a], type: copy, sources: [new, existing], resourceMatchers: *widgets}
  - {path: [spec, b], type: remove, resourceMatchers: *widgets}
waitRules:
  - supportsObservedGeneration: true
    conditionMatchers: [{type: Up, status: 'True', success: true}]
    resourceMatchers: *widgets
";

#[test]
fn kapp_config_is_translated_or_warned_about() {
    let loaded = load(&format!("{KAPP_CONFIG}{}{}", annotated("Widget", "a", ""), annotated("Pod", "b", "")));
    let [widget, pod] = loaded.manifests.as_slice() else { panic!("{loaded:?}") };
    assert_eq!(widget.settings.ignore_fields, ["/spec/items/*/size".to_string().try_into().unwrap()]);
    let up = ConditionMatcher { name: "Up".into(), status: "True".into(), failure: false, observed_generation: false };
    assert_eq!(
        widget.settings.ready_when,
        Some(ReadyWhen::Matchers { conditions: vec![up], observed_generation: true })
    );
    assert!(pod.settings.is_default());
    let expected = [
        "Config: kapp's rebaseRules[2] is not honoured: it has the type \"remove\"",
        "Config: kapp's templateRules is not honoured",
    ];
    assert_eq!(warnings(KAPP_CONFIG), expected);
}

#[test]
fn kapp_config_is_read_from_a_labelled_config_map() {
    let holder = serde_json::json!({
        "apiVersion": "v1", "kind": "ConfigMap", "data": {"config.yml": KAPP_CONFIG},
        "metadata": {"name": "c", "labels": {"kapp.k14s.io/config": ""}},
    });
    let manifests = load(&format!("{holder}\n{}", annotated("Widget", "a", ""))).manifests;
    assert_eq!(manifests.iter().map(|m| m.settings.ignore_fields.len()).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn cli_utils_dependencies_are_read() {
    let found = settings("config.kubernetes.io/depends-on: /namespaces/db/Pod/x").depends_on;
    let (group, namespace) = (Some(String::new()), Some("db".into()));
    assert_eq!(found, [Reference { group, kind: "Pod".into(), namespace, name: "x".into() }]);
}

#[test]
fn sync_waves_rank_every_object() {
    let text = annotated("Pod", "a", "argocd.argoproj.io/sync-wave: '-2'") + &annotated("Pod", "b", "");
    assert_eq!(load(&text).manifests.iter().map(|m| m.stages[0].rank).collect::<Vec<_>>(), [-2, 0]);
    assert!(one(&annotated("Pod", "b", "")).stages.is_empty());
    assert_refused(&text.replace("-2", "x"), &["not a whole number", "f.yaml:6"]);
}

#[test]
fn argo_hooks_for_failure_or_deletion_are_left_out() {
    let text = annotated("Pod", "a", "argocd.argoproj.io/hook: SyncFail")
        + &annotated("Pod", "b", "argocd.argoproj.io/hook: 'PostDelete, PreSync'");
    assert_eq!(one(&text).id().name, "b");
    assert_eq!(warnings(&text), ["Pod a: left out, since it is an Argo CD hook for \"SyncFail\" only"]);
}

#[test]
fn helm_hooks_surround_the_rest() {
    let text = [
        ("post", "helm.sh/hook: post-upgrade, helm.sh/hook-weight: '-99'"),
        ("plain", ""),
        ("late", "helm.sh/hook: 'pre-install, pre-upgrade', helm.sh/hook-weight: '99'"),
        ("early", "helm.sh/hook: 'pre-delete,pre-install'"),
        ("check", "helm.sh/hook: test"),
    ]
    .map(|(name, annotations)| annotated("Pod", name, annotations))
    .concat();
    let mut manifests = load(&text).manifests;
    manifests.sort_by_key(|manifest| manifest.stages[0].rank);
    assert_eq!(manifests.iter().map(|m| m.id().name).collect::<Vec<_>>(), ["early", "late", "plain", "post"]);
    assert_eq!(warnings(&text), ["Pod check: left out, since it is a Helm hook for \"test\" only"]);
}
