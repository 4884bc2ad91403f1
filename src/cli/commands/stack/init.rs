//! `stack init`.

use std::path::Path;

use serde_json::json;

use crate::cli::Ui;
use crate::cli::exit::Exit;
use crate::cli::text::Text;
use crate::stack;

pub fn init(ui: &Ui, file: &Path, eks: bool) -> anyhow::Result<Exit> {
    let files: Vec<String> = stack::write_starter(file, eks)?.iter().map(|path| path.display().to_string()).collect();
    ui.printer.json(|| json!({"files": files}));
    ui.printer.result("Stack", files.iter().map(|path| Text::plain(format!("wrote {path}"))).collect());
    ui.printer.notice("`kswell stack deploy -t dev` tries it in a sandbox");
    Ok(Exit::Success)
}
