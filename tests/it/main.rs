//! The one integration-test binary: the real `kswell`, against a real control plane.

mod sandbox;
mod support;
