//! The state of one run, and the loop that starts each node of a graph when its turn comes.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures::future::{LocalBoxFuture, select_all};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use serde_json::Value;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Locks;
use super::watches::Watches;
use crate::cluster::Cluster;
use crate::engine::{Event, ObjectReport, Place, Planned, Progress, Session, State, diagnose};
use crate::graph::{Graph, Node, Until};
use crate::model::{Api, Catalog, Json, Origin, Problem, Problems, Resource, listing};
use crate::plan::{Change, Facts, Ledger, Plan, Schedule};

/// A time-out explains this many of its waits in full.
const EXPLAINED_WAITS: usize = 5;
const BLOCKED_SHOWN: usize = 3;

/// The node did not finish. Why is among the execution's problems.
pub(super) struct Halted;

/// What a node does after its write. `None` if it is finished.
pub(super) type Rest<'a> = Option<LocalBoxFuture<'a, Result<(), Halted>>>;

/// A node of the plan's graph or of its removal graph.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Turn {
    pub removal: bool,
    pub node: usize,
}

pub(super) struct Wait {
    pub subject: String,
    pub why: String,
    pub origin: Option<Origin>,
    pub live: Option<Arc<Value>>,
    /// A workload whose pods are on their way up, rather than crashing.
    pub is_starting: bool,
}

#[derive(Clone, PartialEq)]
enum Ending {
    Failure,
    TimeOut,
    Interruption,
    LostLock(String),
}

pub(super) struct Execution<'a> {
    pub session: &'a Session,
    pub plan: &'a Plan,
    pub catalog: &'a Arc<Catalog>,
    /// Fenced by the locks, and silent once the run is stopping.
    pub cluster: Cluster,
    pub stop: CancellationToken,
    pub watches: Watches,
    pub ledger: RefCell<Ledger>,
    pub waits: RefCell<BTreeMap<Turn, Wait>>,
    /// Awaited APIs that have come to be served.
    pub served: RefCell<HashMap<Api, Resource>>,
    /// CRDs and storage classes, read once for all of the objects that they describe.
    pub definitions: Mutex<Facts>,
    pub diagnosing: Semaphore,
    /// The removals as they have turned out.
    pub removals: RefCell<Vec<Change>>,
    deadline: Instant,
    strict_waves: bool,
    reports: RefCell<Vec<(ObjectReport, Option<Instant>)>>,
    warned: RefCell<HashSet<String>>,
    ending: RefCell<Option<Ending>>,
    problems: RefCell<Vec<Problem>>,
    is_pruning: Cell<bool>,
}

impl<'a> Execution<'a> {
    pub fn new(
        session: &'a Session,
        planned: &'a Planned,
        cluster: &Cluster,
        deadline: Instant,
        strict_waves: bool,
    ) -> Self {
        let (plan, stop) = (&*planned.plan, CancellationToken::new());
        Self {
            session,
            plan,
            catalog: &planned.catalog,
            cluster: cluster.until(stop.clone()),
            stop,
            watches: Watches::new(&session.cluster, plan),
            ledger: Ledger::new(plan).into(),
            waits: RefCell::default(),
            served: RefCell::default(),
            definitions: Facts::new(planned.catalog.clone()).into(),
            diagnosing: Semaphore::new(2),
            removals: plan.removals.clone().into(),
            deadline,
            strict_waves,
            reports: plan
                .changes()
                .map(|change| (ObjectReport::before_the_run(change), None))
                .collect::<Vec<_>>()
                .into(),
            warned: plan.all_warnings().map(|warning| warning.message.clone()).collect::<HashSet<_>>().into(),
            ending: RefCell::default(),
            problems: RefCell::default(),
            is_pruning: false.into(),
        }
    }

    pub fn writer(&self) -> &Cluster {
        &self.cluster
    }

    pub fn ledger(&self) -> Ledger {
        self.ledger.borrow().clone()
    }

    pub fn reports(&self) -> Vec<ObjectReport> {
        self.reports.borrow().iter().map(|(report, _)| report.clone()).collect()
    }

    /// Runs `work` to its end, and tells it to stop at the deadline, at an interruption or when a lock is lost.
    pub async fn supervise(&self, locks: &Locks, work: impl Future<Output = ()>) {
        let losses = locks
            .fences()
            .map(|fence| async move { fence.lost().await }.boxed_local())
            .chain([std::future::pending().boxed_local()]);
        let watching = async {
            self.end(tokio::select! {
                () = tokio::time::sleep_until(self.deadline) => Ending::TimeOut,
                () = self.session.interrupt.cancelled() => Ending::Interruption,
                (how, ..) = select_all(losses) => Ending::LostLock(how),
            });
            std::future::pending().await
        };
        tokio::select! {
            biased;
            () = watching => {}
            () = work => {}
        }
    }

    fn end(&self, ending: Ending) {
        self.ending.borrow_mut().get_or_insert(ending);
        self.stop.cancel();
    }

