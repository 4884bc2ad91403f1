//! Stacks: many apps, deployed to many targets from one file. `docs/stacks.md` states the rules.
//!
//! `file` → `render` (one target's manifests) → `demand` (which on-demand apps belong there) → `compose`
//! (one request for the planner, given a `survey` of the cluster) → `gate` (promotion).

mod chart;
pub mod clusters;
mod compose;
mod demand;
pub mod export;
mod file;
mod gate;
pub mod handover;
mod mistakes;
mod render;
mod seal;
mod sources;
mod starter;
mod survey;
pub mod trace;
mod vars;

pub use compose::{Composition, Scope, compose};
pub use demand::resolve_offline;
pub use file::{App, Place, Stack, Target};
pub use gate::{Gate, Verdict};
pub use render::Secrets;
pub use seal::Key;
pub use sources::SourceDigest;
pub use starter::write_starter;
pub use survey::{Survey, create_home};

#[cfg(test)]
mod tests;
