//! The queues that the steps use, and what each of their buffers must hold.

use std::cell::RefCell;
use std::rc::Rc;

use sycl::prelude::*;

use crate::harness::counting;

pub(super) const LEN: usize = 4;
/// What [`Rig::resident`] holds. Filling it is the last thing that a new rig does.
pub(super) const RESIDENT: u32 = 0x5eed;

/// A window of [`LEN`] elements, and its history.
pub(super) struct Tracked {
    pub(super) window: Window<u32>,
    history: RefCell<History>,
}

struct History {
    /// What the commands that were accepted would make of it.
    values: Vec<u32>,
    writers: Vec<Event>,
    /// The device that has the only copy, if one has.
    holder: Option<Device>,
}

impl Tracked {
    pub(super) fn values(&self) -> Vec<u32> {
        self.history.borrow().values.clone()
    }

    /// Submits a command that writes it. One that is refused must have changed nothing.
    pub(super) fn write(
        &self,
        queue: &Queue,
        submit: impl FnOnce(&Queue, &Window<u32>) -> sycl::Result<Event>,
        change: impl FnOnce(&mut [u32]),
    ) -> sycl::Result<()> {
        let (event, history) = (submit(queue, &self.window)?, &mut *self.history.borrow_mut());
        change(&mut history.values);
        history.writers.push(event);
        history.holder = Some(queue.device().clone());
        Ok(())
    }

    pub(super) fn copy_from(&self, queue: &Queue, from: &Self) -> sycl::Result<()> {
        self.write(queue, |q, to| q.copy(&from.window, to), |x| x.copy_from_slice(&from.values()))
    }

    /// Notes what the host was shown, which must be right.
    pub(super) fn saw(&self, values: &[u32]) {
        assert_eq!(values, self.values());
        self.history.borrow_mut().holder = None;
    }

    pub(super) fn read(&self) -> sycl::Result<()> {
        self.window.to_vec().map(|values| self.saw(&values))
    }

    fn has_succeeded(&self) -> bool {
        Event::wait_all(&self.history.borrow().writers).is_ok()
    }
}

pub(super) struct Rig {
    pub(super) gpu: Queue,
    /// On another device.
    pub(super) other: Queue,
    pub(super) cpu: Queue,
    /// These two are only ever read. The first starts on the host alone, and the second on `gpu`.
    pub(super) source: Rc<Tracked>,
    pub(super) resident: Rc<Tracked>,
    unchecked: RefCell<Vec<Rc<Tracked>>>,
}

fn tracked(window: &Window<u32>, values: Vec<u32>) -> Rc<Tracked> {
    let history = RefCell::new(History { values, writers: Vec::new(), holder: None });
    Rc::new(Tracked { window: window.clone(), history })
}

impl Rig {
    pub(super) fn new(gpu: &Device, other: &Device, cpu: &Device) -> sycl::Result<Self> {
        let [gpu, other, cpu] = [gpu, other, cpu].map(|it| Queue::with_device(it).unwrap());
        let source = tracked(&Buffer::from([5, 6, 7, 8]), vec![5, 6, 7, 8]);
        let resident = tracked(&counting([LEN]), vec![0, 1, 2, 3]);
        resident.write(&gpu, |q, to| q.fill(to, RESIDENT), |x| x.fill(RESIDENT))?;
        gpu.wait()?;
        let unchecked = RefCell::new(vec![source.clone(), resident.clone()]);
        Ok(Self { gpu, other, cpu, source, resident, unchecked })
    }

    pub(super) fn track(&self, window: &Window<u32>, values: [u32; LEN]) -> Rc<Tracked> {
        let tracked = tracked(window, values.into());
        self.unchecked.borrow_mut().push(tracked.clone());
        tracked
    }

    pub(super) fn buffer(&self) -> Rc<Tracked> {
        self.track(&counting([LEN]), [0, 1, 2, 3])
    }

    pub(super) fn wait(&self) -> [sycl::Result<()>; 3] {
        [&self.gpu, &self.other, &self.cpu].map(Queue::wait)
    }

    /// Now that no call fails, but for those about a `lost` device: nothing shows a wrong value, and
    /// all that its writers finished can be read, unless only that device had it.
    pub(super) fn check(&self, lost: Option<&Device>) {
        for tracked in self.unchecked.take() {
            let is_gone = lost.is_some() && tracked.history.borrow().holder.as_ref() == lost;
            let outcome = tracked.read();
            assert!(outcome.is_ok() || is_gone || !tracked.has_succeeded(), "{outcome:?}");
        }
    }

    pub(super) fn check_all_succeeded(&self) {
        self.wait().into_iter().for_each(Result::unwrap);
        self.unchecked.take().iter().for_each(|tracked| tracked.read().unwrap());
    }
}