    pub fn fail(&self, problems: impl Into<Problems>) {
        // What fails once the run is stopping for another reason fails because of that.
        if matches!(*self.ending.borrow(), None | Some(Ending::Failure)) {
            self.problems.borrow_mut().extend(problems.into().0);
        }
        self.end(Ending::Failure);
    }

    pub fn fail_turn(&self, turn: Turn, problems: impl Into<Problems>) -> Halted {
        self.fail(problems);
        self.waits.borrow_mut().remove(&turn);
        if let Some(change) = self.change(turn) {
            self.finish(turn, change, State::Failed, true);
        }
        Halted
    }

    pub fn lost_its_lock(&self) -> bool {
        matches!(*self.ending.borrow(), Some(Ending::LostLock(_)))
    }

    /// Work that writes nothing, and so is dropped when the run stops.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T, Halted>>) -> Result<T, Halted> {
        self.stop.run_until_cancelled(work).await.unwrap_or(Err(Halted))
    }

    pub async fn drive<'b, F>(&'b self, removal: bool, start: impl Fn(usize) -> Option<F>)
    where
        F: Future<Output = Result<Rest<'b>, Halted>> + 'b,
    {
        self.is_pruning.set(removal);
        let mut schedule = Schedule::new(self.graph(removal), self.strict_waves);
        let mut running: FuturesUnordered<LocalBoxFuture<(usize, Result<Rest, Halted>)>> = FuturesUnordered::new();
        loop {
            while let Some(nodes) =
                Some(schedule.take_startable()).filter(|nodes| !nodes.is_empty() && !self.stop.is_cancelled())
            {
                for node in nodes {
                    match start(node) {
                        Some(work) => running.push(work.map(move |result| (node, result)).boxed_local()),
                        None => schedule.reach(node, Until::Ready),
                    }
                }
            }
            match running.next().await {
                None => return,
                Some((_, Err(Halted))) => {}
                Some((node, Ok(None))) => {
                    let turn = Turn { removal, node };
                    let wait = self.waits.borrow_mut().remove(&turn).filter(|_| self.change(turn).is_none());
                    wait.into_iter().for_each(|wait| self.session.emit(Event::Arrived(wait.subject)));
                    schedule.reach(node, Until::Ready);
                }
                Some((node, Ok(Some(rest)))) => {
                    schedule.reach(node, Until::Applied);
                    running.push(rest.map(move |result| (node, result.map(|()| None))).boxed_local());
                }
            }
        }
    }

    fn graph(&self, removal: bool) -> &'a Graph {
        if removal { &self.plan.removal_graph } else { &self.plan.graph }
    }

    fn change(&self, turn: Turn) -> Option<&'a Change> {
        (if turn.removal { &self.plan.removals } else { &self.plan.steps }).get(turn.node)
    }

    fn place(&self, turn: Turn) -> Place {
        Place { removal: turn.removal, wave: self.graph(turn.removal).wave(turn.node) }
    }

    pub fn announce_phase(&self, removal: bool, nodes: impl Iterator<Item = usize>) {
        let mut waves: BTreeMap<Place, usize> = BTreeMap::new();
        nodes.for_each(|node| *waves.entry(self.place(Turn { removal, node })).or_default() += 1);
        if !waves.is_empty() {
            self.session.emit(Event::Phase(waves.into_iter().collect()));
        }
    }

    fn with_report(&self, turn: Turn, update: impl FnOnce(&mut ObjectReport)) {
        let index = turn.node + if turn.removal { self.plan.steps.len() } else { 0 };
        let (report, started) = &mut self.reports.borrow_mut()[index];
        report.duration = started.get_or_insert_with(Instant::now).elapsed();
        update(report);
    }

    pub fn begin(&self, turn: Turn) {
        self.with_report(turn, |_| {});
    }

    pub fn written(&self, turn: Turn, change: &Change) {
        self.with_report(turn, |report| report.state = State::Applied);
        self.session.emit(Event::Object {
            place: self.place(turn),
            id: change.id.clone(),
            progress: Progress::Written(change.action),
        });
    }

    pub fn finish(&self, turn: Turn, change: &Change, state: State, waited: bool) {
        self.with_report(turn, |report| report.state = state.clone());
        let progress = Progress::Done { action: change.action, state, waited };
        self.session.emit(Event::Object { place: self.place(turn), id: change.id.clone(), progress });
    }

    /// Each warning once, counting those that the plan showed.
    pub fn warn(&self, warnings: impl IntoIterator<Item = Problem>) {
        let fresh = warnings.into_iter().filter(|warning| self.warned.borrow_mut().insert(warning.message.clone()));
        fresh.for_each(|warning| self.session.emit(Event::Warning(warning)));
    }

    /// Notes what a node waits for, so that a time-out can say it.
    pub fn note_wait(&self, turn: Turn, subject: String, why: &str, live: Option<Arc<Value>>) {
        let why = self.plan.context.redactor.redact(why);
        let origin = self.change(turn).and_then(|change| change.origin.clone());
        let mut waits = self.waits.borrow_mut();
        let is_starting = waits.get(&turn).map_or_else(
            || live.as_deref().is_some_and(|live| crate::health::pod_selector(live).is_some()),
            |wait| wait.is_starting,
        );
        waits.insert(turn, Wait { subject, why, origin, live, is_starting });
    }

    /// Says what a node waits for, and what that holds up. The listener drops repeats.
    pub fn announce_wait(&self, turn: Turn, detail: Option<&str>) {
        let Some((subject, why)) = self.waits.borrow().get(&turn).map(|wait| (wait.subject.clone(), wait.why.clone()))
        else {
            return;
        };
        let why = detail.map_or(why.clone(), |detail| format!("{why}; {}", self.plan.context.redactor.redact(detail)));
        let blocks = self.blocked_by(turn);
        self.session.emit(match self.change(turn) {
            Some(change) => Event::Object {
                place: self.place(turn),
                id: change.id.clone(),
                progress: Progress::Waiting { why, blocks },
            },
            None => Event::Awaiting { subject, why, blocks },
        });
    }

    /// The nearest changes that cannot start until this node is finished.
    fn blocked_by(&self, turn: Turn) -> Vec<String> {
        let graph = self.graph(turn.removal);
        let is_outside = !matches!(graph.nodes()[turn.node], Node::Object(_));
        let waiting =
            graph.successors(turn.node).filter(|(_, edge)| edge.until == Until::Ready || is_outside || turn.removal);
        let mut queue: Vec<usize> = waiting.map(|(node, _)| node).collect();
        let (mut seen, mut blocked) = (HashSet::new(), Vec::new());
        while let Some(node) = queue.pop().filter(|_| blocked.len() <= BLOCKED_SHOWN) {
            match self.change(Turn { node, ..turn }) {
                _ if !seen.insert(node) => {}
                Some(change) if change.is_active() => blocked.push(change.id.to_string()),
                _ => queue.extend(graph.successors(node).map(|(node, _)| node)),
            }
        }
        if let Some(last) = blocked.get_mut(BLOCKED_SHOWN) {
            *last = "more".into();
        }
        blocked
    }

    /// Why the run stopped. Empty if it did not.
    pub async fn problems(&self) -> Vec<Problem> {
        let ending = self.ending.borrow().clone();
        let waits = self.waits.take();
        let summary = |wait: &Wait| format!("{}: {}", wait.subject, wait.why);
        let mut problems = match ending {
            None | Some(Ending::Failure) => self.problems.take(),
            Some(Ending::LostLock(how)) => vec![
                Problem::new(format!("{how}; it stopped writing")).hint("deploy again once the other run has ended"),
            ],
            Some(Ending::Interruption) => vec![
                Problem::new("interrupted")
                    .details(listing(waits.values().map(|wait| format!("was waiting for {}", summary(wait))), 10)),
            ],
            Some(Ending::TimeOut) => {
                let limit = self.session.time_limit();
                let mut problems = Vec::new();
                for (turn, wait) in waits.iter().take(EXPLAINED_WAITS) {
                    let problem = Problem::new(format!("timed out after {limit} waiting for {}", summary(wait)))
                        .at(wait.origin.as_ref());
                    let blocks = Some(self.blocked_by(*turn))
                        .filter(|blocks| !blocks.is_empty())
                        .map(|blocks| format!("it blocks {}", blocks.join(", ")));
                    problems.push(problem.details(self.explanation(wait.live.as_deref()).await).details(blocks));
                }
                if waits.is_empty() || waits.len() > EXPLAINED_WAITS {
                    problems.push(
                        Problem::new(format!("timed out after {limit}"))
                            .details(listing(waits.values().skip(EXPLAINED_WAITS).map(summary), 10)),
                    );
                }
                problems
                    .last_mut()
                    .into_iter()
                    .for_each(|problem| problem.hints.push("--timeout allows more time".into()));
                problems
            }
        };
        let unpruned = !self.is_pruning.get() && self.plan.removals.iter().any(Change::is_active);
        problems
            .last_mut()
            .into_iter()
            .filter(|_| unpruned)
            .for_each(|problem| problem.hints.push("nothing was pruned".into()));
        problems
    }

    /// The chain from an object to its pods and containers, with events and logs.
    pub async fn explanation(&self, live: Option<&Value>) -> Vec<String> {
        let Some(live) = live else { return Vec::new() };
        let cluster = self.session.cluster.urgent(std::time::Duration::from_secs(5));
        let findings = diagnose::examine(&cluster, live).await;
        let diagnoses = diagnose::with_logs(&cluster, &self.plan.context.redactor, live.namespace(), findings).await;
        diagnoses.iter().flat_map(|diagnosis| diagnosis.lines()).collect()
    }
}
