//! The sandbox's life: starting, staying private, surviving faults and leaving nothing behind.

mod harness;
mod install;
mod node;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::process::{Pid, kill_process, test_kill_process};
use serde_json::{Value, json};
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

use crate::support::{Signal, Verdict, Webhook, World, crypto, wait_until};

fn pids(dir: &Path) -> [Pid; 4] {
    ["supervisor", "etcd", "kube-apiserver", "kube-controller-manager"].map(|name| {
        Pid::from_raw(fs::read_to_string(dir.join(format!("{name}.pid"))).unwrap().trim().parse().unwrap()).unwrap()
    })
}

/// A zombie counts as gone: not every container's first process reaps orphans.
fn is_gone(pid: Pid) -> bool {
    let stat = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_pid()));
    test_kill_process(pid).is_err() || stat.is_ok_and(|stat| stat.contains(") Z "))
}

#[track_caller]
fn wait_until_gone(pids: [Pid; 4]) {
    wait_until("the sandbox's processes to go", || pids.into_iter().all(is_gone));
}

#[test]
fn up_is_idempotent_and_down_leaves_nothing() {
    let world = World::for_sandboxes();
    let dir = world.sandbox_dir("dev");
    world.write("user/.kube/config", "the user's own");
    let up = || world.command("sandbox up --name dev").kubeconfig(world.path("user/.kube/config"));
    let (mut first, mut second) = (up().spawn(), up().spawn());
    let outcomes = [first.wait().succeeds(), second.wait().succeeds()];
    assert_eq!(outcomes.iter().filter(|outcome| outcome.stderr.contains("starting Kubernetes")).count(), 1);
    let started = pids(&dir);
    up().run().succeeds();
    assert_eq!(pids(&dir), started);

    let kubeconfig = world.kswell("sandbox kubeconfig --name dev").succeeds().stdout;
    let config: Value = serde_json::from_slice(&fs::read(kubeconfig.trim()).unwrap()).unwrap();
    assert_eq!(config["current-context"], "sandbox-dev");
    world
        .kswell("sandbox status --name dev")
        .succeeds()
        .says(config["clusters"][0]["cluster"]["server"].as_str().unwrap());
    world.kswell("sandbox up --name dev --webhooks").fails_with(1).says("webhooks off").says("sandbox down --name dev");
    world.kswell("sandbox up --name dev --kubernetes-version 1.2").fails_with(1).says("not 1.2");

    // The server's metrics name each admission plugin that has run.
    let api = world.sandbox_api("dev");
    let (_, metrics) = api.send("GET", "/metrics", &Value::Null);
    assert!(metrics.as_str().unwrap().contains("name=\"NamespaceLifecycle\""));
    assert!(!metrics.as_str().unwrap().contains("name=\"MutatingAdmissionWebhook\""));

    world.kswell("sandbox down --name dev").succeeds();
    wait_until_gone(started);
    assert!(!dir.exists());
    world.kswell("sandbox kubeconfig --name dev").fails_with(1);
    world.kswell("sandbox down --name dev").succeeds();
    assert_eq!(world.read("user/.kube/config"), "the user's own");
}

#[test]
fn a_killed_supervisor_is_cleaned_up_after() {
    let world = World::for_sandboxes();
    let crash = || {
        let processes = pids(&world.sandbox_dir("default"));
        kill_process(processes[0], Signal::KILL).unwrap();
        wait_until("status to notice", || world.kswell("sandbox kubeconfig").code == Some(1));
        assert!(!is_gone(processes[1]));
        processes
    };
    world.kswell("sandbox up").succeeds();
    let first = crash();
    world.kswell("sandbox up").succeeds().says("did not stop cleanly");
    wait_until_gone(first);
    let second = crash();
    world.kswell("sandbox down").succeeds();
    wait_until_gone(second);
}

#[test]
fn a_pid_left_from_before_a_reboot_is_not_signalled() {
    let world = World::offline();
    let (mut bystander, dir) = (world.program("sleep", "600").spawn(), world.sandbox_dir("default"));
    fs::create_dir_all(&dir).unwrap();
    for file in ["supervisor.pid", "etcd.pid", "processes.lock"] {
        fs::write(dir.join(file), bystander.pid().as_raw_pid().to_string()).unwrap();
    }
    world.kswell("sandbox down").succeeds();
    assert!(bystander.is_running() && !dir.exists());
}

