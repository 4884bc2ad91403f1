//! Failing early and saying why, during a run and later through `status` and `logs`.

use regex::Regex;
use serde_json::json;

use crate::samples::*;
use crate::support::{Outcome, Proxy, Signal, World};

/// A deploy that must end by itself, since the harness gives up long before its time limit.
#[track_caller]
fn fails_early(world: &World, samples: impl IntoIterator<Item = Sample>) -> Outcome {
    let outcome = world.write("app/all.yaml", yaml(samples)).kswell("deploy -y app --timeout 1h");
    outcome.fails_with(1).says("--> app/all.yaml:1")
}

#[test]
fn a_crash_loop_is_traced_to_its_container_and_log_by_deploy_and_by_status() {
    let world = World::shared();
    let web = deployment("web").simulating("fail", "crash-loop").simulating("log", "panic: DATABASE_URL is not set");
    fails_early(&world, [web, config_map("settings")]).says_in_order(&[
        "error: Deployment $NS/web will not become ready",
        "container main: CrashLoopBackOff, exit 1",
        "event BackOff",
        "| panic: DATABASE_URL is not set",
    ]);
    let status = world.kswell("status -a app").snapshot();
    let status = Regex::new(r"web-\w+-\w+").unwrap().replace_all(&status, "web-[pod]");
    insta::assert_snapshot!(
        "status_of_a_crash_loop",
        Regex::new(r"\d+ restarts").unwrap().replace_all(&status, "[n] restarts")
    );

    // The old revision still crashes while the new one starts, and that one restarts once.
    let fixed = deployment("web").simulating("fail", "crash-once").simulating("delay", "3s");
    world.write("app/all.yaml", yaml([fixed, config_map("settings")])).kswell("deploy -y app").succeeds();
}

#[test]
fn a_crash_loop_is_excused_while_another_workload_is_starting() {
    let world = World::shared();
    world.write("app/all.yaml", yaml([deployment("web").simulating("fail", "crash-loop"), deployment("db").held()]));
    let mut run = world.command("deploy -y app").spawn();
    run.wait_for("excused while Deployment $NS/db is starting");
    release(&world, "web");
    run.wait_for("ready     Deployment $NS/web");
    release(&world, "db");
    run.wait().succeeds();
}

#[test]
fn a_failed_job_shows_its_log_and_runs_again_on_the_next_deploy() {
    let world = World::shared();
    let migrate = job("migrate").simulating("fail", "job").simulating("log", "no such table");
    fails_early(&world, [migrate.clone()])
        .says("error: Job $NS/migrate failed: BackoffLimitExceeded")
        .says("| no such table");
    let first = world.api().uid("Job", "migrate");
    fails_early(&world, [migrate]).says("it failed, so it runs again");
    assert_ne!(world.api().uid("Job", "migrate"), first);
}

#[test]
fn a_bad_image_ends_the_run() {
    fails_early(&World::shared(), [deployment("web").simulating("fail", "image-pull")])
        .says("container main: ImagePullBackOff")
        .says("registry.example/app:1");
}

#[test]
fn a_missing_config_map_key_ends_the_run() {
    let env = json!([{"name": "SIZE", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "size"}}}]);
    fails_early(&World::shared(), [deployment("web").pod("containers/0/env", env), config_map("settings")])
        .says("couldn't find key size");
}

#[test]
fn a_quota_refusal_ends_the_run() {
    let quota = object("v1", "ResourceQuota", "none").with("spec/hard/pods", "0");
    fails_early(&World::shared(), [deployment("web"), quota]).says("cannot create pods").says("exceeded quota: none");
}

#[test]
fn a_full_quota_is_waited_out_while_another_workload_may_free_it() {
    let world = World::shared();
    let quota = object("v1", "ResourceQuota", "one").with("spec/hard/pods", "1");
    world.write("app/all.yaml", yaml([quota, job("first").held(), job("second").held(), job("third").held()]));
    let mut run = world.command("deploy -y app").spawn();
    run.wait_for("may free some of it");
    let mut released = std::collections::HashSet::new();
    crate::support::wait_until("each Job to have had a pod", || {
        assert!(run.is_running(), "{}", run.output());
        for name in world.api().names("Pod").into_iter().filter(|name| released.insert(name.clone())) {
            world.api().patch("Pod", &name, json!({"metadata": {"annotations": {"sandbox.kswell.dev/fail": null}}}));
        }
        released.len() == 3
    });
    run.wait().succeeds();
}

