//! Where the sandbox's binaries come from. Downloads go to a mirror on loopback.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs;

use flate2::write::GzEncoder;
use serde_json::Value;

use crate::support::{Outcome, Plane, Server, World, respond};

const ARCH: &str = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };

type Files = BTreeMap<String, Vec<u8>>;

/// A release whose "binaries" are scripts that run the real ones.
fn release() -> Files {
    let settings: Value =
        serde_json::from_slice(&fs::read(Plane::shared().dir().join("settings.json")).unwrap()).unwrap();
    let script = |name: &str| format!("#!/bin/sh\nexec {} \"$@\"\n", settings["binaries"][name]).into_bytes();
    let sum = |bytes: &[u8]| -> String {
        ring::digest::digest(&ring::digest::SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
    };
    let mut files = Files::from([("/kubernetes/stable-1.34.txt".into(), b"v1.34.3\n".into())]);
    for (name, content) in
        [("kube-apiserver", script("api_server")), ("kube-controller-manager", script("controller_manager"))]
    {
        let path = format!("/kubernetes/v1.34.3/bin/linux/{ARCH}/{name}");
        files.insert(format!("{path}.sha256"), sum(&content).into());
        files.insert(path, content);
    }
    let name = format!("etcd-v3.5.21-linux-{ARCH}");
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (file, content) in [("etcdctl", b"another program".into()), ("etcd", script("etcd"))] {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, format!("{name}/{file}"), content.as_slice()).unwrap();
    }
    let archive = archive.into_inner().unwrap().finish().unwrap();
    let sums = format!("{}  etcd-v3.5.21-darwin-amd64.zip\n{}  {name}.tar.gz\n", sum(b""), sum(&archive));
    files.insert("/etcd/v3.5.21/SHA256SUMS".into(), sums.into());
    files.insert(format!("/etcd/v3.5.21/{name}.tar.gz"), archive);
    files
}

/// A world with a cache of its own.
fn bare(world: World) -> World {
    fs::remove_file(world.home().join("cache")).unwrap();
    world
}

/// `sandbox up` with nothing on PATH, and a mirror of `files`.
fn up(world: &World, flags: &str, files: Files) -> Outcome {
    let mirror = Server::http(move |request| {
        files.get(&request.path).map_or(respond(404, ""), |file| respond(200, file.clone()))
    });
    let command = world.command(&format!("sandbox up {flags}")).env("PATH", world.path("empty"));
    command.env_remove("KSWELL_SANDBOX_BIN").env("KSWELL_SANDBOX_MIRROR", mirror.url()).run()
}

#[test]
fn releases_are_downloaded_once_and_run() {
    let (world, files) = (bare(World::for_sandboxes()), release());
    up(&world, "", files).succeeds().says("downloading");
    assert!(world.sandbox_api("default").exists("Node", "sandbox"));
    world.kswell("sandbox down").succeeds();
    up(&world, "", Files::new()).succeeds().never_says("downloading");
}

#[test]
fn a_file_that_fails_its_checksum_is_never_kept() {
    for (ending, program) in [("/kube-apiserver", "kube-apiserver"), (".tar.gz", "etcd")] {
        let (world, mut files) = (bare(World::offline()), release());
        files.iter_mut().find(|(path, _)| path.ends_with(ending)).unwrap().1.push(b'\n');
        let outcome = up(&world, "--kubernetes-version 1.34", files).fails_with(1);
        outcome.says(&format!("{ending} does not match its published checksum"));
        let bin = world.home().join("cache/sandbox/kubernetes-1.34/bin");
        assert!(bin.exists() && !bin.join(program).exists());
    }
}

#[test]
fn when_nothing_can_install_it_says_what_to_install() {
    up(&bare(World::offline()), "", Files::new())
        .fails_with(1)
        .says("cannot download the sandbox")
        .says("micromamba, mamba or conda")
        .says("etcd, kube-apiserver and kube-controller-manager on PATH or in KSWELL_SANDBOX_BIN");
}

#[test]
fn named_binaries_are_used_or_refused_but_never_passed_over() {
    let world = World::offline();
    let up = |flags: &str| {
        world.command(&format!("sandbox up {flags}")).env("KSWELL_SANDBOX_BIN", world.home().join("bin")).run()
    };
    world.stand_in("kube-apiserver", "#!/bin/sh\necho Kubernetes v1.30.1");
    up("").fails_with(1).says("lacks etcd, kube-controller-manager");
    world
        .stand_in("etcd", "#!/bin/sh\necho no space left >&2; exit 4")
        .stand_in("kube-controller-manager", "#!/bin/sh");
    up("--kubernetes-version 1.31").fails_with(1).says("holds Kubernetes 1.30.1, not 1.31");
    up("").fails_with(1).says_in_order(&["did not start", "etcd stopped", "no space left", "its logs are in"]);
    // The same programs are on this world's PATH.
    world.command("sandbox up").env_remove("KSWELL_SANDBOX_BIN").run().fails_with(1).says("no space left");
}

#[test]
fn a_lost_port_gets_two_more_tries() {
    let world = World::offline();
    let etcd =
        format!("#!/bin/sh\necho try >> '{}'; echo 'bind: address already in use'", world.path("tries").display());
    world
        .stand_in("etcd", &etcd)
        .stand_in("kube-apiserver", "#!/bin/sh")
        .stand_in("kube-controller-manager", "#!/bin/sh");
    world.command("sandbox up").env_remove("KSWELL_SANDBOX_BIN").run().fails_with(1).says("address already in use");
    assert_eq!(world.read("tries"), "try\ntry\ntry\n");
}