#[test]
fn it_holds_no_pipe_of_its_caller_and_stops_with_its_owner() {
    let world = World::for_sandboxes();
    let mut owner = world.program("sleep", "600").spawn();
    // `run` returns only when every copy of the shell's stdout is closed.
    let up = format!(r#"-c '"$0" sandbox up --owner-pid {} 7>&1'"#, owner.pid().as_raw_pid());
    world.program("sh", &up).arg(env!("CARGO_BIN_EXE_kswell")).run().succeeds();
    let processes = pids(&world.sandbox_dir("default"));
    owner.kill();
    wait_until_gone(processes);
    assert!(!world.sandbox_dir("default").exists());
}

#[test]
fn the_api_server_comes_back_with_its_data_and_the_node_carries_on() {
    let world = World::own();
    let api = world.api();
    api.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: before}}");
    world.plane().restart_api_server();
    assert!(api.exists("ConfigMap", "before"));
    api.apply("{apiVersion: v1, kind: Pod, metadata: {name: after}, spec: {containers: [{name: main, image: web}]}}");
    api.wait_until("Pod", "after", |pod| pod["status"]["phase"] == "Running");
}

#[test]
fn its_files_are_private() {
    fn check(path: &Path) {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
        fs::read_dir(path).into_iter().flatten().for_each(|entry| check(&entry.unwrap().path()));
    }
    let dir = World::shared().plane().dir();
    assert!(dir.join("tokens.csv").exists());
    check(&dir);
}

/// The status of a GET by a client that trusts the `authority` and may show a `certificate`.
fn status_of(url: &str, dir: &Path, authority: &str, certificate: Option<&str>) -> Option<u16> {
    let read = |file: String| fs::read(dir.join(file)).unwrap();
    let certificates = |file| [Certificate::from_pem(&read(file)).unwrap()];
    let client = certificate.map(|name| {
        let key = PrivateKey::from_pem(&read(format!("{name}.key"))).unwrap();
        ClientCert::new_with_certs(&certificates(format!("{name}.crt")), key)
    });
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&certificates(format!("{authority}-ca.crt"))))
        .client_cert(client)
        .unversioned_rustls_crypto_provider(crypto());
    let config = ureq::Agent::config_builder().tls_config(tls.build()).proxy(None).http_status_as_error(false);
    ureq::Agent::from(config.build()).get(url).call().ok().map(|response| response.status().as_u16())
}

#[test]
fn nothing_answers_without_credentials() {
    let world = World::shared();
    let dir = world.plane().dir();
    assert_eq!(status_of(&format!("{}/version", world.plane().server()), &dir, "cluster", None), Some(401));

    let etcd = world.plane().pid("etcd").as_raw_pid();
    let flags = fs::read_to_string(format!("/proc/{etcd}/cmdline")).map_or_else(
        |_| world.program("ps", &format!("-ww -o args= -p {etcd}")).run().stdout,
        |line| line.replace('\0', " "),
    );
    for flag in ["--listen-client-urls=", "--listen-peer-urls="] {
        let url = flags.split_whitespace().find_map(|word| word.strip_prefix(flag)).unwrap().to_owned() + "/version";
        assert!(url.starts_with("https://127.0.0.1:"));
        assert_eq!(status_of(&url, &dir, "etcd", Some("etcd")), Some(200));
        assert_eq!(status_of(&url, &dir, "etcd", Some("cluster")), None);
        assert_eq!(status_of(&url, &dir, "etcd", None), None);
    }

    let port = &world.api().get("Node", "sandbox")["status"]["daemonEndpoints"]["kubeletEndpoint"]["Port"];
    let logs = format!("https://127.0.0.1:{port}/containerLogs/default/none/main");
    assert_eq!(status_of(&logs, &dir, "cluster", Some("cluster")), Some(404));
    assert_eq!(status_of(&logs, &dir, "cluster", None), None);
}

#[test]
fn the_api_server_dials_only_through_the_tunnel() {
    let world = World::shared();
    let api = world.api();
    let webhook = Webhook::new(&world, |_| Verdict::Allow);
    webhook.register(&["configmaps"]);
    // Our own port under a loopback address that is not localhost. The refusal's wording is the tunnel's.
    let url = format!("https://127.0.0.2:{}/", webhook.server.port);
    let redirect = json!([{"op": "replace", "path": "/webhooks/1/clientConfig/url", "value": url}]);
    api.patch("MutatingWebhookConfiguration", "webhook-$NS", redirect);
    wait_until("the tunnel's refusal", || {
        let (_, reply) = api.send("POST", &api.path("ConfigMap", ""), &json!({"metadata": {"name": "any"}}));
        reply["message"].as_str().unwrap().contains("the sandbox reaches only localhost")
    });
}

#[test]
fn a_name_cannot_leave_the_state_directory() {
    World::offline().kswell("sandbox down --name ../..").fails_with(1).says("cannot name a sandbox");
}
