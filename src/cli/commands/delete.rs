//! `delete`: a plan with nothing desired.

use crate::cli::args::DeleteArgs;
use crate::cli::exit::Exit;
use crate::cli::{Ui, connect, rollout};
use crate::model::Problems;
use crate::plan::AppRequest;

pub async fn delete(ui: &Ui, args: DeleteArgs) -> anyhow::Result<Exit> {
    if let Some(file) = &args.tenant.stack {
        return super::stack::tenant::delete(ui, file, &args).await;
    }
    let target = connect::open(ui, args.planning.timeout).await?;
    let apps = vec![AppRequest::delete(target.app(&args.app.name))];
    let request = rollout::request(&target, apps, &args.planning, args.apply.wait)?;
    if args.apply.dry_run {
        return rollout::dry_run(ui, &target, request, &args.planning).await;
    }
    let report = rollout::roll_out(ui, &target, request, &args.planning, args.apply.consent(false), async || {
        args.apply.settings()
    })
    .await?;
    Ok(Problems::unless(report.problems, Exit::Success)?)
}
