//! Spellings that kubectl accepts and YAML 1.2 does not, such as `args: [-f, -]`.

use std::borrow::Cow;

use granit_parser::ErrorKind;

use super::events;

/// Each repair parses the document again.
const MOST_REPAIRS: usize = 200;

/// What stands at the place of an error, and what kubectl takes it to mean.
pub fn respelling(error: &ErrorKind) -> Option<(&'static str, &'static str)> {
    match error {
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => Some(("-", "\"-\"")),
        ErrorKind::CommentNotSeparated => Some(("#", " #")),
        ErrorKind::UnknownQuotedScalarEscape => Some(("\\'", "'")),
        _ => None,
    }
}

/// `text` in standard spelling, with everything on the line where it was.
pub fn repair(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MOST_REPAIRS {
        let Some(repaired) = repair_first(&text) else { break };
        text = repaired.into();
    }
    text
}

fn repair_first(text: &str) -> Option<String> {
    let error = events(text).find_map(Result::err)?;
    let (from, to) = respelling(error.kind())?;
    let (before, rest) = text.split_at_checked(error.marker().byte_offset()?)?;
    // An unknown escape is reported at the string's opening quote.
    let skipped = if rest.starts_with('"') { first_escape(rest, from)? } else { 0 };
    let (between, rest) = rest.split_at_checked(skipped)?;
    Some([before, between, to, rest.strip_prefix(from)?].concat())
}

/// Where `escape` first stands in the double-quoted string that `text` opens with.
fn first_escape(text: &str, escape: &str) -> Option<usize> {
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next()? {
            (_, '"') => return None,
            (at, '\\') if text.get(at..)?.starts_with(escape) => return Some(at),
            (_, '\\') => drop(chars.next()),
            _ => {}
        }
    }
}
