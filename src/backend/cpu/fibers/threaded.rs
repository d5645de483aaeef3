//! Fibers for targets on which corosensei cannot switch stacks, such as Windows on Arm.
//!
//! Each is a thread that runs only while its resumer waits. That is far slower, but needs only `std`.

use std::sync::mpsc::{self, Receiver, Sender};
use std::{io, mem, thread};

type Job = Box<dyn FnOnce() + Send>;

/// A thread that waits for a fiber to run.
pub(crate) struct FiberStack(Sender<Job>);

impl FiberStack {
    pub(super) fn new(size: usize, serial: usize) -> io::Result<Self> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let builder = thread::Builder::new().name(format!("sycl-fiber-{serial}")).stack_size(size);
        builder.spawn(move || jobs.into_iter().for_each(|job| job()))?;
        Ok(Self(sender))
    }
}

pub(crate) enum CoroutineResult<Yield> {
    Yield(Yield),
    Return(()),
}

pub(crate) struct Yielder<Input, Yield> {
    inputs: Receiver<Input>,
    results: Sender<CoroutineResult<Yield>>,
}

impl<Input, Yield> Yielder<Input, Yield> {
    pub(crate) fn suspend(&self, value: Yield) -> Input {
        let _ = self.results.send(CoroutineResult::Yield(value));
        self.next_input()
    }

    fn next_input(&self) -> Input {
        self.inputs.recv().unwrap_or_else(|_| {
            // The fiber was dropped, and what it borrows may be gone, so it must not even unwind.
            loop {
                thread::park();
            }
        })
    }
}

/// A fiber's code, on its way to the fiber's thread.
struct Body<Input, Yield>(*mut Code<'static, Input, Yield>);

type Code<'borrow, Input, Yield> = dyn FnOnce(&Yielder<Input, Yield>, Input) + 'borrow;

// SAFETY: the fiber and its resumer never run at once, and the channels order their turns.
unsafe impl<Input, Yield> Send for Body<Input, Yield> {}

impl<Input, Yield> Body<Input, Yield> {
    fn run(self, yielder: &Yielder<Input, Yield>) {
        let input = yielder.next_input();
        // SAFETY: it came from a box, and its borrows are live, since the fiber has been resumed.
        let code = unsafe { Box::from_raw(self.0) };
        code(yielder, input);
    }
}

pub(crate) struct Coroutine<Input, Yield> {
    stack: FiberStack,
    inputs: Sender<Input>,
    results: Receiver<CoroutineResult<Yield>>,
}

impl<Input: Send + 'static, Yield: Send + 'static> Coroutine<Input, Yield> {
    /// # Safety
    ///
    /// What `code` borrows is live whenever the fiber is resumed, and is tied to no thread.
    pub(crate) unsafe fn with_stack_unchecked(
        stack: FiberStack,
        code: impl FnOnce(&Yielder<Input, Yield>, Input),
    ) -> Self {
        let code: *mut Code<'_, Input, Yield> = Box::into_raw(Box::new(code));
        // SAFETY: only the lifetime changes, for which the caller vouches.
        let body = Body(unsafe {
            mem::transmute::<*mut Code<'_, Input, Yield>, *mut Code<'static, Input, Yield>>(code)
        });
        let ((inputs, its_inputs), (its_results, results)) = (mpsc::channel(), mpsc::channel());
        let job = move || {
            let yielder = Yielder { inputs: its_inputs, results: its_results };
            body.run(&yielder);
            let _ = yielder.results.send(CoroutineResult::Return(()));
        };
        stack.0.send(Box::new(job)).expect("a stack's thread lives as long as it does");
        Self { stack, inputs, results }
    }

    pub(crate) fn resume(&mut self, input: Input) -> CoroutineResult<Yield> {
        let _ = self.inputs.send(input);
        self.results.recv().expect("a fiber catches its panics, and is not resumed after its end")
    }

    pub(crate) fn into_stack(self) -> FiberStack {
        self.stack
    }
}
