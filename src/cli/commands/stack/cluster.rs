//! `stack cluster up` and `down`.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::export::Trace;
use super::fleet::{self, Fleet};
use super::load::load;
use super::reach::Site;
use crate::cli::args::stack::ClusterAction;
use crate::cli::exit::Exit;
use crate::cli::text::Text;
use crate::cli::{Ui, prompt};
use crate::model::{Json, Problem};
use crate::stack::clusters::Provider;

pub async fn cluster(ui: &Ui, file: &Path, action: ClusterAction) -> anyhow::Result<Exit> {
    let (ClusterAction::Up(flags) | ClusterAction::Down(flags)) = &action;
    let (stack, targets) = load(ui, file, &flags.targets).await?;
    let (fleet, terminal) = (Fleet { ui, stack: &stack, targets: &targets, parallel: flags.parallel }, Mutex::new(()));
    let results = fleet.each(async |site, entry| {
        let provider = provider(site).await?;
        let (exists, description) = (site.exists(&provider).await?, provider.describe());
        let trace = Trace::prepare(site, None, matches!(action, ClusterAction::Up(_)) && !exists).await?;
        let state = match action {
            ClusterAction::Up(_) if exists => "exists",
            ClusterAction::Up(_) => {
                site.with(&provider, |provider, _| provider.check()).await??;
                site.create(&provider).await.map(|()| "created")?
            }
            ClusterAction::Down(_) if !exists => "absent",
            ClusterAction::Down(_) => {
                if !flags.yes {
                    let _terminal = terminal.lock().await;
                    prompt::confirm(ui, format!("Delete {description}, and everything in it?"), false).await?;
                }
                site.with(&provider, |provider, progress| provider.delete(progress)).await?.map(|()| "deleted")?
            }
        };
        entry.put(&["provisioned"], json!({"description": description, "state": state, "kubeconfig": Value::Null}));
        let mut lines = vec![Text::plain(format!("{}: {description}: {state}", site.target.name))];
        if let ClusterAction::Up(_) = action {
            let kubeconfig = site.kubeconfig(&provider).await?.display().to_string();
            lines.push(Text::plain(format!("kubeconfig: {kubeconfig}")));
            entry.put(&["provisioned", "kubeconfig"], kubeconfig.into());
        }
        ui.printer.result("Cluster", lines);
        trace.leave(site, "Cluster creation", &[], entry).await
    });
    fleet::all(results.await)?;
    Ok(Exit::Success)
}

async fn provider(site: Site<'_>) -> anyhow::Result<Arc<dyn Provider>> {
    let name = &site.target.name;
    Ok(site.provider().await?.ok_or_else(|| {
        Problem::new(format!("the cluster of target {name} is not kswell's to create or delete"))
            .at(&site.stack.at(&format!("targets.{name}")))
            .hint("only `sandbox`, `kind` and `eksctl` targets are")
    })?)
}
