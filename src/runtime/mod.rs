//! Discovery, validation, dependency tracking and data movement: all that backends share.
//!
//! A submission becomes an [`action::Action`], validated and packed. [`submission`] locks its
//! buffers, asks their [`regions`] what it must wait for and what must move, and makes a
//! [`job::Job`]. A job that can start goes at once to its queue's [`lane`]; any other is left with
//! the command that blocks it, and the [`worker`] tries it again.
//!
//! Lock order: what a queue's barriers cover, buffers by id, a queue's predecessor, a lane, a command,
//! then a backend's own locks. None is held across user code.

pub(crate) mod action;
pub(crate) mod allocations;
pub(crate) mod area;
pub(crate) mod binder;
pub(crate) mod command;
pub(crate) mod completion;
mod deadlock;
mod dependencies;
pub(crate) mod discovery;
mod dump;
mod environment;
mod filter;
mod folding;
pub(crate) mod hold;
pub(crate) mod host_memory;
pub(crate) mod host_task;
pub(crate) mod images;
mod job;
mod lane;
mod ledger;
#[cfg(test)]
mod model;
mod premises;
pub(crate) mod program;
pub(crate) mod recording;
mod regions;
pub(crate) mod reporter;
mod room;
pub(crate) mod shape;
pub(crate) mod specializations;
pub(crate) mod storage;
pub(crate) mod submission;
#[cfg_attr(test, path = "model/sync.rs")]
mod sync;
mod transfer;
mod variant;
mod worker;
