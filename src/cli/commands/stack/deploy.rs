//! `stack deploy`, `promote`, `diff` and `delete`, which differ only in their scope and in whether the plan is run.

use std::path::Path;

use super::export::Trace;
use super::fleet::{self, Fleet, Results};
use super::load::load;
use super::run::{self, Run};
use crate::cli::Ui;
use crate::cli::args::stack::{DeleteArgs, DeployArgs, DiffArgs, FleetFlags};
use crate::cli::exit::{self, Exit};
use crate::cli::render::summary;
use crate::cli::text::{self, Text, Tone};
use crate::model::Problem;
use crate::model::record::Counts;
use crate::stack::Scope;

/// A promotion is a deploy that insists on having a gate.
pub async fn deploy(ui: &Ui, file: &Path, args: DeployArgs, is_promotion: bool) -> anyhow::Result<Exit> {
    let FleetFlags { targets, apps, parallel } = &args.fleet;
    let (stack, targets) = load(ui, file, targets).await?;
    let needs_gate = is_promotion || args.gate.soak.is_some();
    if let Some(target) = targets.iter().find(|target| needs_gate && target.promote_from.is_none()) {
        let problem = Problem::new(format!("target {} has no `promoteFrom`, so it has no promotion gate", target.name));
        let hint = "name the target that comes before it, or use `kswell stack deploy` without --soak";
        return Err(problem.at(&stack.at(&format!("targets.{}", target.name))).hint(hint).into());
    }
    let run = Run { gate: Some(&args.gate), ..Run::new(&args.planning, Some(&args.apply)) };
    let fleet = Fleet { ui, stack: &stack, targets: &targets, parallel: *parallel };
    let results = fleet.each(async |site, entry| {
        // A secret that would stop the trace is found before a cluster is paid for.
        Trace::prepare(site, None, args.create_cluster && !args.apply.dry_run).await?;
        let is_new = run.provide(site, apps, args.create_cluster, entry).await?;
        let (target, git) = (run.open(site).await?, run::git_state(site).await);
        let trace = Trace::prepare(site, Some(&target.session.cluster), !args.apply.dry_run).await?;
        let result = run.carry_out(site, &target, Scope::Deploy(apps.clone()), git, entry).await;
        // The cluster is there whatever became of the deploy.
        if is_new && result.is_err() && !ui.interrupt.is_cancelled() {
            let failures = trace.leave(site, "Cluster creation", &[], entry).await.err().map(exit::problems_in);
            failures.iter().flatten().for_each(|problem| ui.printer.warn(problem));
        }
        let (counts, trace) = (result?, trace.unless_handed_over(site, &target.session.cluster).await?);
        let is_whole = apps.is_empty() && counts.skipped == 0;
        let cause = match (is_promotion, is_whole) {
            (true, true) => "Promotion",
            (true, false) => "Partial promotion",
            (false, true) => "Deploy",
            (false, false) => "Partial deploy",
        };
        trace.leave(site, cause, apps, entry).await.map(|()| counts)
    });
    conclude(ui, results.await).map(|_| Exit::Success)
}

pub async fn diff(ui: &Ui, file: &Path, args: DiffArgs) -> anyhow::Result<Exit> {
    let run = Run { read_only: args.read_only, ..Run::new(&args.planning, None) };
    let counts = on_each(ui, file, &args.fleet, &run, Scope::Deploy).await?;
    Ok(exit_of_diff(&counts, args.exit_code))
}

pub fn exit_of_diff(counts: &[Counts], exit_code: bool) -> Exit {
    let is_pending = counts.iter().any(|counts| counts.changes() + counts.skipped > 0);
    if is_pending && exit_code { Exit::ChangesPending } else { Exit::Success }
}

pub async fn delete(ui: &Ui, file: &Path, args: DeleteArgs) -> anyhow::Result<Exit> {
    let run = Run::new(&args.planning, Some(&args.apply));
    on_each(ui, file, &args.fleet, &run, Scope::Delete).await.map(|_| Exit::Success)
}

async fn on_each(
    ui: &Ui,
    file: &Path,
    flags: &FleetFlags,
    run: &Run<'_>,
    scope: fn(Vec<String>) -> Scope,
) -> anyhow::Result<Vec<Counts>> {
    let (stack, targets) = load(ui, file, &flags.targets).await?;
    let fleet = Fleet { ui, stack: &stack, targets: &targets, parallel: flags.parallel };
    let results = fleet.each(async |site, entry| {
        run.carry_out(site, &run.open(site).await?, scope(flags.apps.clone()), None, entry).await
    });
    conclude(ui, results.await)
}

fn conclude(ui: &Ui, results: Results<Counts>) -> anyhow::Result<Vec<Counts>> {
    if results.len() > 1 {
        let rows = results.iter().map(|(target, result)| match result {
            Ok(counts) => {
                vec![Text::plain(&target.name), Text::new(Tone::Good, "ok"), Text::plain(summary::shorthand(counts))]
            }
            Err(_) => vec![Text::plain(&target.name), Text::new(Tone::Bad, "failed"), Text::plain("-")],
        });
        let table = text::table(&["TARGET", "RESULT", "CHANGES"], rows.collect());
        ui.printer.result("Targets", [vec![Text::default()], table].concat());
    }
    Ok(fleet::all(results)?)
}
