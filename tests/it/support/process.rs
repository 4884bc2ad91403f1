//! A running command. It is killed if the test ends first.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use rustix::process::{Pid, Signal, kill_process};

use super::outcome::{Outcome, Scrub};
use super::wait::poll;

pub struct Process {
    child: Child,
    stdout: Capture,
    stderr: Capture,
    line: String,
    scrub: Scrub,
}

impl Process {
    pub(super) fn new(mut child: Child, stdin: Option<Vec<u8>>, line: String, scrub: Scrub) -> Self {
        if let Some(bytes) = stdin {
            let mut pipe = child.stdin.take().unwrap();
            thread::spawn(move || pipe.write_all(&bytes).ok());
        }
        Self { stdout: Capture::of(child.stdout.take()), stderr: Capture::of(child.stderr.take()), child, line, scrub }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Both streams so far, without terminal escapes.
    pub fn output(&self) -> String {
        console::strip_ansi_codes(&(self.stdout.text() + &self.stderr.text())).into_owned()
    }

    /// Waits until either stream holds `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_for_times(text, 1)
    }

    #[track_caller]
    pub fn wait_for_times(&mut self, text: &str, times: usize) -> &mut Self {
        let text = text.replace("$NS", &self.scrub.namespace);
        let said = poll(|| {
            let ended = self.has_ended();
            let said = self.output().matches(&text).count() >= times;
            (said || ended).then_some(said)
        });
        assert!(said == Some(true), "`{}` did not say {text:?} {times} time(s):\n{}", self.line, self.output());
        self
    }

    /// Types on the terminal: `"y\n"`, or `"\x03"` for Ctrl-C.
    pub fn types(&mut self, keys: &str) -> &mut Self {
        self.child.stdin.as_mut().expect("typing needs .terminal()").write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        // Once it is reaped, its pid may be another's.
        if self.is_running() {
            kill_process(self.pid(), signal).unwrap();
        }
        self
    }

    #[track_caller]
    pub fn kill(&mut self) -> Outcome {
        self.signal(Signal::KILL).wait()
    }

    #[track_caller]
    pub fn wait(&mut self) -> Outcome {
        let ended = poll(|| self.has_ended().then_some(()));
        assert!(ended.is_some(), "`{}` did not end, or left its output open:\n{}", self.line, self.output());
        let code = self.child.wait().unwrap().code();
        Outcome {
            code,
            stdout: self.stdout.text(),
            stderr: self.stderr.text(),
            line: self.line.clone(),
            scrub: self.scrub.clone(),
        }
    }

    fn has_ended(&mut self) -> bool {
        !self.is_running() && self.stdout.reader.is_finished() && self.stderr.reader.is_finished()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn of(pipe: Option<impl Read + Send + 'static>) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let sink = bytes.clone();
        let reader = thread::spawn(move || {
            let (Some(mut pipe), mut chunk) = (pipe, [0; 8192]) else { return };
            while let Ok(read @ 1..) = pipe.read(&mut chunk) {
                sink.lock().unwrap().extend_from_slice(&chunk[..read]);
            }
        });
        Self { bytes, reader }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }
}
