//! `stack`: one module for each subcommand, and what they share.

mod cluster;
mod deploy;
mod export;
mod fleet;
mod gate;
mod handover;
mod init;
mod load;
mod reach;
mod rotation;
mod run;
mod status;
pub mod tenant;

use crate::cli::Ui;
use crate::cli::args::stack::{StackAction, StackArgs};
use crate::cli::exit::Exit;

pub async fn stack(ui: &Ui, StackArgs { file, action, .. }: StackArgs) -> anyhow::Result<Exit> {
    match action {
        StackAction::Init { eks } => init::init(ui, &file, eks),
        StackAction::Deploy(args) => deploy::deploy(ui, &file, args, false).await,
        StackAction::Promote(args) => deploy::deploy(ui, &file, args, true).await,
        StackAction::Diff(args) => deploy::diff(ui, &file, args).await,
        StackAction::Delete(args) => deploy::delete(ui, &file, args).await,
        StackAction::Status(flags) => status::status(ui, &file, flags).await,
        StackAction::Export(args) => export::export(ui, &file, args).await,
        StackAction::Handover(args) => handover::handover(ui, &file, args).await,
        StackAction::Takeback(args) => handover::takeback(ui, &file, args).await,
        StackAction::Cluster { action } => cluster::cluster(ui, &file, action).await,
    }
}
