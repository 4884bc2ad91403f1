//! The status that a kubelet would report for a pod in a given state. Pure.

use serde_json::{Value, json};

use super::script::State;
use crate::model::Json;

pub struct Report<'a> {
    pub pod: &'a Value,
    pub state: &'a State,
    pub restarts: u64,
    pub address: &'a str,
    pub started: &'a str,
    pub now: &'a str,
}

impl Report<'_> {
    pub fn status(&self) -> Value {
        let inits = self.pod.items("/spec/initContainers");
        let phase = match self.state {
            State::Creating | State::Waiting { .. } => "Pending",
            State::Running { .. } | State::BackingOff => "Running",
            State::Exited { code: 0 } => "Succeeded",
            State::Exited { .. } => "Failed",
        };
        let ready = *self.state == State::Running { ready: true };
        let why = if matches!(self.state, State::Exited { .. }) { "PodCompleted" } else { "ContainersNotReady" };
        let containers = self.pod.items("/spec/containers").iter().zip(inits.len()..);
        json!({
            "phase": phase,
            "observedGeneration": self.pod.at("/metadata/generation"),
            "hostIP": "127.0.0.1",
            "podIP": self.address,
            "podIPs": [{"ip": self.address}],
            "startTime": self.started,
            "conditions": [
                self.condition("PodScheduled", true, ""),
                self.condition("Initialized", self.is_initialized(), "ContainersNotInitialized"),
                self.condition("ContainersReady", ready, why),
                self.condition("Ready", ready, why),
            ],
            "initContainerStatuses": inits.iter().zip(0..).map(|(c, index)| self.container(c, index)).collect::<Value>(),
            "containerStatuses": containers.map(|(c, index)| self.container(c, index)).collect::<Value>(),
        })
    }

    fn is_initialized(&self) -> bool {
        let inits = self.pod.items("/spec/initContainers").len();
        match self.state {
            State::Creating => inits == 0,
            State::Waiting { index, .. } => *index >= inits,
            _ => true,
        }
    }

    fn condition(&self, kind: &str, holds: bool, why_not: &str) -> Value {
        let status = if holds { "True" } else { "False" };
        let unchanged = self.pod.condition(kind).filter(|old| old.text("/status") == status);
        let since = unchanged.and_then(|old| old.at("/lastTransitionTime").as_str()).unwrap_or(self.now);
        let reason = (!holds).then_some(why_not);
        json!({"type": kind, "status": status, "reason": reason, "message": null, "lastTransitionTime": since})
    }

    fn container(&self, container: &Value, index: usize) -> Value {
        let first = self.pod.items("/spec/initContainers").len();
        let (name, image) = (container.text("/name"), container.text("/image"));
        let id = format!("sandbox://{}-{name}", self.pod.uid());
        let waiting = |reason: &str, message: &str| json!({"waiting": {"reason": reason, "message": message}});
        let exited = |code: u8, finished: &str| {
            let reason = if code == 0 { "Completed" } else { "Error" };
            json!({"terminated": {
                "exitCode": code, "reason": reason, "startedAt": self.started, "finishedAt": finished, "containerID": id,
            }})
        };
        let is_sidecar = container.text("/restartPolicy") == "Always";
        let (state, ready) = match self.state {
            State::Creating if first == 0 => (waiting("ContainerCreating", ""), false),
            State::Creating => (waiting("PodInitializing", ""), false),
            State::Waiting { index: stuck, reason, message } if index == *stuck => (waiting(reason, message), false),
            State::Waiting { index: stuck, .. } if *stuck < first && index > *stuck => {
                (waiting("PodInitializing", ""), false)
            }
            _ if index < first && !is_sidecar => (exited(0, self.started), true),
            State::Exited { code } => (exited(if index == first { *code } else { 0 }, self.now), false),
            State::BackingOff if index == first => {
                let message = format!("back-off 1s restarting failed container={name} pod={}", self.pod.name());
                (waiting("CrashLoopBackOff", &message), false)
            }
            state => {
                let ready = index != first || *state != State::Running { ready: false };
                (json!({"running": {"startedAt": self.started}}), ready)
            }
        };
        let restarts = if index == first { self.restarts } else { 0 };
        let has_run = state.at("/waiting").is_null() || restarts > 0;
        json!({
            "name": name,
            "image": image,
            "imageID": if has_run { image } else { "" },
            "containerID": if has_run { id.as_str() } else { "" },
            "ready": ready,
            "started": !state.at("/running").is_null(),
            "restartCount": restarts,
            "state": state,
            "lastState": if restarts > 0 { exited(1, self.now) } else { json!({}) },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stuck_init_container_holds_back_those_after_it() {
        let pod = json!({"spec": {"initContainers": [{"name": "a"}, {"name": "b"}], "containers": [{"name": "c"}]}});
        let state = State::Waiting { index: 1, reason: "CreateContainerConfigError", message: String::new() };
        let status = Report { pod: &pod, state: &state, restarts: 0, address: "", started: "", now: "" }.status();
        let reason = |pointer| status.pointer(pointer).and_then(Value::as_str);
        assert_eq!(reason("/initContainerStatuses/0/state/terminated/reason"), Some("Completed"));
        assert_eq!(reason("/initContainerStatuses/1/state/waiting/reason"), Some("CreateContainerConfigError"));
        assert_eq!(reason("/containerStatuses/0/state/waiting/reason"), Some("PodInitializing"));
        assert!(!json!({"status": status}).condition_is_true("Initialized"));
    }
}
