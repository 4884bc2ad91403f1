//! An EKS cluster, made by eksctl from the user's own config.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Config, Files, KUBECONFIG, Provider, is_plain_name};
use crate::model::{Json, Problem, Problems, digest};
use crate::programs::{self, eksctl};
use crate::stack::{Stack, Target};

/// Holds the digest of the config that the cluster was created from, or [`UNFINISHED`].
const CREATED_FROM: &str = "created-from";
const UNFINISHED: &str = "unfinished";
const POD_IDENTITY_AGENT: &str = "eks-pod-identity-agent";

type Check = fn(&Config) -> Vec<Problem>;

/// Mistakes that eksctl finds late, or not at all. Its published schema refuses valid files, so it is not used.
const CHECKS: &[Check] = &[is_a_cluster_config, version_is_a_string, has_pod_identity_agent, associations_are_complete];

pub struct Eks {
    cluster: eksctl::Cluster,
    config: Config,
    files: Files,
}

impl Eks {
    pub fn new(stack: &Stack, target: &Target, config: &str) -> Result<Self, Problems> {
        let config = Config::read(stack, target, config, "eksctl")?;
        let read = |key: &str, example: &str| {
            let text = config.value.at("/metadata")[key].as_str().filter(|text| is_plain_name(text));
            text.map(String::from).ok_or_else(|| {
                let problem = Problem::new(format!("the eksctl config needs a metadata.{key}, such as {example}"));
                problem
                    .at(&config.at(&format!("metadata.{key}")))
                    .hint("kswell finds the cluster by its name and region")
            })
        };
        let cluster = eksctl::Cluster { name: read("name", "staging")?, region: read("region", "eu-west-1")? };
        Ok(Self { files: Files::of(&format!("eks.{}.{}", cluster.region, cluster.name))?, cluster, config })
    }

    fn config_digest(&self) -> String {
        digest(self.config.value.to_string())
    }
}

impl Provider for Eks {
    fn describe(&self) -> String {
        format!("EKS cluster {} in {}", self.cluster.name, self.cluster.region)
    }

    fn exists(&self) -> Result<bool, Problem> {
        Ok(self.cluster.status()?.is_some())
    }

    fn check(&self) -> Result<(), Problems> {
        Problems::unless(CHECKS.iter().flat_map(|check| check(&self.config)).collect(), ())
    }

    fn create(&self, progress: &dyn Fn(&str)) -> Result<(), Problem> {
        self.files.write(CREATED_FROM, UNFINISHED)?;
        self.cluster.create(&self.config.path, progress)?;
        self.files.write(CREATED_FROM, self.config_digest()).map(drop)
    }

    fn kubeconfig(&self) -> Result<PathBuf, Problem> {
        if let Some(status) = self.cluster.status()?.filter(|status| !matches!(status.as_str(), "ACTIVE" | "UPDATING"))
        {
            let problem = Problem::new(format!("{} is {status}, not ACTIVE", self.describe()));
            return Err(problem.hint("wait for it, or look at its CloudFormation stack"));
        }
        // eksctl merges into a file that exists, so it gets a new one.
        let path = self.files.prepare(KUBECONFIG)?;
        let failed = |error| programs::file_problem("write", &path, error);
        let scratch = tempfile::tempdir_in(self.files.directory()).map_err(failed)?;
        let fresh = scratch.path().join(KUBECONFIG);
        self.cluster.write_kubeconfig(&fresh)?;
        self.files.write(KUBECONFIG, std::fs::read(&fresh).map_err(failed)?)
    }

    fn warnings(&self) -> Vec<Problem> {
        let (cluster, path) = (self.describe(), self.config.path.display());
        let problem = match self.files.read(CREATED_FROM) {
            Some(created) if created == UNFINISHED => Problem::new(format!(
                "the creation of {cluster} did not finish, so it may lack nodes or add-ons"
            ))
            .hint(format!(
                "complete it with eksctl; then remove {}",
                self.files.directory().join(CREATED_FROM).display()
            )),
            Some(created) if created != self.config_digest() => Problem::new(format!(
                "{path} has changed since {cluster} was created, and kswell does not reconcile it"
            ))
            .hint(format!(
                "apply the change with eksctl; then remove {}",
                self.files.directory().join(CREATED_FROM).display()
            )),
            Some(_) => return Vec::new(),
            // Made elsewhere, so changes are counted from here on.
            None => return Vec::from_iter(self.files.write(CREATED_FROM, self.config_digest()).err()),
        };
        vec![problem]
    }

    fn delete(&self, progress: &dyn Fn(&str)) -> Result<(), Problem> {
        self.cluster.delete(&self.files.prepare(KUBECONFIG)?, progress)?;
        self.files.remove()
    }
}

fn is_a_cluster_config(config: &Config) -> Vec<Problem> {
    let is_one =
        config.value.text("/kind") == "ClusterConfig" && config.value.text("/apiVersion").starts_with("eksctl.io/");
    Vec::from_iter((!is_one).then(|| {
        let problem = Problem::new("this is not an eksctl config").at(&config.at("kind"));
        problem.hint("it starts with `apiVersion: eksctl.io/v1alpha5` and `kind: ClusterConfig`")
    }))
}

fn version_is_a_string(config: &Config) -> Vec<Problem> {
    Vec::from_iter(config.value.at("/metadata/version").is_number().then(|| {
        let problem = Problem::new("metadata.version is a number, so 1.30 would be read as 1.3");
        problem.at(&config.at("metadata.version")).hint("quote it")
    }))
}

fn has_pod_identity_agent(config: &Config) -> Vec<Problem> {
    let value = &config.value;
    let has_agent = value.flag("/autoModeConfig/enabled")
        || value.items("/addons").iter().any(|addon| addon.text("/name") == POD_IDENTITY_AGENT);
    let of_addons = value.items("/addons").iter().any(|addon| {
        !addon.items("/podIdentityAssociations").is_empty() || addon.flag("/useDefaultPodIdentityAssociations")
    });
    let uses = [
        (!value.items("/iam/podIdentityAssociations").is_empty(), "iam.podIdentityAssociations"),
        (of_addons, "addons"),
    ];
    Vec::from_iter(uses.into_iter().find(|(is_used, _)| *is_used && !has_agent).map(|(_, field)| {
        Problem::new(format!("Pod Identity associations need the add-on {POD_IDENTITY_AGENT}"))
            .at(&config.at(field))
            .hint(format!("add `- name: {POD_IDENTITY_AGENT}` under `addons`, or turn on Auto Mode"))
    }))
}

fn associations_are_complete(config: &Config) -> Vec<Problem> {
    let mut seen = BTreeSet::new();
    let associations = config.value.items("/iam/podIdentityAssociations").iter().enumerate();
    let faults = associations.filter_map(|(index, association)| {
        let fault = match (association.text("/namespace"), association.text("/serviceAccountName")) {
            ("", _) | (_, "") => "needs a namespace and a serviceAccountName",
            account if !seen.insert(account) => "repeats a service account, which can have only one",
            _ => return None,
        };
        let field = format!("iam.podIdentityAssociations[{index}]");
        Some(Problem::new(format!("{field} {fault}")).at(&config.at(&field)))
    });
    faults.collect()
}
