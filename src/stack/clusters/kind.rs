//! A cluster made by kind.

use std::path::PathBuf;

use super::{Config, Files, KUBECONFIG, Provider, is_plain_name};
use crate::model::{Json, Problem, Problems};
use crate::programs::kind;
use crate::stack::{Stack, Target};

pub struct Kind {
    name: String,
    config: Option<PathBuf>,
    files: Files,
}

impl Kind {
    /// Its name is the target's choice, or else the config's, or else `STACK-TARGET`.
    pub fn new(stack: &Stack, target: &Target, name: Option<&str>, config: Option<&str>) -> Result<Self, Problems> {
        let config = config.map(|config| Config::read(stack, target, config, "kind")).transpose()?;
        let name = name.or(config.as_ref().and_then(|config| config.value.at("/name").as_str()));
        let name = name
            .map_or_else(|| format!("{}-{}", stack.name, target.name).to_lowercase().replace('_', "-"), String::from);
        if !is_plain_name(&name) {
            let problem = Problem::new(format!("{name:?} cannot name a kind cluster"));
            let place = stack.at(&format!("targets.{}.kind.name", target.name));
            return Err(problem.at(&place).hint("use lower-case letters, digits, dashes and dots").into());
        }
        Ok(Self { files: Files::of(&format!("kind.{name}"))?, name, config: config.map(|config| config.path) })
    }
}

impl Provider for Kind {
    fn describe(&self) -> String {
        format!("kind cluster {}", self.name)
    }

    fn exists(&self) -> Result<bool, Problem> {
        kind::exists(&self.name)
    }

    fn create(&self, progress: &dyn Fn(&str)) -> Result<(), Problem> {
        kind::create(&self.name, self.config.as_deref(), &self.files.prepare(KUBECONFIG)?, progress)
    }

    fn kubeconfig(&self) -> Result<PathBuf, Problem> {
        self.files.write(KUBECONFIG, kind::kubeconfig(&self.name)?)
    }

    fn delete(&self, progress: &dyn Fn(&str)) -> Result<(), Problem> {
        kind::delete(&self.name, &self.files.prepare(KUBECONFIG)?, progress)?;
        self.files.remove()
    }
}
