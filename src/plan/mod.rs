//! Every decision, and the schedule. Nothing here does I/O: a decision that lacks a fact halts with a
//! [`Query`], and is made again once the engine has put the answer among the [`Facts`].

mod body;
mod cascade;
mod change;
mod context;
mod custom;
mod drift;
mod emptying;
mod explain;
mod facts;
mod firmness;
mod guards;
mod ledger;
mod observe;
mod outline;
mod ownership;
mod planner;
mod prerequisite;
#[cfg(test)]
mod properties;
mod readiness;
mod remedies;
mod removal;
mod replacement;
mod request;
mod resolve;
mod restart;
mod retirement;
mod runs;
mod schedule;
mod step;
mod storage;
mod takeover;
mod validate;
pub mod withheld;
mod yielding;

pub use change::{Action, Change, Hold, Plan, Write};
pub use context::{Context, View};
pub use explain::{VAR_AS_STRING, refusal, server_warnings};
pub use facts::{Facts, Halt, Query, Trial, Tried, Verb};
pub use firmness::has_drifted;
pub use ledger::Ledger;
pub use observe::{members, recorded_resource};
pub use outline::Outline;
pub use planner::Planner;
pub use readiness::expectation;
pub use removal::reconsider;
pub use request::{AppRequest, Guard, Intent, Options, Request, Stage};
pub use resolve::{Desired, offline_graph};
pub use retirement::objection_to_retiring;
pub use schedule::Schedule;
pub use step::decide_in_turn;
pub use takeover::Takeover;
