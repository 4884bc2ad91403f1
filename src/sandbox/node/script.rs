//! What a simulated pod is doing at a given age, as its annotations direct. Pure.

use std::time::Duration;

use serde_json::Value;

use crate::model::Json;

const DELAY: &str = "sandbox.kswell.dev/delay";
const FAIL: &str = "sandbox.kswell.dev/fail";
const FAILURES: &str = "crash-loop, crash-once, image-pull, job, never-ready, unschedulable";

const SECOND: Duration = Duration::from_secs(1);
/// A crash loop restarts once a second this many times, and then slows down so that a forgotten one costs little.
const QUICK_RESTARTS: u64 = 30;
const SLOW_RESTART_SECONDS: u64 = 10;

/// Failures happen to the pod's first container.
#[derive(Clone, Debug, PartialEq)]
pub enum State {
    Creating,
    /// The container at `index`, counting init containers first, cannot start.
    Waiting {
        index: usize,
        reason: &'static str,
        message: String,
    },
    Running {
        ready: bool,
    },
    BackingOff,
    Exited {
        code: u8,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    pub reason: &'static str,
    pub message: String,
}

#[derive(Debug, PartialEq)]
pub struct Scene {
    pub state: State,
    pub restarts: u64,
    pub warning: Option<Warning>,
    /// How long until the next scene, if there is one.
    pub lasts: Option<Duration>,
}

impl Scene {
    fn of(state: State) -> Self {
        Self { state, restarts: 0, warning: None, lasts: None }
    }

    pub fn stuck((state, warning): (State, Warning), lasts: Option<Duration>) -> Self {
        Self { state, restarts: 0, warning: Some(warning), lasts }
    }
}

pub fn is_unschedulable(pod: &Value) -> bool {
    pod.annotation(FAIL) == Some("unschedulable")
}

pub fn runs_to_completion(pod: &Value) -> bool {
    pod.text("/spec/restartPolicy") != "Always"
}

pub fn misconfigured(index: usize, message: String) -> (State, Warning) {
    let warning = Warning { reason: "Failed", message: format!("Error: {message}") };
    (State::Waiting { index, reason: "CreateContainerConfigError", message }, warning)
}

pub fn scene(pod: &Value, age: Duration) -> Scene {
    let first = pod.items("/spec/initContainers").len();
    let container = pod.items("/spec/containers").first().unwrap_or(&Value::Null);
    let misspelt = |message| Scene::stuck(misconfigured(first, message), None);
    let Ok(delay) = pod.annotation(DELAY).map_or(Ok(Duration::ZERO), humantime::parse_duration) else {
        return misspelt(format!("{DELAY} must be a duration such as 3s"));
    };
    let failure = pod.annotation(FAIL);
    if failure.is_some_and(|failure| !FAILURES.split(", ").any(|known| known == failure)) {
        return misspelt(format!("{FAIL} must be one of {FAILURES}"));
    }
    if age < delay {
        let state = match failure {
            Some("image-pull") => State::Creating,
            _ => State::Running { ready: false },
        };
        return Scene { lasts: Some(delay - age), ..Scene::of(state) };
    }
    let age = age - delay;
    let healthy = if runs_to_completion(pod) { State::Exited { code: 0 } } else { State::Running { ready: true } };
    match failure {
        Some("image-pull") => failed_pull(first, container.text("/image"), age),
        Some("never-ready") => {
            let warning = Warning { reason: "Unhealthy", message: "Readiness probe failed: simulated".into() };
            Scene::stuck((State::Running { ready: false }, warning), None)
        }
        Some("crash-loop" | "crash-once" | "job") if pod.text("/spec/restartPolicy") == "Never" => {
            Scene::of(State::Exited { code: 1 })
        }
        // A kubelet restarts a container at once the first time, with no back-off.
        Some("crash-once") if age < SECOND => {
            Scene { restarts: 1, lasts: Some(SECOND - age), ..Scene::of(State::Running { ready: false }) }
        }
        Some("crash-once") => Scene { restarts: 1, ..Scene::of(healthy) },
        Some("crash-loop" | "job") => crash_loop(pod, container, age),
        _ => Scene::of(healthy),
    }
}

fn failed_pull(index: usize, image: &str, age: Duration) -> Scene {
    let cause = format!("Failed to pull image {image:?}: not found");
    let (reason, message, lasts) = match SECOND.checked_sub(age) {
        Some(left) => ("ErrImagePull", cause.clone(), Some(left)),
        None => ("ImagePullBackOff", format!("Back-off pulling image {image:?}"), None),
    };
    Scene::stuck((State::Waiting { index, reason, message }, Warning { reason: "Failed", message: cause }), lasts)
}

fn crash_loop(pod: &Value, container: &Value, age: Duration) -> Scene {
    let seconds = age.as_secs();
    let slow = seconds.saturating_sub(QUICK_RESTARTS);
    let message = format!("Back-off restarting failed container {} in pod {}", container.text("/name"), pod.name());
    Scene {
        state: State::BackingOff,
        restarts: 1 + seconds.min(QUICK_RESTARTS) + slow / SLOW_RESTART_SECONDS,
        warning: Some(Warning { reason: "BackOff", message }),
        lasts: Some(Duration::from_secs(seconds + 1) - age),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn at(seconds: u64, policy: &str, annotations: Value) -> Scene {
        let spec = json!({"restartPolicy": policy, "containers": [{"name": "main", "image": "web"}]});
        scene(&json!({"metadata": {"annotations": annotations}, "spec": spec}), Duration::from_secs(seconds))
    }

    #[test]
    fn a_delay_comes_before_the_outcome() {
        let annotations = json!({DELAY: "3s", FAIL: "job"});
        let during = at(1, "Never", annotations.clone());
        assert_eq!((during.state, during.lasts), (State::Running { ready: false }, Some(SECOND * 2)));
        assert_eq!(at(3, "Never", annotations).state, State::Exited { code: 1 });
    }

    #[test]
    fn a_crash_loop_slows_down() {
        let restarts = [0, 2, 30, 39, 40].map(|age| at(age, "OnFailure", json!({FAIL: "job"})).restarts);
        assert_eq!(restarts, [1, 3, 31, 31, 32]);
    }

    #[test]
    fn a_misspelt_annotation_stops_the_pod_and_says_why() {
        for annotations in [json!({FAIL: "crashloop"}), json!({DELAY: "soon"})] {
            let scene = at(0, "Always", annotations);
            assert!(matches!(scene.state, State::Waiting { message, .. } if message.contains("must be")));
        }
    }
}
