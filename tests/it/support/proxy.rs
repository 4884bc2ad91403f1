//! A proxy in front of the real API server, which logs requests and injects faults.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tokio::sync::broadcast;
use tokio::task::spawn_blocking;

use super::api::authority;
use super::command::Command;
use super::server::{RUNTIME, Request, Response, Server, failure, respond, stream};
use super::world::World;

type Callback = Box<dyn FnOnce() + Send>;
type Rule = Box<dyn FnMut(&Request) -> Fault + Send>;

/// What happens to one request.
pub enum Fault {
    Pass,
    /// Answers with this status, without forwarding.
    Status(u16),
    /// 429, with `Retry-After` in seconds.
    Throttle(u32),
    /// Drops the connection without forwarding.
    ResetBefore,
    /// Forwards, then drops the connection instead of answering.
    ResetAfter,
    /// Neither forwards nor answers.
    Hang,
    /// Forwards, and never answers.
    HangAfter,
    /// Answers a watch with the event that says its version is too old.
    ExpireWatch,
    Before(Callback),
    After(Callback),
}

impl Fault {
    /// Holds the request while `callback` runs, then forwards it. Other requests go on meanwhile.
    pub fn before(callback: impl FnOnce() + Send + 'static) -> Self {
        Self::Before(Box::new(callback))
    }

    /// Forwards the request, and holds the answer while `callback` runs.
    pub fn after(callback: impl FnOnce() + Send + 'static) -> Self {
        Self::After(Box::new(callback))
    }
}

pub struct Proxy<'a> {
    /// The administrator's, by way of the proxy.
    pub kubeconfig: PathBuf,
    /// `stop` and `start` it for an outage.
    pub server: Server,
    world: &'a World,
    shared: Arc<Shared>,
}

struct Shared {
    upstream: kube::Client,
    log: Mutex<Vec<Request>>,
    rule: Mutex<Rule>,
    /// Ends the open watches: as expired if true, else by dropping them.
    end_watches: broadcast::Sender<bool>,
}

impl<'a> Proxy<'a> {
    pub fn new(world: &'a World) -> Self {
        // It has no credentials of its own: each request keeps its sender's.
        let mut config = kube::Config::new(world.plane().server().parse().unwrap());
        config.root_cert = Some(vec![authority(&world.plane().config).der().to_vec()]);
        (config.default_retry, config.disable_compression) = (false, true);
        let shared = Arc::new(Shared {
            upstream: RUNTIME.block_on(async { config.try_into().unwrap() }),
            log: Mutex::default(),
            rule: Mutex::new(Box::new(|_| Fault::Pass)),
            end_watches: broadcast::Sender::new(1),
        });
        let handler = shared.clone();
        let server = Server::https(move |request| handler.clone().handle(request));
        server.start();
        let mut proxy = Self { kubeconfig: PathBuf::new(), server, world, shared };
        proxy.kubeconfig = proxy.kubeconfig_with(|_| {});
        proxy
    }

    /// A variant of the proxy's kubeconfig, such as one with other credentials.
    pub fn kubeconfig_with(&self, change: impl FnOnce(&mut Value)) -> PathBuf {
        self.world.kubeconfig_with(|config| {
            let cluster = json!({"server": self.server.url(), "certificate-authority-data": self.server.ca_bundle});
            config["clusters"][0]["cluster"] = cluster;
            change(config);
        })
    }

    /// kswell by way of the proxy, not yet started.
    pub fn command(&self, args: &str) -> Command {
        self.world.command(args).kubeconfig(&self.kubeconfig)
    }

    #[track_caller]
    pub fn kswell(&self, args: &str) -> super::Outcome {
        self.command(args).run()
    }

    /// Decides the fate of each request from now on. `rule` must not block; `Fault::before` may.
    pub fn inject(&self, rule: impl FnMut(&Request) -> Fault + Send + 'static) {
        *self.shared.rule.lock().unwrap() = Box::new(rule);
    }

    /// `fault` for the first request that `matches`, and no other.
    pub fn inject_once(&self, matches: impl Fn(&Request) -> bool + Send + 'static, fault: Fault) {
        let mut fault = Some(fault);
        self.inject(move |request| fault.take_if(|_| matches(request)).unwrap_or(Fault::Pass));
    }

