//! Why a symptom that would end a run may yet pass, through what the rest of the run is doing.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::execution::{Execution, Turn, Wait};
use crate::health::{Finding, Symptom};
use crate::model::{Api, Json, kinds};

/// A container may crash because its database, in the same run, is still starting. That excuses it for this long.
const CRASH_GRACE: Duration = Duration::from_secs(90);
/// A kubelet does not back off from a container that lacks configuration, and may not report each attempt.
const CONFIGURATION_GRACE: Duration = Duration::from_secs(30);

/// What one wait remembers from look to look.
pub(super) struct Excuses {
    turn: Turn,
    started: Instant,
    has_had_a_symptom: bool,
    /// A failed attempt that proves nothing, and why.
    excused: Option<(String, String)>,
    /// The excuse still held at the last look, so it also covers the attempts made since.
    held_at_last_look: bool,
    /// The other workloads of its namespace that were being waited for at the last look.
    neighbours: Vec<(Turn, String)>,
}

impl Excuses {
    pub fn new(turn: Turn) -> Self {
        let (excused, neighbours) = Default::default();
        Self { turn, started: Instant::now(), has_had_a_symptom: false, excused, held_at_last_look: false, neighbours }
    }

    /// Takes in one look. Returns why the next attempt may go better than the one that `fatal` shows.
    pub fn after_look(&mut self, run: &Execution, live: &Value, fatal: Option<&Finding>) -> Option<&str> {
        let earlier = self.excused.take();
        if let Some(fatal) = fatal {
            let is_overdue = fatal.symptom == Symptom::Configuration && self.started.elapsed() > CONFIGURATION_GRACE;
            let earlier =
                earlier.filter(|(attempt, _)| (*attempt == fatal.attempt || self.held_at_last_look) && !is_overdue);
            let why = self.through_others(run, live, fatal.symptom).or_else(|| self.through_remedy(run, fatal.symptom));
            (self.has_had_a_symptom, self.held_at_last_look) = (true, why.is_some());
            self.excused = why.or(earlier.map(|(_, why)| why)).map(|why| (fatal.attempt.clone(), why));
        }
        let waits = run.waits.borrow();
        let beside = waits.iter().filter(|(turn, wait)| **turn != self.turn && shares_the_quota(wait, live));
        let is_refused = fatal.is_some_and(|fatal| fatal.symptom == Symptom::NoRoom);
        self.neighbours =
            if is_refused { beside.map(|(turn, wait)| (*turn, wait.subject.clone())).collect() } else { Vec::new() };
        self.excused.as_ref().map(|(_, why)| why.as_str())
    }

    fn through_others(&self, run: &Execution, live: &Value, symptom: Symptom) -> Option<String> {
        let waits = run.waits.borrow();
        let mut others = waits.iter().filter(|(turn, _)| **turn != self.turn).map(|(_, wait)| wait);
        match symptom {
            Symptom::Crash if self.started.elapsed() < CRASH_GRACE => {
                let may_serve = |other: &Value| runs_pods(other) || !kinds::is_built_in_group(&Api::of(other).group);
                let other = others.find(|wait| wait.symptom.is_none() && wait.live.as_deref().is_some_and(may_serve));
                other.map(|other| format!("while {} is starting", other.subject))
            }
            Symptom::NoRoom => {
                // A Job that was refused may have got its pod since it was last looked at.
                let has_a_pod = |wait: &Wait| wait.live.as_deref().and_then(|job| job.int("/status/active")) > Some(0);
                let is_sound = |wait: &Wait| wait.symptom.is_none_or(|it| it == Symptom::NoRoom && has_a_pod(wait));
                let running = others.find(|wait| is_sound(wait) && shares_the_quota(wait, live));
                let ended = self.neighbours.iter().find(|(turn, _)| !waits.contains_key(turn));
                let other = running.map(|wait| &wait.subject).or(ended.map(|(_, subject)| subject));
                other.map(|other| format!("while {other} may free some of it"))
            }
            _ => None,
        }
    }

    fn through_remedy(&self, run: &Execution, symptom: Symptom) -> Option<String> {
        let step = run.plan.steps.get(self.turn.node).filter(|_| !self.has_had_a_symptom)?;
        Some(format!("until it is tried again, since {} has changed", run.plan.remedy(step, symptom)?))
    }
}

fn runs_pods(object: &Value) -> bool {
    kinds::pod_template_keys(Api::of(object).key()).is_some()
}

fn shares_the_quota(wait: &Wait, live: &Value) -> bool {
    wait.live.as_deref().is_some_and(|other| other.namespace() == live.namespace() && runs_pods(other))
}
