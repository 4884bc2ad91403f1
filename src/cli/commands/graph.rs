//! `graph`: the order of a deploy, from the files alone.

use super::input;
use crate::cli::Ui;
use crate::cli::args::{GraphArgs, GraphFormat};
use crate::cli::exit::Exit;
use crate::cli::render::graph::Drawing;
use crate::plan::{self, Options, Request};

pub async fn graph(ui: &Ui, args: GraphArgs) -> anyhow::Result<Exit> {
    let (apps, warnings) =
        input::load(ui, &args.input).await?.into_apps(ui.cluster.namespace.as_deref().unwrap_or("default"));
    warnings.iter().for_each(|warning| ui.printer.warn(warning));
    let request =
        Request { apps, options: Options { unordered: args.unordered, ..Options::default() }, ..Request::default() };
    let (objects, graph) = plan::offline_graph(&request)?;
    let drawing = Drawing { request: &request, objects: &objects, graph: &graph };
    match args.output {
        GraphFormat::Text | GraphFormat::Markdown => ui.printer.result("Order", drawing.text()),
        GraphFormat::Json => ui.printer.json(|| drawing.json()),
        GraphFormat::Dot => ui.printer.out_verbatim(&drawing.dot()),
        GraphFormat::Mermaid => ui.printer.out_verbatim(&drawing.mermaid()),
    }
    Ok(Exit::Success)
}
