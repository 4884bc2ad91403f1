//! Ends every command: prints its errors and its document, and picks the exit status.

use std::process::ExitCode;

use super::args::Format;
use super::printer::Printer;
use super::render::{json, markdown};
use super::text::Text;
use crate::model::{Problem, Problems, count};

/// The rest are counted, and still listed in full by `-o json`.
const ERRORS_SHOWN: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success,
    Failure,
    Usage,
    ChangesPending,
    /// Only for kapp's `--diff-exit-status`.
    KappNoChanges,
    Interrupted,
}

impl Exit {
    fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failure => 1,
            Self::Usage | Self::KappNoChanges => 2,
            Self::ChangesPending => 3,
            Self::Interrupted => 130,
        }
    }
}

/// A mistake in the command line that clap cannot see.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Usage(pub Problem);

pub fn problems_in(error: anyhow::Error) -> Vec<Problem> {
    let error = match error.downcast::<Problems>() {
        Ok(problems) => return problems.0,
        Err(other) => other,
    };
    let single = error.downcast::<Problem>().or_else(|error| error.downcast::<Usage>().map(|usage| usage.0));
    vec![single.unwrap_or_else(|error| Problem::new(format!("{error:#}")))]
}

pub fn report(printer: &Printer, problems: &[Problem]) {
    problems.iter().take(ERRORS_SHOWN).for_each(|problem| printer.error(problem));
    if problems.len() > ERRORS_SHOWN {
        printer.err([Text::plain(format!("and {}", count(problems.len() - ERRORS_SHOWN, "more error")))]);
    }
}

pub fn conclude(printer: &Printer, command: &str, result: anyhow::Result<Exit>, interrupted: bool) -> ExitCode {
    let (exit, problems) = match result {
        Ok(exit) => (exit, Vec::new()),
        Err(error) if interrupted => (Exit::Interrupted, problems_in(error)),
        Err(error) if error.is::<Usage>() => (Exit::Usage, problems_in(error)),
        Err(error) => (Exit::Failure, problems_in(error)),
    };
    report(printer, &problems);
    print_document(printer, command, exit, &problems)
}

fn print_document(printer: &Printer, command: &str, exit: Exit, problems: &[Problem]) -> ExitCode {
    let document = std::mem::take(&mut *printer.document());
    match printer.format() {
        Format::Json => printer.out_verbatim(&json::document(command, exit.code(), document, problems)),
        Format::Markdown => printer.out_verbatim(&markdown::document(command, document, problems)),
        Format::Text => {}
    }
    exit.code().into()
}

/// Help, the version, or a usage error. A script that asked for JSON gets it even now.
pub fn after_parsing(error: &clap::Error) -> ExitCode {
    let _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    let words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let is_json = |word: &String| matches!(word.as_str(), "-ojson" | "-o=json" | "--output=json");
    let asks_for_json = words.iter().any(is_json)
        || words
            .windows(2)
            .any(|pair| matches!(pair, [flag, value] if (flag == "-o" || flag == "--output") && value == "json"));
    let message = error.to_string();
    let problem = Problem::new(message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "));
    print_document(&Printer::new(if asks_for_json { Format::Json } else { Format::Text }), "", Exit::Usage, &[problem])
}
