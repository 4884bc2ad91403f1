//! The one integration-test binary: the real `kswell`, against a real control plane.

mod credentials;
mod history;
mod output;
mod pipeline;
mod requests;
mod sandbox;
mod support;
mod takeover;
mod truth;
