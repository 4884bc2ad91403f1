//! A request's failure as a plain value, so that the planner can reason about it.

use std::fmt;

pub type Reply<T> = Result<T, Failure>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure {
    /// The HTTP status, or zero if no answer came.
    pub code: u16,
    pub message: String,
    pub causes: Vec<Cause>,
}

/// One field's fault, from a `Status`.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    /// Such as `spec.ports[0].port`.
    pub field: String,
    pub message: String,
}

impl Failure {
    pub fn unanswered(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn is_not_found(&self) -> bool {
        self.code == 404
    }

    /// A 404 that names no object, and so is about the path.
    pub fn is_unserved(&self) -> bool {
        self.is_not_found() && !self.message.contains("\" not found")
    }

    pub fn is_forbidden(&self) -> bool {
        self.code == 403
    }

    pub fn is_conflict(&self) -> bool {
        self.code == 409
    }

    /// The body does not fit the kind's schema. Server-side apply reports that as HTTP 500.
    pub fn is_schema_mismatch(&self) -> bool {
        [
            "failed to create typed patch object",
            "strict decoding error",
            "cannot be handled as a",
            "failed to convert new object",
            "failed to convert to unversioned",
        ]
        .iter()
        .any(|sign| self.message.contains(sign))
    }

    /// An admission or conversion webhook did not answer. Not a refusal.
    pub fn is_silent_webhook(&self) -> bool {
        self.message.contains("failed calling webhook")
            || (self.message.contains("conversion webhook for") && self.message.contains("Post \""))
    }

    /// A version that the object's `managedFields` name and its CRD no longer has. No apply gets past that.
    pub fn obsolete_version(&self) -> Option<&str> {
        self.message.split_once("request to convert CR to an invalid group/version: ")?.1.split_whitespace().next()
    }

    /// The admission webhook that the message names.
    pub fn webhook(&self) -> Option<&str> {
        self.message.split_once("webhook \"")?.1.split('"').next()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