    pub fn heal(&self) {
        self.inject(|_| Fault::Pass);
    }

    pub fn expire_watches(&self) {
        self.shared.end_watches.send(true).ok();
    }

    pub fn reset_watches(&self) {
        self.shared.end_watches.send(false).ok();
    }

    /// Every request since the last `clear`, forwarded or not.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.log.lock().unwrap().clone()
    }

    /// The requests that change the cluster, as `METHOD path`.
    pub fn writes(&self) -> Vec<String> {
        self.requests().iter().filter(|r| r.is_write()).map(|r| format!("{} {}", r.method, r.path)).collect()
    }

    pub fn clear(&self) {
        self.shared.log.lock().unwrap().clear();
    }
}

impl Shared {
    async fn handle(self: Arc<Self>, request: Request) -> io::Result<Response> {
        let ends = self.end_watches.subscribe();
        self.log.lock().unwrap().push(request.clone());
        let fault = self.rule.lock().unwrap()(&request);
        let forward = self.forward(request, ends);
        let injected = |status| failure(status, "injected by the test's proxy");
        match fault {
            Fault::Pass => forward.await,
            Fault::Status(status) => Ok(answer(status, vec![], &injected(status))),
            Fault::Throttle(seconds) => Ok(answer(429, vec![("Retry-After", seconds.to_string())], &injected(429))),
            Fault::ResetBefore => Err(reset()),
            Fault::ResetAfter => forward.await.and(Err(reset())),
            Fault::Hang => std::future::pending().await,
            Fault::HangAfter => {
                forward.await?;
                std::future::pending().await
            }
            Fault::ExpireWatch => Ok(respond(200, expired())),
            Fault::Before(callback) => {
                spawn_blocking(callback).await?;
                forward.await
            }
            Fault::After(callback) => {
                let response = forward.await?;
                spawn_blocking(callback).await?;
                Ok(response)
            }
        }
    }

    async fn forward(&self, request: Request, mut ends: broadcast::Receiver<bool>) -> io::Result<Response> {
        let is_watch = request.is_watch();
        let outgoing = http::Request::builder().method(request.method.as_str()).uri(request.target);
        let mut outgoing = outgoing.body(request.body.into()).unwrap();
        *outgoing.headers_mut() = request.headers;
        outgoing.headers_mut().remove("host");
        outgoing.headers_mut().remove("accept-encoding");
        let (head, body) = self.upstream.send(outgoing).await.map_err(io::Error::other)?.into_parts();
        if !is_watch || !head.status.is_success() {
            return Ok(Response::from_parts(head, body.map_err(io::Error::other).boxed_unsync()));
        }
        let (events, receiver) = (body.into_data_stream().map_err(io::Error::other), async move { ends.recv().await });
        let events = Box::pin(whole_lines(events).take_until(Box::pin(receiver)));
        Ok(stream(futures::stream::unfold(Some(events), async |events| {
            let mut events = events?;
            match events.next().await {
                Some(event) => Some((event, Some(events))),
                None => match events.as_mut().get_mut().take_result()? {
                    Ok(true) => Some((Ok(expired()), None)),
                    _ => Some((Err(reset()), None)),
                },
            }
        })))
    }
}

/// Holds back a partial event, so that an injected one never lands in the middle of it.
fn whole_lines(
    chunks: impl futures::Stream<Item = io::Result<Bytes>> + Unpin,
) -> impl futures::Stream<Item = io::Result<Bytes>> + Unpin {
    let mut pending = Vec::new();
    chunks.map_ok(move |chunk| {
        pending.extend_from_slice(&chunk);
        let whole = pending.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
        pending.drain(..whole).collect()
    })
}

fn answer(status: u16, headers: Vec<(&'static str, String)>, body: &Value) -> Response {
    let mut response = respond(status, body.to_string());
    for (name, value) in headers {
        response.headers_mut().append(name.parse::<http::HeaderName>().unwrap(), value.parse().unwrap());
    }
    response
}

fn expired() -> Bytes {
    format!("{}\n", json!({"type": "ERROR", "object": failure(410, "too old resource version")})).into()
}

fn reset() -> io::Error {
    io::ErrorKind::ConnectionReset.into()
}
