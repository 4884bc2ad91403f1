//! One module for each command.

pub mod delete;
pub mod deploy;
pub mod graph;
pub mod history;
mod input;
pub mod list;
pub mod logs;
pub mod rollback;
pub mod sandbox;
pub mod stack;
pub mod status;
