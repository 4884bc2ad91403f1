//! Ties a run's writes to its locks: they pause while a lock is in doubt and stop once one is lost.

use std::sync::Arc;

use tokio::sync::watch;
use tokio::time::Instant;

use crate::model::Failure;

#[derive(Clone)]
pub enum Permission {
    /// Nobody can have taken the lock before this time.
    Until(Instant),
    Lost(String),
}

#[derive(Clone)]
pub struct Fence(Arc<watch::Sender<Permission>>);

impl Fence {
    pub fn new(until: Instant) -> Self {
        Self(Arc::new(watch::Sender::new(Permission::Until(until))))
    }

    pub fn set(&self, permission: Permission) {
        self.0.send_replace(permission);
    }

    /// Returns once the lock is known to be held, or to be lost.
    pub(super) async fn pass(&self) -> Result<(), Failure> {
        let mut changes = self.0.subscribe();
        let settled = changes
            .wait_for(|permission| !matches!(permission, Permission::Until(time) if *time <= Instant::now()))
            .await;
        match settled.as_deref() {
            Ok(Permission::Lost(why)) => Err(Failure::unanswered(why.clone())),
            _ => Ok(()),
        }
    }

    /// Waits until the lock is lost, and says how.
    pub async fn lost(&self) -> String {
        match self.0.subscribe().wait_for(|permission| matches!(permission, Permission::Lost(_))).await.as_deref() {
            Ok(Permission::Lost(why)) => why.clone(),
            _ => String::new(),
        }
    }
}
