//! `rollback`, by request or after a failed deploy: an ordinary plan whose input is an earlier revision.

use serde_json::json;

use crate::cli::args::{ApplyFlags, Included, PlanFlags, RollbackArgs};
use crate::cli::connect::{self, Target};
use crate::cli::exit::{self, Exit};
use crate::cli::render::json;
use crate::cli::{Ui, rollout};
use crate::engine::{self, Approval, Report, Rollback};
use crate::model::record::{Outcome, Summary};
use crate::model::{AppId, Problem, Problems};
use crate::plan::Request;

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
    let failed = report
        .plan
        .context
        .request
        .apps
        .iter()
        .zip(&report.summaries)
        .filter_map(|(app, summary)| Some((app, summary.as_ref()?)));
    let can_return = |summary: &Summary| summary.outcome == Outcome::Failed && summary.rollback_target().is_some();
    let apps: Vec<AppId> = failed.filter(|(_, summary)| can_return(summary)).map(|(app, _)| app.id.clone()).collect();
    let Some(last) = report.problems.last_mut() else { return };
    if apps.is_empty() {
        return last.hints.push("there is no earlier successful revision to roll back to".into());
    }
    last.hints.retain(|hint| !hint.starts_with("`kswell rollback"));
    ui.printer.notice(&format!("the deploy failed: {}", last.message));
    let rolling_back = async {
        let mut request = prepare(ui, target, &apps, &Rollback::default(), planning, apply).await?;
        // Going on with a takeover would prune whatever of the old tool's the earlier revision lacks.
        request.options.adopt = false;
        let planned = engine::plan(&target.session, request.into()).await?;
        rollout::present(ui, target, &planned, planning, false);
        let rolled_back = rollout::perform(ui, target, planned, Approval::Any, &apply.settings()).await;
        ui.printer.json(|| json!({"rollback": json::plan(&rolled_back.plan, Some(&rolled_back))}));
        anyhow::Ok(Problems::unless(rolled_back.problems, ())?)
    };
    match rolling_back.await {
        Ok(()) => last.hints.push("it was rolled back".into()),
        Err(error) => {
            let failed_too = |problem: Problem| Problem {
                message: format!("the rollback failed too: {}", problem.message),
                ..problem
            };
            report.problems.extend(exit::problems_in(error).into_iter().map(failed_too));
        }
    }
}
