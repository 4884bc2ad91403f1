//! A chart's objects. Vars are replaced in its values files, and the chart's own text is left alone.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value};

use super::render::{Renderer, is_open, placed};
use super::vars::Vars;
use crate::manifest::{self, Loaded, Reader};
use crate::model::{FieldPath, Json, Problem, Problems, Segment};
use crate::programs::helm::{self, Release};
use crate::source;
use crate::stack::App;

struct Values {
    merged: Value,
    hold_secrets: bool,
    unmet: Vec<Problem>,
}

/// The objects, and the vars that had no value.
pub fn read(
    renderer: &Renderer,
    app: &App,
    namespace: &str,
    apis: &BTreeSet<String>,
) -> Result<(Loaded, Vec<Problem>), Problems> {
    let field = format!("apps.{}.chart", app.name);
    let chart = renderer.stack.path(renderer.target, &app.path, &field)?;
    if !chart.exists() {
        let problem = Problem::new(format!("chart {} does not exist", chart.display())).at(&renderer.stack.at(&field));
        return Err(problem.hint("a chart is a local directory or archive; `helm pull` fetches one").into());
    }
    let render = |values: &Value| {
        let kubernetes_version = renderer.capabilities.kubernetes_version.as_deref();
        let values = manifest::to_yaml(values);
        let release = Release { name: &app.name, namespace, chart: &chart, values, kubernetes_version, apis };
        let output = helm::template(release).map_err(|problem| problem.at(&renderer.stack.at(&field)))?;
        load(&chart, &output)
    };
    let values = merged_values(renderer, app, &renderer.vars)?;
    // An error may quote any part of a secret, so the one that is shown comes from a render without them.
    let without_secrets = || {
        let stand_ins = merged_values(renderer, app, &Vars::withheld(renderer.stack, renderer.target));
        let Err(Problems(mut problems)) = stand_ins.and_then(|values| render(&values.merged)) else {
            let problem = Problem::new(format!("chart {} fails with the value of a `fromEnv` var", chart.display()))
                .detail("the error is not shown, since it may quote the secret")
                .hint("check that the templates quote the value, as in {{ .Values.password | quote }}");
            return vec![problem.at(&renderer.stack.at(&field))];
        };
        let note = "this is from a render with stand-ins for the `fromEnv` vars; their real values fail too";
        problems.last_mut().into_iter().for_each(|last| last.hints.push(note.into()));
        problems
    };
    let mut loaded = render(&values.merged).map_err(|problems| {
        Problems([values.unmet.clone(), if values.hold_secrets { without_secrets() } else { problems.0 }].concat())
    })?;
    if values.hold_secrets {
        // A template may encode or hash a secret, so whatever changes with the secrets is secret.
        let twin = render(&merged_values(renderer, app, &renderer.vars.disguised())?.merged).unwrap_or_default();
        let twins: HashMap<_, _> = twin.manifests.iter().map(|twin| (twin.id(), &twin.body)).collect();
        let spellings: Vec<String> =
            renderer.vars.secrets().flat_map(|secret| [secret.into(), BASE64_STANDARD.encode(secret)]).collect();
        for manifest in &mut loaded.manifests {
            let twin = twins.get(&manifest.id()).copied();
            if twin.is_none() {
                let message = format!("{}: all of its values are hidden", manifest.id());
                let why = "the chart does not render it with other secrets, so any field may be made from one";
                loaded.warnings.push(Problem::new(message).detail(why).at(&renderer.stack.at(&field)));
            }
            secret_fields(&manifest.body, twin, &spellings, FieldPath::default(), &mut manifest.sensitive);
            // Paths are shown and stored. A key that the twin has too matches only by chance.
            let is_secret = |key: &String| spellings.iter().any(|spelling| key.contains(spelling));
            let is_keyed = |path: &FieldPath| {
                let has_secret_key =
                    path.0.iter().any(|segment| matches!(segment, Segment::Key(key) if is_secret(key)));
                has_secret_key && twin.is_none_or(|twin| path.get(twin).is_none())
            };
            if manifest.sensitive.iter().any(is_keyed) {
                let problem = Problem::new(format!(
                    "{}: a `fromEnv` var is a secret, and the chart makes a key of it",
                    manifest.id()
                ));
                return Err(problem.at(&renderer.stack.at(&field)).hint("use a plain var there").into());
            }
        }
    }
    Ok((loaded, values.unmet))
}

fn load(chart: &Path, output: &[u8]) -> Result<Loaded, Problems> {
    let mut reader = Reader::default();
    reader.read(&format!("<helm template {}>", chart.display()), output, &[]);
    reader.finish()
}

fn merged_values(renderer: &Renderer, app: &App, vars: &Vars) -> Result<Values, Problems> {
    let mut values = Values { merged: Map::new().into(), hold_secrets: false, unmet: Vec::new() };
    for (index, written) in app.values.iter().enumerate() {
        let field = format!("apps.{}.values[{index}]", app.name);
        let path = renderer.stack.path(renderer.target, written, &field)?;
        let bytes = source::read_file(&path).map_err(|problem| problem.at(&renderer.stack.at(&field)))?;
        for (mut document, origin) in manifest::parse_values(&path.display().to_string(), &bytes)? {
            if !document.is_object() {
                return Err(Problem::new("a values file must hold a map").at(&origin).into());
            }
            let filled = vars.in_value(&mut document);
            values.hold_secrets |= !filled.secret_fields.is_empty();
            values.unmet.extend(filled.problems.into_iter().map(|(path, problem)| placed(problem, &origin, &path)));
            merge(&mut values.merged, document);
        }
    }
    Ok(values)
}

/// As helm merges its `--values`: maps by key, and anything else, null too, whole.
fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value))
        }
        (base, over) => *base = over,
    }
}

/// Without a twin, as when the chart refused the other secrets, every field that can be hidden is.
fn secret_fields(
    value: &Value,
    twin: Option<&Value>,
    spellings: &[String],
    path: FieldPath,
    found: &mut Vec<FieldPath>,
) {
    match value {
        Value::Object(_) => value.entries("").for_each(|(key, child)| {
            secret_fields(child, twin.map(|twin| &twin[key]), spellings, path.child(key), found)
        }),
        Value::Array(items) => items.iter().enumerate().for_each(|(index, child)| {
            secret_fields(child, twin.map(|twin| &twin[index]), spellings, path.child(index), found)
        }),
        _ => {
            let is_spelt = || {
                let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                spellings.iter().any(|spelling| text.contains(spelling))
            };
            if twin.map_or_else(|| !is_open(&path) || is_spelt(), |twin| twin != value) {
                found.push(path);
            }
        }
    }
}
