//! The three real programs of the control plane: their flags, and their processes.
//! File names are relative to the sandbox's directory, which is the working directory.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use tokio::process::{Child, Command};

use super::directory::Settings;
use super::egress;
use crate::programs::{open_private, random_hex, write_private};

pub struct Ports {
    pub etcd: u16,
    etcd_peer: u16,
    pub api: u16,
}

impl Ports {
    pub fn pick() -> Result<Self> {
        // All are held until all are picked, so they differ.
        let (etcd, etcd_peer, api) = (free_port()?, free_port()?, free_port()?);
        let port = |listener: &TcpListener| listener.local_addr().map(|address| address.port());
        Ok(Self { etcd: port(&etcd)?, etcd_peer: port(&etcd_peer)?, api: port(&api)? })
    }
}

/// Below the range of outgoing connections, one of which could take the port while its server starts or restarts.
fn free_port() -> Result<TcpListener> {
    for _ in 0..100 {
        let port = 10_300 + u16::from_str_radix(&random_hex(2)?, 16)? % 19_000;
        if let Ok(listener) = TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            return Ok(listener);
        }
    }
    bail!("cannot listen on any port of 127.0.0.1")
}

pub struct Component {
    name: &'static str,
    program: PathBuf,
    flags: String,
}

pub fn etcd(settings: &Settings, ports: &Ports) -> Component {
    let Ports { etcd, etcd_peer, .. } = ports;
    let flags = format!(
        "--name=sandbox --data-dir=etcd-data --logger=zap --log-level=warn --enable-grpc-gateway=false
         --listen-client-urls=https://127.0.0.1:{etcd} --advertise-client-urls=https://127.0.0.1:{etcd}
         --client-cert-auth --trusted-ca-file=etcd-ca.crt --cert-file=etcd.crt --key-file=etcd.key
         --listen-peer-urls=https://127.0.0.1:{etcd_peer} --initial-advertise-peer-urls=https://127.0.0.1:{etcd_peer}
         --initial-cluster=sandbox=https://127.0.0.1:{etcd_peer}
         --peer-client-cert-auth --peer-trusted-ca-file=etcd-ca.crt --peer-cert-file=etcd.crt --peer-key-file=etcd.key
         --unsafe-no-fsync --heartbeat-interval=50 --election-timeout=250
         --snapshot-count=10000 --quota-backend-bytes=8000000000"
    );
    Component { name: "etcd", program: settings.binaries.etcd.clone(), flags }
}

pub fn api_server(settings: &Settings, ports: &Ports) -> Component {
    let Ports { etcd, api, .. } = ports;
    let webhooks = if settings.webhooks { "" } else { ",MutatingAdmissionWebhook,ValidatingAdmissionWebhook" };
    // TaintNodesByCondition would taint the node until the node controller, which is off, cleared it.
    let flags = format!(
        "--bind-address=127.0.0.1 --secure-port={api} --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
         --tls-cert-file=cluster.crt --tls-private-key-file=cluster.key
         --etcd-servers=https://127.0.0.1:{etcd} --etcd-cafile=etcd-ca.crt --etcd-certfile=etcd.crt --etcd-keyfile=etcd.key
         --anonymous-auth=false --token-auth-file=tokens.csv --client-ca-file=cluster-ca.crt --authorization-mode=RBAC
         --service-account-issuer=https://kubernetes.default.svc.cluster.local
         --service-account-key-file=service-accounts.pub --service-account-signing-key-file=service-accounts.key
         --requestheader-client-ca-file=front-proxy-ca.crt --requestheader-allowed-names=front-proxy
         --requestheader-username-headers=X-Remote-User --requestheader-group-headers=X-Remote-Group
         --requestheader-extra-headers-prefix=X-Remote-Extra-
         --proxy-client-cert-file=front-proxy.crt --proxy-client-key-file=front-proxy.key
         --kubelet-certificate-authority=cluster-ca.crt --kubelet-preferred-address-types=InternalIP
         --kubelet-client-certificate=cluster.crt --kubelet-client-key=cluster.key
         --egress-selector-config-file={egress} --service-cluster-ip-range=127.96.0.0/16
         --allow-privileged --profiling=false --delete-collection-workers=8
         --disable-admission-plugins=TaintNodesByCondition{webhooks}",
        egress = egress::CONFIG,
    );
    Component { name: "kube-apiserver", program: settings.binaries.api_server.clone(), flags }
}

pub fn controller_manager(settings: &Settings) -> Component {
    // Without the node controller the node needs no heartbeat, and is still Ready after the machine has slept.
    let flags = "--kubeconfig=kubeconfig --secure-port=0 --leader-elect=false
         --controllers=*,-nodelifecycle,-nodeipam,-attachdetach,-csrsigning,-ttl
         --root-ca-file=cluster-ca.crt --service-account-private-key-file=service-accounts.key
         --flex-volume-plugin-dir=volume-plugins --pvclaimbinder-sync-period=2s
         --kube-api-qps=2000 --kube-api-burst=4000 --concurrent-namespace-syncs=40 --concurrent-gc-syncs=40
         --concurrent-deployment-syncs=20 --concurrent-replicaset-syncs=20";
    let program = settings.binaries.controller_manager.clone();
    Component { name: "kube-controller-manager", program, flags: flags.into() }
}

pub struct Process {
    component: Component,
    child: Child,
}

impl Component {
    pub fn start(self) -> Result<Process> {
        Ok(Process { child: self.spawn()?, component: self })
    }

    fn spawn(&self) -> Result<Child> {
        let mut command = Command::new(&self.program);
        command
            .args(self.flags.split_whitespace())
            // Trades some memory for much less time in Go's collector.
            .env("GOGC", "200")
            // Our stdin is the lock that shows that some process of the sandbox lives.
            .stdin(Stdio::inherit())
            .stdout(open_private(&self.file("log"))?)
            .stderr(open_private(&self.file("log"))?)
            .kill_on_drop(true);
        if cfg!(target_arch = "aarch64") {
            // etcd before 3.5 asks for this.
            command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
        }
        let child = command.spawn().with_context(|| format!("cannot run {}", self.program.display()))?;
        write_private(&self.file("pid"), format!("{}\n", child.id().unwrap_or_default()))?;
        Ok(child)
    }

    fn file(&self, extension: &str) -> PathBuf {
        Path::new(".").join(self.name).with_extension(extension)
    }
}

impl Process {
    /// Fails with the end of the process's log if it has exited.
    pub fn check(&mut self) -> Result<()> {
        let Some(status) = self.child.try_wait()? else { return Ok(()) };
        let log = std::fs::read(self.component.file("log")).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let mut last: Vec<_> = log.lines().rev().take(8).map(|line| format!("\n| {line}")).collect();
        last.reverse();
        bail!("{} stopped ({status}){}", self.component.name, last.concat())
    }

    pub fn restart_if_dead(&mut self) -> Result<()> {
        if self.child.try_wait()?.is_some() {
            self.child = self.component.spawn()?;
        }
        Ok(())
    }

    /// There is no state worth a graceful stop.
    pub async fn kill(mut self) {
        self.child.kill().await.ok();
    }
}