#[test]
fn the_deploy_that_removes_the_cause_does_not_fail_on_the_old_symptom() {
    let world = World::shared();
    let deploy =
        |samples: Vec<Sample>| world.write("app/all.yaml", yaml(samples)).command("deploy -y app --timeout 1h");
    let quota = |pods| object("v1", "ResourceQuota", "room").with("spec/hard/pods", pods);
    fails_early(&world, [deployment("web"), quota("0")]);
    deploy(vec![deployment("web"), quota("9")]).run().succeeds();

    let needs_secret = json!([{"secretRef": {"name": "login"}}]);
    let web = deployment("web").pod("containers/0/envFrom", needs_secret).with("spec/progressDeadlineSeconds", 2);
    // With no old pod to stop afterwards, the short deadline cannot pass a second time.
    let web = web.with("spec/strategy/type", "Recreate");
    fails_early(&world, [web.clone()]).says("its progress deadline passed");
    deploy(vec![web, object("v1", "Secret", "login")]).run().succeeds();

    let private = deployment("web").simulating("fail", "image-pull");
    fails_early(&world, [private.clone()]);
    let mut run = deploy(vec![private, object("v1", "Secret", "registry")]).spawn();
    run.wait_for("excused until it is tried again, since Secret $NS/registry has changed");
    release(&world, "web");
    run.wait().succeeds();

    // A change that is no cure ends the run at the next crash.
    let crashing = deployment("web").simulating("fail", "crash-loop");
    fails_early(&world, [crashing.clone()]);
    fails_early(&world, [crashing, config_map("settings")]).says("CrashLoopBackOff");
}

#[test]
fn a_limit_is_raised_in_the_same_run_as_what_needs_it() {
    let world = World::shared();
    let proxy = Proxy::new(&world);
    for round in 1..=4 {
        let quota = object("v1", "ResourceQuota", "room").with("spec/hard/services", round.to_string());
        let largest = json!([{"type": "PersistentVolumeClaim", "max": {"storage": format!("{round}Gi")}}]);
        let limits = object("v1", "LimitRange", "sizes").with("spec/limits", largest);
        let sized = |size| claim(&format!("data-{size}")).with("spec/resources/requests/storage", format!("{size}Gi"));
        let governed = (1..=round).flat_map(|number| [service(&format!("web-{number}")), sized(number)]);
        world.write("app/all.yaml", yaml([quota, limits].into_iter().chain(governed)));
        proxy.clear();
        proxy.kswell("deploy -y app").succeeds();
        assert_written_in_order(&world, &proxy, &["resourcequotas/room", &format!("services/web-{round}")]);
        assert_written_in_order(
            &world,
            &proxy,
            &["limitranges/sizes", &format!("persistentvolumeclaims/data-{round}")],
        );
    }
}

#[test]
fn a_failure_names_the_unwanted_object_that_is_in_its_way() {
    let world = World::shared();
    let quota = object("v1", "ResourceQuota", "none").with("spec/hard", json!({"pods": "0", "services": "0"}));
    fails_early(&world, [deployment("web"), quota]).never_says("in the way");
    let hint = "ResourceQuota $NS/none may be in the way, and is pruned only last";
    fails_early(&world, [deployment("web")]).says(hint);
    fails_early(&world, [service("web"), deployment("web")]).says("Service $NS/web was refused").says(hint);
}

#[test]
fn an_exceeded_progress_deadline_ends_the_run() {
    let web = deployment("web").simulating("fail", "unschedulable").with("spec/progressDeadlineSeconds", 2);
    fails_early(&World::shared(), [web]).says("its progress deadline passed").says("Unschedulable");
}

