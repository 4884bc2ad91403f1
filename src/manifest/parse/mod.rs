//! YAML and JSON documents as JSON values, with kubectl's reading of every scalar.

mod scalar;
mod syntax;
mod text;
mod tree;

use std::sync::Arc;

use granit_parser::{Parser, StrInput};
use serde_json::Value;

use crate::model::{Origin, Problem, Problems, SourceFile};
pub(super) use scalar::{is_plain_string, key_text};
pub(super) use text::pieces;

pub const MAX_FILE_BYTES: usize = 64 << 20;
pub(super) const MAX_DEPTH: usize = 100;
/// After this many broken documents, the rest of a file is not read.
const MAX_ERRORS: usize = 10;

pub(super) struct Document {
    pub value: Value,
    pub origin: Origin,
    /// The line of each entry of a top-level `items`.
    pub item_lines: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Parsed {
    /// Without the empty ones.
    pub documents: Vec<Document>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

/// The documents of a file that need not be Kubernetes objects. Empty documents are left out.
pub fn parse_values(name: &str, bytes: &[u8]) -> Result<Vec<(Value, Origin)>, Problems> {
    let parsed = parse(name, bytes);
    let values = parsed.documents.into_iter().map(|document| (document.value, document.origin));
    Problems::unless(parsed.errors, values.collect())
}

pub(super) fn parse(name: &str, bytes: &[u8]) -> Parsed {
    let mut parsed = Parsed::default();
    let file = match text::decode(name, bytes) {
        Ok(text) => Origin { file: Arc::new(SourceFile { name: name.into(), text }), line: 0 },
        Err(problem) => return Parsed { errors: vec![problem], ..parsed },
    };
    let mut budget = tree::Budget::for_file(bytes.len());
    for piece in pieces(&file.file.text) {
        if let Err(fault) = tree::build(&piece, &file, &mut budget, &mut parsed) {
            parsed.errors.push(syntax::explain(&fault, &piece, &file));
            if budget.is_spent() || parsed.errors.len() >= MAX_ERRORS {
                break;
            }
        }
    }
    parsed
}

pub(super) fn events(text: &str) -> Parser<'_, StrInput<'_>> {
    Parser::new_from_str_with_options(text, granit_parser::options! { emit_comments: false })
}

#[cfg(test)]
mod tests;
