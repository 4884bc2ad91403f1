//! Where an export lives in git, checked so that it can go into a command, a file and a message.

use serde::{Deserialize, Serialize};

use crate::model::Problem;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repository {
    pub url: String,
    pub branch: String,
    /// Within the repository, with no slash at either end. Empty for its top.
    pub path: String,
}

impl Repository {
    pub fn new(url: &str, branch: Option<&str>, path: &str) -> Result<Self, Problem> {
        refuse_credentials(url)?;
        let branch = branch.unwrap_or("main");
        let is_odd = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
        let is_odd_part = |part: &str| part.is_empty() || part.starts_with('.') || part.ends_with(".lock");
        if branch.starts_with(['-', '+'])
            || branch.contains(is_odd)
            || branch.contains("..")
            || branch.contains("@{")
            || branch.split('/').any(is_odd_part)
        {
            return Err(Problem::new(format!("{branch:?} is not a branch's name")).hint("use one such as `main`"));
        }
        let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let leaves = |part: &&str| *part == ".." || part.eq_ignore_ascii_case(".git");
        if path.starts_with('/') || path.contains(|c: char| c == '\\' || c.is_control()) || parts.iter().any(leaves) {
            return Err(Problem::new(format!("{path:?} is not a folder inside the repository"))
                .hint("use a relative path without `..`, such as `clusters/prod`"));
        }
        Ok(Self { url: url.into(), branch: branch.into(), path: parts.join("/") })
    }

    pub fn is_local(url: &str) -> bool {
        url.starts_with("file://") || url.split('/').next().is_none_or(|start| !start.contains(':'))
    }

    /// The same, with a URL that a controller in a cluster can fetch.
    pub fn for_controller(mut self) -> Result<Self, Problem> {
        if let Some((host, path)) = self.url.split_once(':').filter(|_| !Self::is_local(&self.url))
            && !path.starts_with("//")
        {
            self.url = format!("ssh://{host}/{}", path.trim_start_matches('/'));
        }
        if ["https://", "http://", "ssh://"].iter().any(|scheme| self.url.starts_with(scheme)) {
            return Ok(self);
        }
        Err(Problem::new(format!("a controller in a cluster cannot fetch {}", self.url))
            .hint("give --repo the https:// or ssh:// URL at which the cluster reaches the repository"))
    }

    /// A folder of the export, as seen from the top of the repository.
    pub fn join(&self, folder: &str) -> String {
        if self.path.is_empty() { folder.into() } else { format!("{}/{folder}", self.path) }
    }
}

impl std::fmt::Display for Repository {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} (branch {})", self.url, self.branch)
    }
}

/// The refusal does not repeat the URL.
fn refuse_credentials(url: &str) -> Result<(), Problem> {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let holds_credentials = match (scheme, rest.rsplit_once('@')) {
        ("file", _) => false,
        ("", _) if Repository::is_local(url) => false,
        // An SSH login's name is no secret.
        ("" | "ssh", Some((user, _))) => user.contains([':', '%']),
        (_, user) => user.is_some() || rest.contains(['?', '#']),
    };
    if holds_credentials {
        return Err(Problem::new("the repository's URL holds credentials, which would end up in git and in logs")
            .hint(
                "give the bare URL; git uses its own credential helper, and handover takes --token-env or --token-file",
            ));
    }
    // `ext::` and its like run a program.
    if url.is_empty()
        || url.starts_with('-')
        || url.contains(char::is_control)
        || url.split('/').take(1).any(|start| start.contains("::") && !start.contains('['))
    {
        return Err(Problem::new("the repository is neither a URL nor a path")
            .hint("use one such as https://git.example/platform.git"));
    }
    Ok(())
}
