//! Finds the control plane's binaries, or installs them into the cache.

mod conda;
mod download;

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::version::Version;
use crate::model::Problem;
use crate::programs::{self, Program, create_private_dir, file_problem, open_private, write_private};

const NAMES: [&str; 3] = ["etcd", "kube-apiserver", "kube-controller-manager"];
/// Written last, so that an interrupted installation is not taken for a whole one.
const COMPLETE: &str = "complete";

type Progress<'a> = &'a mut dyn FnMut(&str);

#[derive(Serialize, Deserialize)]
pub struct Binaries {
    pub etcd: PathBuf,
    pub api_server: PathBuf,
    pub controller_manager: PathBuf,
    pub version: String,
}

pub async fn binaries(version: Option<Version>, progress: &dyn Fn(&str)) -> Result<Binaries, Problem> {
    // On a thread of its own, so that the caller's progress display and Ctrl-C keep working.
    let (sender, mut lines) = tokio::sync::mpsc::unbounded_channel();
    let worker = std::thread::spawn(move || locate(version, &mut |line| drop(sender.send(line.to_owned()))));
    while let Some(line) = lines.recv().await {
        progress(&line);
    }
    worker.join().unwrap_or_else(|_| Err(Problem::new("the search for the sandbox's binaries was cut short")))
}

fn locate(version: Option<Version>, progress: Progress) -> Result<Binaries, Problem> {
    let suits = |found: &Binaries| version.as_ref().is_none_or(|version| version.admits(&found.version));
    if let Some(dir) = std::env::var_os("KSWELL_SANDBOX_BIN").filter(|dir| !dir.is_empty()) {
        let hint = "KSWELL_SANDBOX_BIN names that directory; unset it to let kswell install what it needs";
        let found = Binaries::in_dir(Path::new(&dir)).map_err(|problem| problem.hint(hint))?;
        return match &version {
            Some(version) if !suits(&found) => {
                let message = format!("{} holds Kubernetes {}, not {version}", dir.display(), found.version);
                Err(Problem::new(message).hint(hint))
            }
            _ => Ok(found),
        };
    }
    if let [Some(etcd), Some(api_server), Some(controller_manager)] = NAMES.map(programs::find)
        && let Some(found) = Binaries::at([etcd, api_server, controller_manager]).ok().filter(suits)
    {
        return Ok(found);
    }
    cached(&version.unwrap_or_default(), progress)
}

fn cached(version: &Version, progress: Progress) -> Result<Binaries, Problem> {
    let cache = programs::home()?.cache.join("sandbox");
    create_private_dir(&cache)?;
    // Sandboxes of different names share the cache.
    let lock_path = cache.join(format!("kubernetes-{version}.lock"));
    let lock = open_private(&lock_path)?;
    if lock.try_lock().is_err() {
        progress("waiting for another kswell that is installing the sandbox");
        lock.lock().map_err(|error| file_problem("lock", &lock_path, error))?;
    }
    let prefix = cache.join(format!("kubernetes-{version}"));
    let bin = prefix.join("bin");
    if !prefix.join(COMPLETE).exists() || !NAMES.iter().all(|name| bin.join(name).is_file()) {
        if prefix.exists() {
            fs::remove_dir_all(&prefix).map_err(|error| file_problem("remove", &prefix, error))?;
        }
        install(version, &prefix, progress).map_err(|problem| {
            problem
                .hint("with micromamba, mamba or conda on PATH, kswell installs the sandbox from conda-forge")
                .hint("or put etcd, kube-apiserver and kube-controller-manager on PATH or in KSWELL_SANDBOX_BIN")
        })?;
        write_private(&prefix.join(COMPLETE), "")?;
    }
    drop(lock);
    Binaries::in_dir(&bin).map_err(|problem| problem.hint(format!("remove {} to install it anew", prefix.display())))
}

fn install(version: &Version, prefix: &Path, progress: Progress) -> Result<(), Problem> {
    let mirror = std::env::var("KSWELL_SANDBOX_MIRROR").ok().filter(|mirror| !mirror.is_empty());
    match conda::client() {
        Some(client) if mirror.is_none() => conda::install(&client, version, prefix, progress),
        _ if cfg!(target_os = "linux") => download::install(mirror.as_deref(), version, &prefix.join("bin"), progress),
        _ => Err(Problem::new("the sandbox is not installed, and Kubernetes publishes its servers only for Linux")),
    }
}

impl Binaries {
    fn in_dir(dir: &Path) -> Result<Self, Problem> {
        let missing: Vec<_> = NAMES.into_iter().filter(|name| !dir.join(name).is_file()).collect();
        if !missing.is_empty() {
            return Err(Problem::new(format!("{} lacks {}", dir.display(), missing.join(", "))));
        }
        Self::at(NAMES.map(|name| dir.join(name)))
    }

    fn at(paths: [PathBuf; 3]) -> Result<Self, Problem> {
        // The supervisor has another working directory.
        let [etcd, api_server, controller_manager] = paths.map(|path| std::path::absolute(&path).unwrap_or(path));
        let output = Program::new(&api_server).arg("--version").output()?;
        let version = String::from_utf8_lossy(&output).trim().trim_start_matches("Kubernetes v").to_owned();
        Ok(Self { etcd, api_server, controller_manager, version })
    }
}
