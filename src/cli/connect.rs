//! Opens a session on the cluster that the flags name, starting the sandbox if that is the one.

use std::time::Duration;

use super::Ui;
use super::args::{ClusterFlags, kapp};
use super::exit::Usage;
use super::progress::Reporter;
use crate::cluster::{Connection, KubeconfigSource};
use crate::engine::Session;
use crate::model::{AppId, Problem};
use crate::sandbox::{self, Sandbox};

/// The time limit of commands that only read.
pub const READING: Duration = Duration::from_secs(180);

/// A session, and what the output says about it.
pub struct Target {
    pub session: Session,
    pub reporter: Reporter,
    /// It is a sandbox: pods are simulated, and no operator runs.
    pub is_simulated: bool,
    /// Holds records, and objects that name no namespace.
    pub namespace: String,
}

impl Target {
    pub fn app(&self, name: &str) -> AppId {
        AppId::new(&self.namespace, name)
    }
}

impl ClusterFlags {
    pub fn connection(&self, kubeconfig: KubeconfigSource, context: Option<String>) -> Connection {
        Connection {
            kubeconfig,
            context,
            impersonate: self.impersonate.clone(),
            impersonate_groups: self.impersonate_groups.clone(),
            concurrency: self.concurrency.into(),
            request_timeout: self.request_timeout,
        }
    }
}

pub async fn open(ui: &Ui, timeout: Duration) -> anyhow::Result<Target> {
    let flags = &ui.cluster;
    kapp::check_environment(flags)?;
    let kubeconfig = match (&flags.kubeconfig, flags.sandbox) {
        (_, true) if flags.kubeconfig.is_some() || flags.context.is_some() => {
            return Err(Usage(Problem::new(
                "--sandbox cannot be combined with --kubeconfig or --context, or with their KSWELL_ variables",
            ))
            .into());
        }
        (_, true) => {
            let (sandbox, options) = (Sandbox::named("default")?, sandbox::Options::default());
            KubeconfigSource::File(
                ui.unless_interrupted(sandbox.up(&options, &|line| ui.printer.notice(line))).await??.kubeconfig,
            )
        }
        (Some(path), false) => KubeconfigSource::File(path.clone()),
        (None, false) => KubeconfigSource::Usual,
    };
    let reporter = Reporter::new(ui.printer.clone(), None);
    open_with(ui, flags.connection(kubeconfig, flags.context.clone()), reporter, flags.sandbox, timeout).await
}

pub async fn open_with(
    ui: &Ui,
    connection: Connection,
    reporter: Reporter,
    is_simulated: bool,
    timeout: Duration,
) -> anyhow::Result<Target> {
    let flags = if ui.cluster.sandbox { " --sandbox".into() } else { flags_for(&connection) };
    let mut session = Session::open(connection, reporter.events(), ui.interrupt.clone(), timeout).await?;
    session.flags = flags;
    let of_context = Some(session.cluster.endpoint().namespace.clone()).filter(|namespace| !namespace.is_empty());
    let namespace = ui.cluster.namespace.clone().or(of_context).unwrap_or("default".into());
    Ok(Target { session, reporter, is_simulated, namespace })
}

fn flags_for(connection: &Connection) -> String {
    let file = match &connection.kubeconfig {
        KubeconfigSource::File(path) => Some(path.display().to_string()),
        KubeconfigSource::Usual => None,
        // It is in no file until the user saves it.
        KubeconfigSource::Fetched { .. } => Some("FILE".into()),
    };
    let quoted = |word: String| match word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@".contains(c)) {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    let flags = [("kubeconfig", file), ("context", connection.context.clone()), ("as", connection.impersonate.clone())];
    flags.into_iter().filter_map(|(flag, value)| Some(format!(" --{flag} {}", quoted(value?)))).collect()
}
