//! What is wrong with a pod's containers, and whether it will pass.

use serde_json::Value;

use super::conditions::explain;
use super::diagnosis::{Severity, Trouble};
use crate::model::{Json, count};

/// A container often fails once or twice while what it talks to starts. The kubelet gets this far in half a minute.
const CRASH_LOOP_RESTARTS: i64 = 3;

/// Signs, in lower case, that the registry or the way to it is at fault rather than the image.
const PASSING_PULL_FAULTS: &[&str] = &[
    "i/o timeout",
    "handshake timeout",
    "timeout exceeded",
    "timed out",
    "deadline exceeded",
    "context canceled",
    "connection refused",
    "connection reset",
    "network is unreachable",
    "no route to host",
    "temporary failure",
    "server misbehaving",
    "too many requests",
    "toomanyrequests",
    "rate limit",
    "qps exceeded",
    "internal server error",
    "bad gateway",
    "service unavailable",
    "gateway time",
    "unexpected eof",
    ": eof",
    "no space left",
];

struct Container<'a> {
    status: &'a Value,
    /// The pod's warnings, oldest first.
    events: &'a [&'a Value],
    /// Its Job counts the failures and decides when to give up.
    retried: bool,
}

struct Verdict {
    cause: &'static str,
    message: String,
    severity: Severity,
    previous_logs: Option<bool>,
}

/// The first to give a verdict decides.
const CHECKS: &[fn(&Container) -> Option<Verdict>] = &[bad_image, bad_config, crashed, cannot_start, not_ready];

pub fn troubles(pod: &Value, events: &[&Value], retried: bool) -> Vec<Trouble> {
    let statuses = pod.items("/status/initContainerStatuses").iter().chain(pod.items("/status/containerStatuses"));
    let trouble = |status: &Value| {
        let container = Container { status, events, retried };
        let Verdict { cause, message, severity, previous_logs } = CHECKS.iter().find_map(|check| check(&container))?;
        // A pod that has ended is replaced by its controller, or has failed already in its own right.
        let severity = if pod.text("/status/phase") == "Failed" { severity.max(Severity::Fault) } else { severity };
        Some(Trouble {
            cause: cause.into(),
            container: Some(status.text("/name").into()),
            message,
            severity,
            previous_logs,
        })
    };
    statuses.filter(|status| !status.flag("/ready")).filter_map(trouble).collect()
}

fn fatal_if(certain: bool) -> Severity {
    if certain { Severity::Fatal } else { Severity::Fault }
}

impl Container<'_> {
    fn waiting(&self, field: &str) -> &str {
        self.status.at("/state/waiting").text(field)
    }

    fn stuck(&self, cause: &'static str, certain: bool) -> Verdict {
        let message = explain("", self.status.at("/state/waiting"));
        Verdict { cause, message, severity: fatal_if(certain), previous_logs: None }
    }

    /// Older kubelets give the cause of a back-off only in an event.
    fn pull_fault_may_pass(&self) -> bool {
        let mut messages = self.events.iter().rev().map(|event| event.text("/message"));
        let is_own =
            |text: &&str| text.starts_with("Failed to pull image") && text.contains(self.status.text("/image"));
        let said = format!("{} {}", self.waiting("/message"), messages.find(is_own).unwrap_or_default()).to_lowercase();
        PASSING_PULL_FAULTS.iter().any(|sign| said.contains(sign))
    }
}

fn bad_image(container: &Container) -> Option<Verdict> {
    let certain = match container.waiting("/reason") {
        "InvalidImageName" | "ErrImageNeverPull" => true,
        "ImagePullBackOff" => !container.pull_fault_may_pass(),
        "ErrImagePull" => false,
        _ => return None,
    };
    Some(container.stuck("image", certain))
}

/// A Secret that is missing altogether is often one that an operator is about to make.
fn bad_config(container: &Container) -> Option<Verdict> {
    let message = container.waiting("/message");
    let certain = message.contains("couldn't find key")
        || message.contains("runAsNonRoot")
        || (message.starts_with("configmap ") && message.ends_with("not found"));
    (container.waiting("/reason") == "CreateContainerConfigError").then(|| container.stuck("config", certain))
}

fn crashed(container: &Container) -> Option<Verdict> {
    let status = container.status;
    let restarts = status.int("/restartCount").unwrap_or(0);
    let backing_off = container.waiting("/reason") == "CrashLoopBackOff";
    let end = status.at(if backing_off { "/lastState/terminated" } else { "/state/terminated" });
    let exit = end.int("/exitCode");
    if !backing_off && exit.is_none_or(|code| code == 0) {
        return None;
    }
    let mut parts = Vec::from_iter(backing_off.then(|| "CrashLoopBackOff".to_string()));
    parts.extend(
        Some(end.text("/reason")).filter(|reason| !["", "Error", "Completed"].contains(reason)).map(String::from),
    );
    parts.extend(exit.map(|code| format!("exit {code}")));
    parts.extend(usize::try_from(restarts).ok().filter(|&times| times > 0).map(|times| count(times, "restart")));
    // A container that never ran has no log. The runtime's message is all there is.
    if ["StartError", "ContainerCannotRun"].contains(&end.text("/reason")) {
        parts.push(end.text("/message").trim().into());
    }
    let severity = fatal_if(restarts >= CRASH_LOOP_RESTARTS && !container.retried);
    Some(Verdict { cause: "crash", message: parts.join(", "), severity, previous_logs: Some(backing_off) })
}

fn cannot_start(container: &Container) -> Option<Verdict> {
    let is_routine = ["", "ContainerCreating", "PodInitializing"].contains(&container.waiting("/reason"));
    (!is_routine).then(|| container.stuck("start", false))
}

fn not_ready(container: &Container) -> Option<Verdict> {
    container.status.at("/state/running").as_object()?;
    let message = match container.status.int("/restartCount").and_then(|times| usize::try_from(times).ok()) {
        None | Some(0) => "running, but not ready".into(),
        Some(times) => format!("running, but not ready, {}", count(times, "restart")),
    };
    Some(Verdict { cause: "unready", message, severity: Severity::Slow, previous_logs: Some(false) })
}
