//! Kills a run at each of its writes in turn, and proves that the next run converges and orphans nothing.
//! `KSWELL_TEST_SEED` picks other inputs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

const KINDS: [&str; 3] = ["ConfigMap", "Secret", "ServiceAccount"];

struct Inputs {
    before: Vec<Value>,
    /// Creates, updates, replaces and prunes, from `before`.
    cut: Vec<Value>,
    /// Drops what `cut` creates, and wants back what it prunes.
    different: Vec<Value>,
}

fn inputs() -> Inputs {
    let seed = std::env::var("KSWELL_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = Random(seed);
    let [created, updated, pruned, other] = ["created", "updated", "pruned", "other"].map(|name| {
        let kind = KINDS[random.next() as usize % KINDS.len()];
        object("v1", kind, &format!("{}-{name}", &random.noise(16)[..4]), json!({}))
    });
    let mut input = |objects: &[&Value]| -> Vec<Value> {
        let edition = random.noise(16);
        let objects = objects.iter().copied().cloned().chain([frozen("replaced", &edition)]);
        objects.map(|object| annotated(object, "edition", &edition)).collect()
    };
    Inputs {
        before: input(&[&updated, &pruned]),
        cut: input(&[&updated, &created]),
        different: input(&[&pruned, &other]),
    }
}

/// Where a run is cut: at which write, and whether that write reaches the server.
fn cuts() -> impl Iterator<Item = (usize, bool)> {
    (0..).flat_map(|write| [(write, false), (write, true)])
}

/// False if the run ended without making that many writes.
fn kill_at(world: &World, proxy: &Proxy, args: &str, home: &str, (fatal, lands): (usize, bool)) -> bool {
    let (gate, stop) = Gate::new();
    let (mut stop, mut number, in_flight) = (Some(stop), 0, Arc::new(AtomicUsize::new(0)));
    let counter = in_flight.clone();
    proxy.inject(move |request| {
        let is_renewal = request.method == "PUT" && request.path.contains("/leases/");
        if !request.is_write() || is_renewal {
            return Fault::Pass;
        }
        number += 1;
        if number <= fatal {
            let counter = counter.clone();
            counter.fetch_add(1, Ordering::SeqCst);
            return Fault::after(move || _ = counter.fetch_sub(1, Ordering::SeqCst));
        }
        match stop.take() {
            Some(stop) if lands => Fault::after(stop),
            Some(stop) => {
                std::thread::spawn(stop);
                Fault::Hang
            }
            None => Fault::Hang,
        }
    });
    let mut run = proxy.command(args).spawn();
    let is_cut = wait_for("the cut", || gate.is_reached().then_some(true).or((!run.is_running()).then_some(false)));
    if !is_cut {
        run.wait().succeeds();
        return false;
    }
    crate::support::wait_until("earlier writes to land", || in_flight.load(Ordering::SeqCst) == 0);
    run.kill();
    // It would free itself, as another test shows.
    let (api, free) = (world.api().in_namespace(home), json!({"spec": {"holderIdentity": null}}));
    if api.exists("Lease", "kswell.app") {
        api.patch("Lease", "kswell.app", free);
    }
    true
}

/// The app's objects in the cluster are exactly `input`, and so is its record.
#[track_caller]
fn assert_converged(world: &World, home: &str, input: &[Value], cut: (usize, bool)) {
    let api = world.api().in_namespace(home);
    let edition =
        |object: &Value| (object["metadata"]["name"].to_string(), object["metadata"]["annotations"]["edition"].clone());
    let live: BTreeMap<_, _> =
        KINDS.iter().flat_map(|kind| api.select(kind, "kswell.dev/app")).map(|live| edition(&live)).collect();
    let declared = input.iter().filter(|object| object["kind"] != "Namespace");
    assert_eq!(live, declared.map(edition).collect(), "after a cut at {cut:?}");
    let record = api.get("ConfigMap", "kswell.app");
    let summary: Value = serde_json::from_str(record["data"]["summary"].as_str().unwrap()).unwrap();
    assert_eq!((&summary["objects"], &summary["outcome"]), (&json!(input.len()), &json!("succeeded")), "{cut:?}");
}

#[test]
fn an_upgrade_converges_wherever_it_is_killed() {
    let (world, inputs) = (World::shared(), inputs());
    let proxy = Proxy::new(&world);
    world.declare("before", &inputs.before).declare("cut", &inputs.cut).declare("different", &inputs.different);
    let deploy = |directory: &str| format!("deploy -y -a app {directory} --history-limit 2");
    for cut in cuts() {
        for (directory, input) in [("cut", &inputs.cut), ("different", &inputs.different)] {
            world.kswell(&deploy("before")).succeeds();
            assert_converged(&world, "$NS", &inputs.before, cut);
            if !kill_at(&world, &proxy, &deploy("cut"), "$NS", cut) {
                return assert!(cut.0 >= 10, "only {} writes were cut", cut.0);
            }
            world.kswell(&deploy(directory)).succeeds();
            assert_converged(&world, "$NS", input, cut);
        }
    }
}

#[test]
fn a_first_deploy_converges_on_other_input_wherever_it_is_killed() {
    let (world, inputs) = (World::shared(), inputs());
    let proxy = Proxy::new(&world);
    for (round, cut) in cuts().enumerate() {
        let home = format!("$NS-{round}");
        let [first, different] =
            [&inputs.cut, &inputs.different].map(|input| [input, &[namespace(&home)][..]].concat());
        let deploy = format!("deploy -y -a app -n {home} app");
        world.declare("app", &first);
        if !kill_at(&world, &proxy, &deploy, &home, cut) {
            return assert!(cut.0 >= 9, "only {} writes were cut", cut.0);
        }
        world.declare("app", &different).kswell(&deploy).succeeds();
        assert_converged(&world, &home, &different, cut);
        assert_eq!(world.api().get("Namespace", &home)["metadata"]["annotations"]["kswell.dev/created"], "true");
    }
}

#[test]
fn a_delete_leaves_nothing_wherever_it_was_killed_before() {
    let (world, inputs) = (World::shared(), inputs());
    let proxy = Proxy::new(&world);
    for cut in cuts() {
        world.install("app", &inputs.before[..1]);
        let was_cut = kill_at(&world, &proxy, "delete -y -a app", "$NS", cut);
        if was_cut {
            world.kswell("delete -y -a app").succeeds();
        }
        assert!(KINDS.iter().all(|kind| world.api().select(kind, "kswell.dev/app").is_empty()), "{cut:?}");
        assert_eq!(world.state_of("app"), [""; 0], "{cut:?}");
        if !was_cut {
            return assert!(cut.0 >= 6, "only {} writes were cut", cut.0);
        }
    }
}
