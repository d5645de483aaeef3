//! The values that a command group or a kernel bundle gives to specialization constants.

use std::any::Any;
use std::sync::Arc;

/// By the address of each constant's static.
#[derive(Clone, Default)]
pub(crate) struct Specializations(Vec<(usize, Arc<dyn Any + Send + Sync>)>);

impl Specializations {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn get<T: Any + Copy>(&self, id: usize) -> Option<T> {
        self.0.iter().find(|(known, _)| *known == id)?.1.downcast_ref().copied()
    }

    pub(crate) fn set(&mut self, id: usize, value: impl Any + Send + Sync) {
        self.0.retain(|(known, _)| *known != id);
        self.0.push((id, Arc::new(value)));
    }

    /// Takes on those of `other`'s values that it has none for.
    pub(crate) fn add_missing(&mut self, other: &Self) {
        for entry in &other.0 {
            if self.0.iter().all(|(known, _)| *known != entry.0) {
                self.0.push(entry.clone());
            }
        }
    }
}
