//! A temporary `KSWELL_HOME`. All of them share one cache, so the control plane is installed once.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Once;

use rustix::process::{Pid, test_kill_process};
use tempfile::TempDir;

pub const KSWELL: &str = env!("CARGO_BIN_EXE_kswell");

/// Kept between runs.
pub fn cache() -> PathBuf {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
    fs::create_dir_all(&cache).unwrap();
    cache
}

pub struct Home(TempDir);

impl Home {
    pub fn create() -> Self {
        static SWEEP: Once = Once::new();
        let homes = cache().with_file_name("homes");
        fs::create_dir_all(&homes).unwrap();
        SWEEP.call_once(|| sweep(&homes));
        let dir = TempDir::with_prefix_in(format!("{}-", std::process::id()), homes).unwrap();
        std::os::unix::fs::symlink(cache(), dir.path().join("cache")).unwrap();
        Self(dir)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn sandbox(&self, name: &str) -> PathBuf {
        self.path().join("state/sandboxes").join(name)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        for sandbox in fs::read_dir(self.sandbox("")).into_iter().flatten().flatten().filter(|e| e.path().is_dir()) {
            let mut down = Command::new(KSWELL);
            down.args(["sandbox", "down", "--name"]).arg(sandbox.file_name()).env("KSWELL_HOME", self.path());
            // Should this fail, the sandbox still stops when its directory goes.
            down.stdout(Stdio::null()).stderr(Stdio::null()).status().ok();
        }
    }
}

/// The shared plane's home is never dropped, so its emptied directories are left to the next run.
fn sweep(homes: &Path) {
    for home in fs::read_dir(homes).unwrap().flatten() {
        let owner = home.file_name().to_string_lossy().split('-').next().and_then(|pid| pid.parse().ok());
        if owner.and_then(Pid::from_raw).is_some_and(|owner| test_kill_process(owner).is_err()) {
            fs::remove_dir_all(home.path()).ok();
        }
    }
}
