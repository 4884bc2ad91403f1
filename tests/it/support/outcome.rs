//! What a command did, and assertions about it that show all of its output when they fail.

use std::fmt;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

pub struct Outcome {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub(super) line: String,
    pub(super) scrub: Scrub,
}

/// What differs from one world to the next.
#[derive(Clone)]
pub(super) struct Scrub {
    pub namespace: String,
    pub dir: PathBuf,
    pub home: PathBuf,
}

impl Outcome {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.fails_with(0)
    }

    #[track_caller]
    pub fn fails_with(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit status {code}\n{self}");
        self
    }

    /// Either stream holds `text`. Colours are ignored, and a run of spaces matches any other.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.position(text, 0).is_some(), "expected {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(self.position(text, 0).is_none(), "did not expect {text:?}\n{self}");
        self
    }

    /// Each text comes after the one before, in stdout followed by stderr.
    #[track_caller]
    pub fn says_in_order(self, texts: &[&str]) -> Self {
        let found = texts.iter().try_fold(0, |from, text| self.position(text, from));
        assert!(found.is_some(), "expected {texts:?} in that order\n{self}");
        self
    }

    /// Stdout as one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        let Ok(json) = serde_json::from_str(&self.stdout) else { panic!("stdout is not one JSON document\n{self}") };
        json
    }

    /// The status and both streams, without what changes between runs, for `insta::assert_snapshot!`.
    pub fn snapshot(&self) -> String {
        static VARYING: LazyLock<[(Regex, &str); 6]> = LazyLock::new(|| {
            [
                (r"127\.0\.0\.1:\d+", "127.0.0.1:[port]"),
                (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z| UTC)?", "[time]"),
                (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "[uid]"),
                // A bare `100m` is more likely a quantity than minutes.
                (r"\b(\d+m ?)?\d+(\.\d+)? ?m?s\b", "[duration]"),
                (r"(?m)[ \r]+$", ""),
                // Another test's new CRD answers 429 for a moment.
                (r"(?m)^note: the API server is busy .*\n", ""),
            ]
            .map(|(pattern, name)| (Regex::new(pattern).unwrap(), name))
        });
        let text = self
            .streams()
            .replace(&*self.scrub.home.to_string_lossy(), "[home]")
            .replace(&*self.scrub.dir.to_string_lossy(), "[dir]")
            .replace(&self.scrub.namespace, "ns-test");
        VARYING.iter().fold(text, |text, (pattern, name)| pattern.replace_all(&text, *name).into_owned())
    }

    fn streams(&self) -> String {
        let status = self.code.map_or("killed".into(), |code| code.to_string());
        format!("status: {status}\n--- stdout\n{}--- stderr\n{}", self.stdout, self.stderr)
    }

    /// Where the first `text` at or after `from` ends.
    fn position(&self, text: &str, from: usize) -> Option<usize> {
        static SPACES: LazyLock<Regex> = LazyLock::new(|| Regex::new(" +").unwrap());
        let (all, text) = (format!("{}\n{}", self.stdout, self.stderr), text.replace("$NS", &self.scrub.namespace));
        // An expectation about escapes themselves must see them.
        let all = if text.contains('\x1b') { all.as_str().into() } else { console::strip_ansi_codes(&all) };
        let text = SPACES.replace_all(&text, " ");
        SPACES.replace_all(&all, " ")[from..].find(&*text).map(|start| from + start + text.len())
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "$ {}\n{}", self.line, self.streams())
    }
}
