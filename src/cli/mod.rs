//! The command line.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::model::Problem;
use crate::sandbox::{self, Options, Sandbox};

#[derive(Parser)]
enum Command {
    Sandbox {
        #[arg(long, global = true, default_value = "default")]
        name: String,
        #[command(subcommand)]
        action: Action,
    },
}

#[derive(Subcommand)]
enum Action {
    Up {
        #[arg(long)]
        kubernetes_version: Option<String>,
        #[arg(long)]
        webhooks: bool,
        #[arg(long, hide = true)]
        owner_pid: Option<u32>,
    },
    Down,
    Status,
    Kubeconfig,
    #[command(hide = true)]
    Serve {
        dir: PathBuf,
    },
}

pub fn main() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.map_err(|error| Problem::new(error.to_string())).and_then(|runtime| runtime.block_on(run())) {
        Ok(text) => writeln!(std::io::stdout(), "{text}").map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
        Err(problem) => {
            writeln!(std::io::stderr(), "error: {problem}").ok();
            ExitCode::FAILURE
        }
    }
}

async fn run() -> Result<String, Problem> {
    let Command::Sandbox { name, action } = Command::parse();
    let running = || Sandbox::named(&name)?.status().ok_or_else(|| Problem::new("the sandbox is not running"));
    match action {
        Action::Up { kubernetes_version, webhooks, owner_pid } => {
            let options = Options { kubernetes_version, webhooks, owner_pid };
            let progress = |line: &str| drop(writeln!(std::io::stderr(), "{line}"));
            Ok(Sandbox::named(&name)?.up(&options, &progress).await?.server)
        }
        Action::Down => Ok(if Sandbox::named(&name)?.down().await? { "stopped" } else { "not running" }.into()),
        Action::Status => Ok(running()?.server),
        Action::Kubeconfig => Ok(running()?.kubeconfig.display().to_string()),
        Action::Serve { dir } => sandbox::serve(&dir).await.map(|()| String::new()),
    }
}
