//! Random recordings, whose steps overlap each other in every way.

use sycl::prelude::*;

use super::{AnyWindow, Model, Part, scramble, scrambling};

enum Step {
    Fill(Part, u32),
    Copy(Part, Part),
    /// Only the CPU runs kernels.
    Scramble(Part, u32),
}

impl Model<'_> {
    /// Records a few steps, and replays them a few times on any of that device's queues.
    pub(super) fn record_and_replay(&mut self) -> sycl::Result<()> {
        let queue = self.random.pick(self.queues);
        let kinds = if queue.device().is_cpu() { 3 } else { 2 };
        let steps =
            Vec::from_iter((0..self.random.below(7)).map(|_| match self.random.below(kinds) {
                0 => Step::Fill(self.part(), self.value()),
                1 => {
                    let (from, to) = self.parts_to_copy();
                    Step::Copy(from, to)
                }
                _ => Step::Scramble(self.part(), self.value()),
            }));
        let recording = queue.record(|r| steps.iter().try_for_each(|step| record(r, step)))?;
        let queues = Vec::from_iter(self.queues.iter().filter(|it| it.device() == queue.device()));
        let (inputs, outputs) = inputs_and_outputs(&steps);
        for _ in 0..self.random.below(4) {
            self.last_event = self.random.pick(&queues).replay(&recording)?;
            steps.iter().for_each(|step| self.apply(step));
            self.spread(&inputs, &outputs);
            let kind = self.random.below(7);
            self.submit(kind)?;
        }
        Ok(())
    }

    fn apply(&mut self, step: &Step) {
        match step {
            Step::Fill(to, value) => self.update(to, |_, _| *value),
            Step::Scramble(to, value) => self.update(to, |_, old| scramble(old, *value)),
            Step::Copy(from, to) => {
                let values = self.values(from);
                self.update(to, |at, _| values[at]);
            }
        }
    }
}

/// The positions that the steps read before any has written them, and those that they write.
fn inputs_and_outputs(steps: &[Step]) -> (Vec<usize>, Vec<usize>) {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for step in steps {
        let (read, to) = match step {
            Step::Fill(to, _) => (&[][..], to),
            Step::Copy(from, to) => (&from.positions[..], to),
            Step::Scramble(to, _) => (&to.positions[..], to),
        };
        inputs.extend(read.iter().filter(|at| !outputs.contains(*at)));
        outputs.extend_from_slice(&to.positions);
    }
    (inputs, outputs)
}

fn record(r: &Recorder, step: &Step) -> sycl::Result<()> {
    match step {
        Step::Fill(to, value) => open!(&to.window, to => r.fill(to, *value)),
        Step::Copy(from, to) => {
            open!(&from.window, from => open!(&to.window, to => r.copy(from, to)))
        }
        Step::Scramble(to, value) => {
            open!(&to.window, to => r.parallel_for(to.range(), scrambling(to, *value)))
        }
    }
}
