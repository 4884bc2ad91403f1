//! Asks the one question, on the terminal even when the manifests came through a pipe.

use std::fs::File;
use std::io::{BufRead, BufReader, IsTerminal, Write};

use super::Ui;
use crate::model::Problem;

/// Returns if the answer is yes. `stdin_was_input` says that stdin has been read for manifests.
pub async fn confirm(ui: &Ui, question: String, stdin_was_input: bool) -> anyhow::Result<()> {
    let is_attended = std::io::stdin().is_terminal() || (stdin_was_input && std::io::stderr().is_terminal());
    let answer =
        if is_attended { ui.blocking(move || ask(&super::text::harmless(question)).ok()).await? } else { None };
    match answer.map(|answer| answer.trim().to_lowercase()).as_deref() {
        Some("y" | "yes") => Ok(()),
        Some(_) => Err(Problem::new("not confirmed; nothing was changed").into()),
        None => Err(Problem::new("there is no terminal to ask on, so nothing was changed")
            .hint("pass -y to go ahead without the question")
            .into()),
    }
}

fn ask(question: &str) -> std::io::Result<String> {
    let (mut reader, mut writer): (Box<dyn BufRead>, Box<dyn Write>) =
        match File::options().read(true).write(true).open("/dev/tty") {
            Ok(terminal) => (Box::new(BufReader::new(terminal.try_clone()?)), Box::new(terminal)),
            Err(_) if std::io::stdin().is_terminal() => {
                (Box::new(std::io::stdin().lock()), Box::new(std::io::stderr()))
            }
            Err(error) => return Err(error),
        };
    write!(writer, "\n{question} [y/N] ")?;
    let mut answer = String::new();
    reader.read_line(&mut answer)?;
    Ok(answer)
}
