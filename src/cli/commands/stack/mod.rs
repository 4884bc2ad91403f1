//! `stack`: one module for each subcommand, and what they share.

mod init;
mod load;

use crate::cli::Ui;
use crate::cli::args::stack::{StackAction, StackArgs};
use crate::cli::exit::Exit;

pub async fn stack(ui: &Ui, StackArgs { file, action, .. }: StackArgs) -> anyhow::Result<Exit> {
    match action {
        StackAction::Init { eks } => init::init(ui, &file, eks),
    }
}
