//! `deploy`, `diff` and `delete` with `--stack`: an app from outside the stack, with the on-demand apps that it uses.

use std::path::Path;

use serde_json::json;

use super::deploy::exit_of_diff;
use super::load::load_for_tenant;
use super::reach::Site;
use super::run::Run;
use crate::cli::Ui;
use crate::cli::args::stack::{GateFlags, TargetFlags, TenantFlags};
use crate::cli::args::{DeleteArgs, DeployArgs, DiffArgs, InputFlags};
use crate::cli::commands::input;
use crate::cli::exit::Exit;
use crate::model::record::Counts;
use crate::plan::AppRequest;
use crate::stack::Scope;

enum Subject<'a> {
    Paths(&'a InputFlags),
    Deleted(&'a str),
}

pub async fn deploy(ui: &Ui, file: &Path, args: &DeployArgs) -> anyhow::Result<Exit> {
    // What the request brings with it from the stack is held to the target's gate.
    let gate = GateFlags { soak: None, skip_gate: args.skip_gate };
    let run = Run {
        gate: Some(&gate),
        stdin_was_input: args.input.reads_stdin(),
        ..Run::new(&args.planning, Some(&args.apply))
    };
    carry_out(ui, file, &args.tenant, &run, Subject::Paths(&args.input)).await.map(|_| Exit::Success)
}

pub async fn diff(ui: &Ui, file: &Path, args: &DiffArgs) -> anyhow::Result<Exit> {
    let run = Run { read_only: args.read_only, ..Run::new(&args.planning, None) };
    let counts = carry_out(ui, file, &args.tenant, &run, Subject::Paths(&args.input)).await?;
    Ok(exit_of_diff(&[counts], args.exit_code))
}

pub async fn delete(ui: &Ui, file: &Path, args: &DeleteArgs) -> anyhow::Result<Exit> {
    let run = Run::new(&args.planning, Some(&args.apply));
    carry_out(ui, file, &args.tenant, &run, Subject::Deleted(&args.app.name)).await.map(|_| Exit::Success)
}

async fn carry_out(
    ui: &Ui,
    file: &Path,
    flags: &TenantFlags,
    run: &Run<'_>,
    subject: Subject<'_>,
) -> anyhow::Result<Counts> {
    let (stack, _) = load_for_tenant(ui, file, &TargetFlags { targets: Vec::new(), vars: flags.vars.clone() }).await?;
    let target = stack.target(flags.target.as_deref().unwrap_or_default())?;
    let stack = stack.for_target(target)?.into();
    let site = Site { ui, stack: &stack, target, in_fleet: false };
    let (target, apps, git) = match subject {
        Subject::Paths(paths) => {
            let input = input::load(ui, paths).await?;
            let target = run.open(site).await?;
            let (apps, warnings) = input.into_apps(&target.namespace);
            warnings.iter().for_each(|warning| ui.printer.warn(warning));
            (target, apps, input::git_state(ui, paths).await)
        }
        Subject::Deleted(name) => {
            let target = run.open(site).await?;
            let apps = vec![AppRequest::delete(target.app(name))];
            (target, apps, None)
        }
    };
    let mut fields = json!({});
    let result = run.carry_out(site, &target, Scope::Tenant(apps), git, &mut fields).await;
    ui.printer.json(|| fields);
    result
}
