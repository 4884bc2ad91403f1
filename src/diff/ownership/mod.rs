//! Who owns which fields of an object, as `metadata.managedFields` records it.

mod fingerprint;
mod managers;
mod resolve;
mod set;
pub(super) mod steps;

pub use fingerprint::fingerprint;
pub use managers::{Manager, applied_version, fields_of, manager_applies, manager_names, managers, reassign};
pub use set::FieldSet;

#[cfg(test)]
mod tests;
