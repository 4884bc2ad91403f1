//! A requested Kubernetes version: a minor release, or one patch of it.

use std::fmt;

use crate::model::Problem;

/// Holds only digits and dots, so it is safe in a path, a URL and a package specification.
#[derive(Clone, Debug, PartialEq)]
pub struct Version(String);

impl Default for Version {
    fn default() -> Self {
        Self("1.34.3".into())
    }
}

impl Version {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let bare = text.strip_prefix('v').unwrap_or(text);
        let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        if matches!(bare.split('.').count(), 2 | 3) && bare.split('.').all(is_number) {
            return Ok(Self(bare.to_owned()));
        }
        Err(Problem::new(format!("{text:?} is not a Kubernetes version")).hint("write it like 1.34 or 1.34.3"))
    }

    pub fn has_patch(&self) -> bool {
        self.0.split('.').count() == 3
    }

    /// Whether a server of version `actual` is what was asked for.
    pub fn admits(&self, actual: &str) -> bool {
        actual.strip_prefix(&self.0).is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minor_release_admits_its_patches_only() {
        let admits = |asked: &str, actual: &str| Version::parse(asked).unwrap().admits(actual);
        assert!(admits("1.34", "1.34.3") && admits("v1.34.3", "1.34.3") && admits("1.34.3", "1.34.3+build"));
        assert!(!admits("1.3", "1.34.3") && !admits("1.34.1", "1.34.10") && !admits("1.33", "1.34.3"));
    }

    #[test]
    fn anything_but_numbers_is_refused() {
        for text in ["", "1", "latest", "1..2", "1.34/../x", "1.34.3.1"] {
            assert!(Version::parse(text).is_err(), "{text}");
        }
    }
}
