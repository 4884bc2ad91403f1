//! `rollback`, by request or after a failed deploy: an ordinary plan whose input is an earlier revision.

use std::collections::BTreeSet;

use serde_json::json;

use crate::cli::args::{ApplyFlags, Included, PlanFlags, RollbackArgs};
use crate::cli::connect::{self, Target};
use crate::cli::exit::{self, Exit};
use crate::cli::render::json;
use crate::cli::{Ui, rollout};
use crate::engine::{self, Approval, Report, Rollback};
use crate::model::record::Outcome;
use crate::model::{AppId, ObjectId, Problem, Problems};
use crate::plan::{Action, Guard, Request};

pub async fn rollback(ui: &Ui, args: RollbackArgs) -> anyhow::Result<Exit> {
    let target = connect::open(ui, args.planning.timeout).await?;
    let wanted = Rollback {
        to: args.to,
        secrets: args.include.contains(&Included::Secrets),
        crds: args.include.contains(&Included::Crds),
    };
    let request = prepare(ui, &target, &[target.app(&args.app.name)], &wanted, &args.planning, &args.apply).await?;
    if args.apply.dry_run {
        return rollout::dry_run(ui, &target, request, &args.planning).await;
    }
    let report = rollout::roll_out(ui, &target, request, &args.planning, args.apply.consent(false), async || {
        args.apply.settings()
    })
    .await?;
    if args.to.is_none() && report.plan.counts().changes() + report.plan.counts().skipped == 0 {
        ui.printer
            .notice("that revision has nothing to restore; `kswell history` lists the others, and --to picks one");
    }
    Ok(Problems::unless(report.problems, Exit::Success)?)
}

async fn prepare(
    ui: &Ui,
    target: &Target,
    apps: &[AppId],
    wanted: &Rollback,
    planning: &PlanFlags,
    apply: &ApplyFlags,
) -> anyhow::Result<Request> {
    let mut request = rollout::request(target, Vec::new(), planning, apply.wait)?;
    for app in apps {
        let (app_request, revision, warnings) =
            ui.unless_interrupted(engine::rollback_request(&target.session, app, wanted)).await??;
        ui.printer.notice(&format!("rolling app {app} back to revision {} of {:.0}", revision.number, revision.time));
        request.apps.push(app_request);
        request.warnings.extend(warnings);
    }
    Ok(request)
}

/// Rolls back each app that the run left failed, and adds to the report's problems how that went.
pub async fn after_failure(ui: &Ui, target: &Target, report: &mut Report, planning: &PlanFlags, apply: &ApplyFlags) {
    let deployed = report.plan.context.request.apps.iter().zip(&report.summaries);
    let failed = deployed.filter_map(|(app, summary)| {
        Some((app.id.clone(), summary.as_ref().filter(|summary| summary.outcome == Outcome::Failed)?))
    });
    let (apps, stranded): (Vec<_>, Vec<_>) = failed.partition(|(_, summary)| summary.rollback_target().is_some());
    let apps: Vec<AppId> = apps.into_iter().map(|(app, _)| app).collect();
    let Some(last) = report.problems.last_mut() else { return };
    last.hints.extend(
        stranded
            .iter()
            .map(|(app, _)| format!("app {app} stays as it is: it has no earlier successful revision to roll back to")),
    );
    if apps.is_empty() {
        return;
    }
    let suggests_no_rollback = |hint: &String| !hint.starts_with("`kswell rollback");
    last.hints.retain(|hint| suggests_no_rollback(hint) && hint != engine::NOTHING_PRUNED);
    ui.printer.notice(&format!("the deploy failed: {}", last.message));
    let rolling_back = async {
        let mut request = prepare(ui, target, &apps, &Rollback::default(), planning, apply).await?;
        // Going on with a takeover would prune whatever of the old tool's the earlier revision lacks.
        request.options.adopt = false;
        // Nobody has seen this plan, so it deletes only what the failed run created, and lifts no guard for that but one.
        request.options.allowed = vec![Guard::MassDelete];
        let created = report.plan.steps.iter().filter(|step| step.action == Action::Create);
        let created: BTreeSet<ObjectId> = created.map(|step| step.id.clone()).collect();
        request.apps.iter_mut().for_each(|app| app.prunable = Some(created.clone()));
        let planned = engine::plan(&target.session, request.into()).await?;
        rollout::present(ui, target, &planned, planning, false);
        let rolled_back = rollout::perform(ui, target, planned, Approval::Any, &apply.settings()).await;
        ui.printer.json(|| json!({"rollback": json::plan(&rolled_back.plan, Some(&rolled_back))}));
        anyhow::Ok(Problems::unless(rolled_back.problems, rolled_back.outcome)?)
    };
    match rolling_back.await {
        Ok(outcome) => {
            let extent = if outcome == Outcome::Partial { " in part, since changes were skipped" } else { "" };
            last.hints.extend(apps.iter().map(|app| format!("app {app} was rolled back{extent}")));
        }
        Err(error) => {
            let failed_too = |problem: Problem| Problem {
                message: format!("the rollback failed too: {}", problem.message),
                hints: problem.hints.into_iter().filter(suggests_no_rollback).collect(),
                ..problem
            };
            report.problems.extend(exit::problems_in(error).into_iter().map(failed_too));
        }
    }
}
