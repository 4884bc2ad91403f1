//! Looks at the pods behind a wait, to say what it is for and to end it when it is hopeless.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::execution::{Execution, Turn};
use crate::engine::diagnose;
use crate::health::{self, Finding, Symptom};
use crate::model::{Api, Json, kinds};

/// A shorter wait is not worth a line, or a look at its pods.
pub(super) const QUIET_WAIT: Duration = Duration::from_secs(1);
pub(super) const LONGEST_LOOK_INTERVAL: Duration = Duration::from_secs(4);
/// With more waits than this, the cluster is busy, and each look at pods is followed by a pause.
const BACKLOG: usize = 40;
const LOOK_PAUSE: Duration = Duration::from_millis(200);
/// A container may crash because its database, in the same run, is still starting. That excuses it for this long.
const CRASH_GRACE: Duration = Duration::from_secs(90);
/// A kubelet does not back off from a container that lacks configuration, and may not report each attempt.
const CONFIGURATION_GRACE: Duration = Duration::from_secs(30);

impl Execution<'_> {
    /// Keeps saying what the wait is for, and returns when the pods show that it cannot end well.
    pub(super) async fn until_hopeless(&self, turn: Turn, current: &RefCell<Arc<Value>>) {
        let (started, mut interval) = (Instant::now(), QUIET_WAIT);
        let (mut was_fatal, mut is_first, mut had_cause) = (false, true, false);
        // A failed attempt that proves nothing, and why.
        let mut excused: Option<(String, String)> = None;
        loop {
            sleep(if was_fatal { QUIET_WAIT } else { interval }).await;
            interval = (interval + QUIET_WAIT / 2).min(LONGEST_LOOK_INTERVAL);
            // Looking would find nothing, and would slow down the controller that everything is waiting for.
            if self.waits.borrow().len() > BACKLOG && health::is_queued(&current.borrow()) {
                self.announce_wait(turn, None);
                continue;
            }
            let slot = self.diagnosing.acquire().await;
            let live = current.borrow().clone();
            let findings = Box::pin(diagnose::examine(&self.session.cluster, &live)).await;
            if self.waits.borrow().len() > BACKLOG {
                sleep(LOOK_PAUSE).await;
            }
            drop(slot);
            let fatal = findings.iter().find(|finding| finding.fatal);
            self.waits.borrow_mut().entry(turn).and_modify(|wait| wait.is_crashing |= fatal.is_some());
            excused = fatal.and_then(|fatal| {
                let is_overdue = fatal.symptom == Symptom::Configuration && started.elapsed() > CONFIGURATION_GRACE;
                // An excuse that has ended since the last look also covers the attempts made in between.
                let earlier =
                    excused.take().filter(|(attempt, _)| (*attempt == fatal.attempt || had_cause) && !is_overdue);
                let why = self.excuse(turn, &live, fatal, started, std::mem::take(&mut is_first));
                had_cause = why.is_some();
                why.or(earlier.map(|(_, why)| why)).map(|why| (fatal.attempt.clone(), why))
            });
            let excuse = excused.as_ref().map(|(_, why)| format!("; excused {why}")).unwrap_or_default();
            let detail = findings.first().map(|it| format!("{}: {}{excuse}", it.subject, it.message));
            self.announce_wait(turn, detail.as_deref().map(|detail| detail.trim_start_matches(": ")));

            // Twice in a row, since a kubelet's view lags behind what has just been written.
            if std::mem::replace(&mut was_fatal, fatal.is_some() && excused.is_none()) && was_fatal {
                return;
            }
        }
    }

    /// Why the next attempt may go better than the one that `finding` shows.
    fn excuse(&self, turn: Turn, live: &Value, finding: &Finding, started: Instant, is_first: bool) -> Option<String> {
        let runs_pods = |other: &Value| kinds::pod_template_keys(Api::of(other).key()).is_some();
        let sound = |counts: &dyn Fn(&Value) -> bool| {
            let waits = self.waits.borrow();
            let mut sound = waits.values().filter(|wait| !wait.is_crashing);
            sound.find(|wait| wait.live.as_deref().is_some_and(counts)).map(|wait| wait.subject.clone())
        };
        let of_others = match finding.symptom {
            Symptom::Crash if started.elapsed() < CRASH_GRACE => {
                let may_serve = |other: &Value| runs_pods(other) || !kinds::is_built_in_group(&Api::of(other).group);
                sound(&may_serve).map(|other| format!("while {other} is starting"))
            }
            Symptom::NoRoom => sound(&|other| runs_pods(other) && other.namespace() == live.namespace())
                .map(|other| format!("while {other} may free some of it")),
            _ => None,
        };
        of_others.or_else(|| {
            let remedy = self.plan.remedy(self.plan.steps.get(turn.node).filter(|_| is_first)?, finding.symptom)?;
            Some(format!("until it is tried again, since {remedy} has changed"))
        })
    }
}
