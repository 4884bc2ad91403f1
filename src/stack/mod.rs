//! Stacks: many apps, deployed to many targets from one file. `docs/stacks.md` states the rules.
//!
//! `file` → `render` (one target's manifests) → `demand` (which on-demand apps belong there).

mod chart;
mod demand;
mod file;
mod render;
mod sources;
mod starter;
mod vars;

pub use demand::{Resolved, resolve_offline};
pub use file::{App, Place, Stack, Target, Trace};
pub use render::{Rendered, Secrets};
pub use starter::write_starter;
