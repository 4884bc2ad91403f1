//! Reads a readiness rule in the words of `kubectl wait --for`.

use super::findings::suggest;
use crate::model::{Problem, ReadyWhen};

const EXAMPLES: &str = "write it like `condition=Synced` or `jsonpath={.status.phase}=Running`";
/// The JSONPath parser recurses, and backtracks at each level.
const MAX_NESTING: usize = 6;

pub fn parse(text: &str) -> Result<ReadyWhen, Problem> {
    let malformed = || Problem::new(format!("{text:?} is not a readiness rule"));
    match text.split_once('=') {
        Some(("condition", rest)) => condition(rest).ok_or_else(|| malformed().hint(EXAMPLES)),
        Some(("jsonpath", rest)) => json_path(rest).ok_or_else(|| {
            Problem::new(format!("{rest:?} is not a JSONPath with an optional `=value`")).hint(EXAMPLES)
        }),
        Some((word, _)) => Err(malformed().hint(suggest(word, &["condition", "jsonpath"]))),
        None => Err(malformed().hint(EXAMPLES)),
    }
}

fn condition(text: &str) -> Option<ReadyWhen> {
    let (name, status) = text.split_once('=').unwrap_or((text, "True"));
    let status =
        ["True", "False", "Unknown"].into_iter().find(|usual| usual.eq_ignore_ascii_case(status)).unwrap_or(status);
    let is_word = |word: &str| !word.is_empty() && !word.contains([' ', ',', '=']);
    (is_word(name) && is_word(status)).then(|| ReadyWhen::Condition { name: name.into(), status: status.into() })
}

fn json_path(text: &str) -> Option<ReadyWhen> {
    let (path, value) = split_at_value(text)?;
    let path = unquote(path);
    // Like kubectl, take the braces and the first dot as optional.
    let path = path.strip_prefix('{').map_or(Some(path), |inner| inner.strip_suffix('}'))?.trim();
    let path = path.strip_prefix('$').unwrap_or(path);
    let is_sound =
        !path.is_empty() && !path.ends_with('.') && !value.is_some_and(|v| v.is_empty() || v.starts_with('='));
    let dot = if path.starts_with(['.', '[']) { "" } else { "." };
    is_sound.then(|| ReadyWhen::JsonPath { path: format!("{{{dot}{path}}}"), value: value.map(|v| unquote(v).into()) })
}

/// Splits at the first `=` outside brackets. `None` if the path before it is malformed.
fn split_at_value(text: &str) -> Option<(&str, Option<&str>)> {
    let (mut open, mut quote) = (Vec::new(), None);
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        let in_brackets = open.iter().any(|(opener, _)| *opener == '[');
        match c {
            '\\' => drop(chars.next()?),
            _ if quote.is_some() => quote = quote.filter(|quote| *quote != c),
            '"' | '\'' if in_brackets => quote = Some(c),
            '{' if at > 1 => return None,
            '{' | '[' | '(' if open.len() < MAX_NESTING && (c != '(' || in_brackets) => open.push((c, at)),
            '{' | '[' | '(' => return None,
            '}' | ']' | ')' => match (open.pop()?, c) {
                (('[', start), ']') if is_selector(text.get(start..=at)?) => {}
                (('{', _), '}') | (('(', _), ')') => {}
                _ => return None,
            },
            '=' if open.is_empty() => return Some((text.get(..at)?, text.get(at + 1..))),
            '=' if !in_brackets => return None,
            _ => {}
        }
    }
    open.is_empty().then_some((text, None))
}

fn is_selector(brackets: &str) -> bool {
    // kubectl allows more in a bare name than the standard does.
    let mut previous = ' ';
    let standard = brackets
        .replace("\\.", "_")
        .replace(|c: char| matches!(c, '-' | '/') & std::mem::replace(&mut previous, c).is_ascii_alphanumeric(), "_");
    jsonpath_rust::parser::parse_json_path(&format!("${standard}")).is_ok()
}

fn unquote(text: &str) -> &str {
    ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}
