//! The command line: flags to settings, questions, rendering and the exit status. The only code that prints.

mod args;
mod commands;
mod connect;
mod exit;
mod printer;
mod progress;
mod prompt;
mod render;
mod rollout;
mod signals;
mod text;

use std::process::ExitCode;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use self::args::{Cli, ClusterFlags, Command, Format};
use self::exit::Exit;
use self::printer::Printer;

/// What every command gets besides its own flags.
struct Ui {
    printer: Arc<Printer>,
    cluster: ClusterFlags,
    interrupt: CancellationToken,
}

pub fn main() -> ExitCode {
    let Cli { command, cluster, .. } = match args::parse() {
        Ok(cli) => cli,
        Err(error) => return exit::after_parsing(&error),
    };
    let (name, format) = (command.name(), command.format());
    let ui = Ui { printer: Printer::new(format).into(), cluster, interrupt: CancellationToken::new() };
    // One thread is enough to keep an API server busy, and leaves the other cores to a local one.
    let result =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(anyhow::Error::from).and_then(
            |runtime| {
                let result = tokio::task::LocalSet::new().block_on(&runtime, async {
                    if !command.handles_signals_itself() {
                        signals::listen(&ui)?;
                    }
                    run(&ui, command).await
                });
                // A thread may still be blocked on the terminal.
                runtime.shutdown_background();
                result
            },
        );
    exit::conclude(&ui.printer, name, result, ui.interrupt.is_cancelled())
}

async fn run(ui: &Ui, command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Deploy(args) => commands::deploy::deploy(ui, args).await,
        Command::Diff(args) => commands::deploy::diff(ui, args).await,
        Command::Graph(args) => commands::graph::graph(ui, args).await,
        Command::Delete(args) => commands::delete::delete(ui, args).await,
        Command::Rollback(args) => commands::rollback::rollback(ui, args).await,
        Command::Status(args) => commands::status::status(ui, args).await,
        Command::Logs(args) => commands::logs::logs(ui, args).await,
        Command::History(args) => commands::history::history(ui, args).await,
        Command::List(args) => commands::list::list(ui, args).await,
        Command::Stack(args) => commands::stack::stack(ui, args).await,
        Command::Sandbox(args) => commands::sandbox::sandbox(ui, args).await,
        Command::Completions { shell } => {
            ui.printer.out_verbatim(&args::completions(shell));
            Ok(Exit::Success)
        }
    }
}

impl Ui {
    fn format(&self) -> Format {
        self.printer.format()
    }

    /// Runs work that blocks, such as reading a pipe, without becoming deaf to Ctrl-C.
    async fn blocking<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
        Ok(self.unless_interrupted(tokio::task::spawn_blocking(work)).await??)
    }

    async fn unless_interrupted<T>(&self, work: impl Future<Output = T>) -> anyhow::Result<T> {
        self.interrupt.run_until_cancelled(work).await.ok_or_else(|| anyhow::anyhow!("interrupted"))
    }
}
