//! What an API server says about itself.

use std::time::Duration;

use super::Cluster;
use super::request::Request;
use crate::model::{Json, Reply};

const READINESS_LIMIT: Duration = Duration::from_secs(5);

impl Cluster {
    /// Such as `v1.34.3-eks-1234`.
    pub async fn version(&self) -> Reply<String> {
        Ok(self.send(Request::get("/version")).await?.value.text("/gitVersion").into())
    }

    /// Asks once.
    pub async fn readiness(&self) -> Reply<()> {
        self.urgent(READINESS_LIMIT).open(Request::get("/readyz").accept("*/*")).await.map(drop)
    }
}
