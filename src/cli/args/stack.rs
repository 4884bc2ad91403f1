//! `kswell stack`, and its subcommands.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};

use super::{ApplyFlags, Format, examples};

#[derive(Args)]
pub struct StackArgs {
    /// The stack file, or its directory
    #[arg(short, long, global = true, env = "KSWELL_STACK_FILE", value_name = "FILE")]
    #[arg(default_value = "kswell.yaml", value_hint = ValueHint::AnyPath)]
    pub file: PathBuf,
    /// The format of the result, on stdout. Progress and errors go to stderr
    #[arg(short, long, global = true, env = "KSWELL_OUTPUT", value_name = "FORMAT", default_value = "text")]
    pub output: Format,
    #[command(subcommand)]
    pub action: StackAction,
}

#[derive(Subcommand)]
pub enum StackAction {
    /// Write a starter stack file, with one app
    #[command(after_help = examples(&[
        ("Start a stack, and try it", "kswell stack init && kswell stack deploy -t dev"),
        ("Start one with an EKS cluster", "kswell stack init --eks"),
    ]))]
    Init {
        /// Add a target with an eksctl config that has Pod Identity
        #[arg(long)]
        eks: bool,
    },
}

/// Which targets, and with which vars.
#[derive(Args, Clone)]
pub struct TargetFlags {
    /// A target's name, or LABEL=VALUE for every target with that label (repeatable)
    #[arg(short = 't', long = "target", value_name = "TARGET", required = true)]
    pub targets: Vec<String>,
    /// Set a shared var that the stack declares (repeatable)
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = assignment)]
    pub vars: Vec<(String, String)>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("expected NAME=VALUE")
}

impl StackArgs {
    pub fn name(&self) -> &'static str {
        match self.action {
            StackAction::Init { .. } => "stack init",
        }
    }

    pub(super) fn apply_flags(&mut self) -> Option<&mut ApplyFlags> {
        match &mut self.action {
            StackAction::Init { .. } => None,
        }
    }
}
