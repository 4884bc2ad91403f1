//! Holds a deploy to its target's promotion gate.

use serde_json::{Value, json};

use super::reach::{Patience, Site};
use crate::cli::args::stack::GateFlags;
use crate::cli::text::{Text, Tone};
use crate::cli::{connect, exit};
use crate::model::{Json, Problem, Problems};
use crate::stack::{Gate, SourceDigest, Verdict};

const OVERRIDE: &str = "nothing was changed; --skip-gate overrides the gate, and is recorded in the history";

/// An error unless every app passes. `None` if there is no gate, or it is skipped.
pub async fn enforce(
    site: Site<'_>,
    flags: &GateFlags,
    sources: &[(String, SourceDigest)],
    entry: &mut Value,
) -> anyhow::Result<Option<Verdict>> {
    let Some(from) = site.target.promote_from.as_ref().filter(|_| !sources.is_empty()) else { return Ok(None) };
    entry.put(&["gate"], json!({"from": from, "skipped": flags.skip_gate, "passed": [], "ungated": [], "refused": []}));
    if flags.skip_gate {
        return Ok(None);
    }
    let upstream = Site { target: site.stack.target(from)?, ..site };
    let judging = async {
        let opened = upstream.open(connect::READING, Patience::Never).await?;
        let gate = Gate { stack: site.stack, target: site.target, upstream: upstream.target, soak: flags.soak };
        anyhow::Ok(site.ui.unless_interrupted(gate.judge(&opened.session, opened.is_simulated, sources)).await??)
    };
    let mut problems: Vec<Problem> = match judging.await {
        Ok(verdict) => {
            let (refused, problems): (Vec<String>, Vec<Problem>) = verdict.refusals.iter().cloned().unzip();
            for (key, names) in [("passed", &verdict.passed), ("ungated", &verdict.ungated), ("refused", &refused)] {
                entry.put(&["gate", key], json!(names));
            }
            if problems.is_empty() {
                return Ok(Some(verdict));
            }
            problems
        }
        Err(error) => {
            let context = format!("the promotion gate of {} cannot check {from}", site.target.name);
            let explain = |problem: Problem| Problem { message: format!("{context}: {}", problem.message), ..problem };
            exit::problems_in(error).into_iter().map(explain).collect()
        }
    };
    if let Some(last) = problems.last_mut() {
        last.hints.push(OVERRIDE.into());
    }
    Err(Problems(problems).into())
}

/// What the gate would say to a deploy, as warnings for a diff.
pub async fn preview(site: Site<'_>, sources: &[(String, SourceDigest)], entry: &mut Value) -> Vec<Problem> {
    let refusal = enforce(site, &GateFlags { soak: None, skip_gate: false }, sources, entry).await.err();
    let warning = |mut problem: Problem| {
        problem.hints.retain(|hint| hint != OVERRIDE);
        Problem { message: format!("a deploy would be refused: {}", problem.message), ..problem }
    };
    refusal.into_iter().flat_map(exit::problems_in).map(warning).collect()
}

pub fn describe(site: Site, verdict: &Verdict) -> Vec<Text> {
    let (target, from) = (&site.target.name, site.target.promote_from.as_deref().unwrap_or_default());
    let lines = [
        (Tone::Good, format!("the same as on {from}, and healthy there"), &verdict.passed),
        (Tone::Caution, format!("ungated, since {from} does not run them"), &verdict.ungated),
    ];
    let filled = lines.into_iter().filter(|(.., names)| !names.is_empty());
    filled
        .map(|(tone, what, names)| Text::new(tone, format!("gate of {target}: {what}: {}", names.join(", "))))
        .collect()
}
