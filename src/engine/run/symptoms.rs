//! Looks at the pods behind a wait, to say what it is for and to end it when it is hopeless.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::sleep;

use super::excuses::Excuses;
use super::execution::{Execution, Turn};
use crate::engine::diagnose;
use crate::health::{self, Symptom};

/// A shorter wait is not worth a line, or a look at its pods.
pub(super) const QUIET_WAIT: Duration = Duration::from_secs(1);
pub(super) const LONGEST_LOOK_INTERVAL: Duration = Duration::from_secs(4);
/// With more waits than this, the cluster is busy, and each look at pods is followed by a pause.
const BACKLOG: usize = 40;
const LOOK_PAUSE: Duration = Duration::from_millis(200);

impl Execution<'_> {
    /// Keeps saying what the wait is for, and returns when the pods show that it cannot end well.
    pub(super) async fn until_hopeless(&self, turn: Turn, current: &RefCell<Arc<Value>>) {
        let (mut excuses, mut interval, mut was_fatal) = (Excuses::new(turn), QUIET_WAIT, false);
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
            self.waits.borrow_mut().entry(turn).and_modify(|wait| {
                // A crashing container is seen running now and then, but a quota that has let a pod through is past.
                let lasting = wait.symptom.filter(|symptom| *symptom != Symptom::NoRoom);
                wait.symptom = fatal.map(|fatal| fatal.symptom).or(lasting);
            });
            let excused = excuses.after_look(self, &live, fatal);
            let excuse = excused.map(|why| format!("; excused {why}")).unwrap_or_default();
            let detail = findings.first().map(|it| format!("{}: {}{excuse}", it.subject, it.message));
            self.announce_wait(turn, detail.as_deref().map(|detail| detail.trim_start_matches(": ")));

            // Twice in a row, since a kubelet's view lags behind what has just been written.
            if std::mem::replace(&mut was_fatal, fatal.is_some() && excused.is_none()) && was_fatal {
                return;
            }
        }
    }
}
