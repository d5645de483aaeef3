//! Runs the binary, mostly against the test double of liboffload.

mod discovery;
mod environment;
mod harness;
mod library;
mod output;
