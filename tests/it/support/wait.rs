//! Waiting for conditions.

use std::time::{Duration, Instant};

/// Only a failing test waits this long, so it is generous towards a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(150);

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

#[track_caller]
pub fn wait_for<T>(what: &str, find: impl FnMut() -> Option<T>) -> T {
    let Some(found) = poll(find) else { panic!("gave up waiting for {what}") };
    found
}

/// `None` when patience runs out.
pub fn poll<T>(mut find: impl FnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        if let Some(found) = find() {
            return Some(found);
        }
        std::thread::sleep((began.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_millis(200)));
    }
    None
}
