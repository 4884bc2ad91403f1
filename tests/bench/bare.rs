//! The floor: a client that only sends the requests, 32 at a time, with no diff, record or wait.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use kube::Client;
use serde_json::Value;

use crate::workload;

/// The benchmark runs itself with this argument, so that the bare client is measured like any other program.
pub const COMMAND: &str = "--bare-client";
const IN_FLIGHT: usize = 32;

pub fn main(verb: &str, directory: &Path) -> Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut config = kube::Config::from_kubeconfig(&Default::default()).await?;
        (config.disable_compression, config.proxy_url) = (true, None);
        let (client, objects) = (Client::try_from(config)?, workload::read(directory)?);
        if verb == "list" { list(&client, &objects).await } else { apply(&client, &objects).await }
    })
}

async fn apply(client: &Client, objects: &[Value]) -> Result<()> {
    let (namespaces, rest): (Vec<_>, Vec<_>) = objects.iter().partition(|object| object["kind"] == "Namespace");
    for stage in [namespaces, rest] {
        let send = async |object: &Value| {
            let namespace = object["metadata"]["namespace"].as_str();
            let uri = format!(
                "{}/{}?fieldManager=bare",
                collection(object, namespace),
                object["metadata"]["name"].as_str().unwrap_or_default()
            );
            let request = http::Request::patch(uri).header("content-type", "application/apply-patch+yaml");
            client.request_text(request.body(object.to_string().into())?).await?;
            anyhow::Ok(())
        };
        stream::iter(stage).map(send).buffer_unordered(IN_FLIGHT).try_collect::<()>().await?;
    }
    Ok(())
}

async fn list(client: &Client, objects: &[Value]) -> Result<()> {
    let collections: BTreeSet<String> = objects.iter().map(|object| collection(object, None)).collect();
    let lists = collections.iter().map(async |collection| {
        let request = http::Request::get(collection)
            .header("accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1");
        anyhow::Ok(client.request::<Value>(request.body(Vec::new())?).await?)
    });
    futures::future::try_join_all(lists).await.map(drop)
}

/// The plural is guessed, which is right for every kind that the benchmark uses.
pub fn collection(object: &Value, namespace: Option<&str>) -> String {
    let (version, kind) =
        (object["apiVersion"].as_str().unwrap_or_default(), object["kind"].as_str().unwrap_or_default().to_lowercase());
    let plural = match (kind.strip_suffix('y'), kind.ends_with('s')) {
        (Some(stem), _) => format!("{stem}ies"),
        (_, true) => format!("{kind}es"),
        _ => format!("{kind}s"),
    };
    let namespace = namespace.map(|namespace| format!("/namespaces/{namespace}")).unwrap_or_default();
    format!("/{}/{version}{namespace}/{plural}", if version == "v1" { "api" } else { "apis" })
}
