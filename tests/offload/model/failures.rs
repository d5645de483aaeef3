//! Which elements and events carry the failure of a kernel or host task that was meant to fail.

use super::{Model, Part};

/// What the error of such a command says.
pub(super) const PLANNED: &str = "as planned";

/// Keeps only a failure that was not planned. A shared queue may report any thread's.
pub(super) fn unplanned(result: sycl::Result<()>) -> sycl::Result<()> {
    let Err(first) = result else { return Ok(()) };
    let mut errors = [&first].into_iter().chain(first.others());
    errors.find(|error| !error.to_string().contains(PLANNED)).cloned().map_or(Ok(()), Err)
}

/// Checks that `result` is a failure if it must be, and otherwise not a planned one.
pub(super) fn expect<T>(fails: bool, result: sycl::Result<T>) -> sycl::Result<Option<T>> {
    match result {
        Ok(_) if fails => panic!("a failure was lost"),
        Err(error) if error.to_string().contains(PLANNED) => {
            assert!(fails, "a failure spread too far: {error}");
            Ok(None)
        }
        result => result.map(Some),
    }
}

impl Model<'_> {
    /// Notes that the last command computed `outputs` from `inputs`.
    pub(super) fn spread(&mut self, inputs: &[usize], outputs: &[usize]) {
        self.last_fails = self.is_spoiled(inputs);
        self.mark(outputs, self.last_fails);
    }

    pub(super) fn mark(&mut self, positions: &[usize], is_spoiled: bool) {
        positions.iter().for_each(|&at| self.spoiled[at] = is_spoiled);
    }

    pub(super) fn is_spoiled(&self, positions: &[usize]) -> bool {
        positions.iter().any(|&at| self.spoiled[at])
    }

    /// What the host got of `part`, unless that rightly failed.
    pub(super) fn access<T>(
        &self,
        part: &Part,
        result: sycl::Result<T>,
    ) -> sycl::Result<Option<T>> {
        expect(self.is_spoiled(&part.positions), result)
    }

    /// A wait for the last command, which can be made while the model moves on.
    pub(crate) fn wait_for_last(&self) -> impl FnOnce() -> sycl::Result<()> + use<> {
        let (event, fails) = (self.last_event.clone(), self.last_fails);
        move || expect(fails, event.wait()).map(drop)
    }
}
