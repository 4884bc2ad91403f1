//! From the command line to a stack and its chosen targets.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use crate::cli::Ui;
use crate::cli::args::stack::TargetFlags;
use crate::cli::exit::Usage;
use crate::model::Problem;
use crate::stack::{Stack, Target};

pub async fn load(ui: &Ui, file: &Path, flags: &TargetFlags) -> anyhow::Result<(Arc<Stack>, Vec<Target>)> {
    if ui.cluster.namespace.is_some() {
        return Err(refused("--namespace", "the stack file's `namespace` holds the records, and each app has its own"));
    }
    load_for_tenant(ui, file, flags).await
}

/// A tenant's app is its own, so `-n` applies to it.
pub async fn load_for_tenant(ui: &Ui, file: &Path, flags: &TargetFlags) -> anyhow::Result<(Arc<Stack>, Vec<Target>)> {
    // To pass over one of these would be worse than to obey it: someone who typed --sandbox would reach production.
    let redirections = [
        (ui.cluster.context.is_some(), "--context", "the target says which cluster it is"),
        (ui.cluster.sandbox, "--sandbox", "give the stack a target with `sandbox: {}`"),
        (
            ui.cluster.kubeconfig.is_some(),
            "--kubeconfig",
            "targets' contexts are looked up in KUBECONFIG or ~/.kube/config",
        ),
    ];
    if let Some((_, flag, hint)) = redirections.into_iter().find(|(is_given, ..)| *is_given) {
        return Err(refused(flag, hint));
    }
    let file = file.to_owned();
    let mut stack = ui.blocking(move || Stack::load(&file)).await??;
    for (name, value) in &flags.vars {
        stack.set_var(name, value)?;
    }
    let targets: Vec<Target> = stack.choose(&flags.targets)?.into_iter().cloned().collect();
    for (name, _) in &flags.vars {
        for target in targets.iter().filter(|target| target.overrides(name)) {
            let problem =
                Problem::new(format!("--var {name} has no effect on target {}, which sets its own", target.name));
            ui.printer.warn(&problem.at(&stack.at(&format!("targets.{}.vars.{name}", target.name))));
        }
    }
    // A fleet does this again for each of its targets.
    if let [target] = targets.as_slice() {
        stack = stack.for_target(target)?;
    }
    ui.printer.json(|| json!({"stack": stack.name}));
    Ok((stack.into(), targets))
}

fn refused(flag: &str, hint: &str) -> anyhow::Error {
    let variable = format!("KSWELL_{}", flag.trim_start_matches('-').to_uppercase());
    Usage(Problem::new(format!("{flag} (or {variable}) cannot redirect a stack's target")).hint(hint)).into()
}
