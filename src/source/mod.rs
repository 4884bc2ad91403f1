//! All reading of manifests from disk: from the paths on a command line to apps.

mod apps;
mod kustomize;
mod read;
mod walk;

pub use apps::{AppSource, Error, load};
pub use read::{files, read_file, read_path};

#[cfg(test)]
mod tests;