#[test]
fn a_time_out_or_an_interruption_says_what_was_awaited() {
    let world = World::shared();
    world.write("app/all.yaml", yaml([deployment("web").held(), config_map("next").after("Deployment/web")]));
    let mut run = world.command("deploy -y app").spawn();
    run.wait_for("running, but not ready (blocks ConfigMap $NS/next)").signal(Signal::INT);
    run.wait().fails_with(130).says("was waiting for Deployment $NS/web: 0 of 1 replica available");
    times_out(&world, "deploy -y app", "running, but not ready").says_in_order(&[
        "error: timed out after",
        "waiting for Deployment $NS/web: 0 of 1 replica available",
        "running, but not ready",
        "it blocks ConfigMap $NS/next",
    ]);
}

#[test]
fn a_stuck_deletion_names_its_finalizers() {
    let world = World::shared();
    let stuck = config_map("stuck").with("metadata/finalizers", json!(["example.com/a", "example.com/b"]));
    world.write("app/all.yaml", yaml([stuck])).kswell("deploy -y app").succeeds();
    let held = "held by finalizers example.com/a, example.com/b";
    times_out(&world, "delete -y -a app", &format!("the deletion of ConfigMap $NS/stuck: {held}"));
    world.kswell("status -a app").says(held);
}

#[test]
fn logs_come_from_the_apps_pods_and_no_others() {
    let world = World::shared();
    let api = world.api();
    let talking = |sample: Sample, text| sample.simulating("log", text);
    // Its pods have no labels of their own, so only their owner tells whose they are.
    let nightly =
        talking(job("nightly"), "from the cron job").with("spec/template/metadata/labels", json!({})).0["spec"].clone();
    let cron = object("batch/v1", "CronJob", "nightly")
        .with("spec", json!({"schedule": "0 0 1 1 *", "suspend": true, "jobTemplate": {"spec": nightly}}));
    let web = talking(deployment("web"), "from the web");
    world.write("app/all.yaml", yaml([web.clone(), cron.clone()])).kswell("deploy -y app").succeeds();
    let owner = json!({"apiVersion": "batch/v1", "kind": "CronJob", "name": "nightly", "uid": api.uid("CronJob", "nightly"), "controller": true});
    api.apply(
        object("batch/v1", "Job", "nightly-1").with("spec", nightly).with("metadata/ownerReferences", json!([owner])),
    );
    api.apply(talking(job("stranger"), "from a stranger"));
    for name in ["nightly-1", "stranger"] {
        api.wait_until("Job", name, |job| job["status"]["succeeded"] == 1);
    }
    world
        .kswell("logs -a app")
        .succeeds()
        .says("/main from the web")
        .says("/main from the cron job")
        .never_says("stranger");

    let mut following = world.command("logs -a app --follow").spawn();
    following.wait_for("from the web").wait_for("from the cron job");
    world
        .write("app/all.yaml", yaml([talking(web, "from the next revision"), cron]))
        .kswell("deploy -y app")
        .succeeds();
    following.wait_for("from the next revision").signal(Signal::INT).wait().fails_with(130).never_says("stranger");
}

#[test]
fn only_an_object_that_will_really_go_is_named_as_in_the_way() {
    let world = World::own();
    let quota = object("v1", "ResourceQuota", "one").with("spec/hard/persistentvolumeclaims", "1");
    let open = |name, port: u32| service(name).with("spec/type", "NodePort").with("spec/ports/0/nodePort", port);
    let deploy = |samples: Vec<Sample>| world.write("app/all.yaml", yaml(samples)).kswell("deploy -y app");
    deploy(vec![quota.clone(), claim("data"), open("old", 30111), open("other", 30112)]).succeeds();
    deploy(vec![quota.clone(), claim("renamed")]).fails_with(1).says("exceeded quota").never_says("in the way");
    deploy(vec![quota, claim("data"), open("new", 30111)])
        .fails_with(1)
        .says("hint: Service $NS/old may be in the way");
    world.kswell("deploy -y app --disable delete").fails_with(1).never_says("in the way");
}

#[test]
fn a_quota_on_a_kind_that_the_run_defines_does_not_refuse_its_first_resources() {
    let world = World::shared();
    let quota = object("v1", "ResourceQuota", "few").with("spec/hard", json!({"count/widgets.$NS.example.com": "5"}));
    world.write("app/all.yaml", yaml([quota, crd("Widget", "Namespaced"), custom("Widget", "first")]));
    world.kswell("deploy -y app").succeeds().says("3 created");
}
