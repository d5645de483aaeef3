//! Runs the binary, mostly against the test double of liboffload.

mod direct;
mod discovery;
mod environment;
mod harness;
mod library;
mod output;
