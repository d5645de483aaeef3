//! Queues and events. Work runs only when something cannot go on without it.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::c_void;

use offload_sys::raw::{
    ol_device_handle_t, ol_device_impl_t, ol_errc_t, ol_event_handle_t, ol_event_info_t,
    ol_queue_handle_t, ol_queue_impl_t, ol_queue_info_t,
};

use super::devices::{Answer, address, unknown_key};
use super::handles::Kind;
use super::memory::pointer;
use super::{Machine, Result, exports, fail};
use crate::{Backend, Detail};

thread_local! {
    pub(super) static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

pub(super) struct Queue {
    device: usize,
    pending: VecDeque<Work>,
    /// How much work has run.
    done: usize,
    /// The polls that have found it busy since polling last ran its work.
    polls: u32,
}

/// A point in a queue.
#[derive(Clone, Copy)]
pub(super) struct Event {
    queue: usize,
    backend: Backend,
    /// How much of the queue's work comes before it.
    position: usize,
}

pub(super) enum Work {
    Copy {
        to: usize,
        from: usize,
        bytes: usize,
    },
    Fill {
        to: usize,
        pattern: Vec<u8>,
        /// Where the pattern is read again when the fill runs.
        late_source: Option<usize>,
        bytes: usize,
    },
    /// A launch, with the addresses among its arguments.
    Launch(Vec<usize>),
    Wait(Event),
    HostFunction(unsafe extern "C" fn(*mut c_void), usize),
}

impl Machine {
    pub(super) fn create_queue(&mut self, device: ol_device_handle_t) -> Result<ol_queue_handle_t> {
        let (device, pending) = (self.gpu(device, "a queue"), VecDeque::new());
        let queue = self.queues.insert(Queue { device, pending, done: 0, polls: 0 });
        self.call.queue = Some(queue);
        Ok(Kind::handle(queue))
    }

    pub(super) fn destroy_queue(&mut self, handle: ol_queue_handle_t) -> Result {
        let (queue, _) = self.queue(handle);
        if !self.queues[queue].pending.is_empty() {
            misuse!("queue {queue} destroyed while busy");
        }
        self.queues.live.remove(&queue);
        Ok(())
    }

    /// The ids of a queue and its device.
    pub(super) fn queue(&mut self, handle: ol_queue_handle_t) -> (usize, usize) {
        let queue = self.queues.id(handle);
        let device = self.queues[queue].device;
        (self.call.queue, self.call.device) = (Some(queue), Some(device));
        (queue, device)
    }

    /// The id of a queue that may be null, but otherwise must be `device`'s.
    pub(super) fn optional_queue(
        &mut self,
        handle: ol_queue_handle_t,
        device: usize,
    ) -> Option<usize> {
        let (queue, owner) = (!handle.is_null()).then(|| self.queue(handle))?;
        if owner != device {
            misuse!("work for device {device} on a queue of device {owner}");
        }
        Some(queue)
    }

    /// Without a queue, `work` runs at once, ahead of everything queued.
    pub(super) fn submit(&mut self, queue: Option<usize>, work: Work) {
        match queue {
            Some(queue) => self.queues[queue].pending.push_back(work),
            None => self.perform(work),
        }
    }

    /// A queue with work yet to run on an address for which `is_inside` holds.
    pub(super) fn queue_using(&self, is_inside: impl Fn(usize) -> bool) -> Option<usize> {
        let uses = |work: &Work| match work {
            Work::Copy { to, from, .. } => is_inside(*to) || is_inside(*from),
            Work::Fill { to, .. } => is_inside(*to),
            Work::Launch(addresses) => addresses.iter().copied().any(&is_inside),
            Work::Wait(_) | Work::HostFunction(..) => false,
        };
        let mut queues = self.queues.live.iter();
        queues.find_map(|(&id, queue)| queue.pending.iter().any(uses).then_some(id))
    }

    pub(super) fn sync_queue(&mut self, handle: ol_queue_handle_t) -> Result {
        let (queue, _) = self.queue(handle);
        self.run_to(self.tail(queue));
        Ok(())
    }

    pub(super) fn drain_queues(&mut self) {
        for queue in Vec::from_iter(self.queues.live.keys().copied()) {
            self.run_to(self.tail(queue));
        }
    }

    /// Runs a call, which fails if it concerns a lost device. No work of theirs is ever done.
    pub(super) fn unless_lost(&mut self, call: impl FnOnce(&mut Self) -> Result) -> Result {
        for queue in self.queues.live.values_mut().filter(|it| self.lost.contains(&it.device)) {
            queue.done += queue.pending.drain(..).count();
        }
        let result = call(self);
        let queue = self.call.queue.and_then(|queue| self.queues.live.get(&queue));
        match self.call.device.or(queue.map(|queue| queue.device)) {
            Some(device) if self.lost.contains(&device) => {
                fail(ol_errc_t::OL_ERRC_UNKNOWN, "scripted failure of the whole device")
            }
            _ => result,
        }
    }

    pub(super) fn queue_info(
        &mut self,
        handle: ol_queue_handle_t,
        key: ol_queue_info_t,
    ) -> Result<Answer> {
        let (queue, device) = self.queue(handle);
        Ok(match key {
            ol_queue_info_t::OL_QUEUE_INFO_DEVICE => {
                address(ol_device_impl_t::handle(device).addr())
            }
            ol_queue_info_t::OL_QUEUE_INFO_EMPTY => vec![self.poll(self.tail(queue)).into()],
            _ => return unknown_key(key.0),
        })
    }

    pub(super) fn create_event(&mut self, handle: ol_queue_handle_t) -> Result<ol_event_handle_t> {
        let (queue, _) = self.queue(handle);
        Ok(Kind::handle(self.events.insert(self.tail(queue))))
    }

    pub(super) fn destroy_event(&mut self, handle: ol_event_handle_t) -> Result {
        self.events.live.remove(&self.events.id(handle));
        Ok(())
    }

    fn event(&mut self, handle: ol_event_handle_t) -> Event {
        let event = self.events[self.events.id(handle)];
        self.call.queue = Some(event.queue);
        event
    }

    pub(super) fn sync_event(&mut self, handle: ol_event_handle_t) -> Result {
        let event = self.event(handle);
        self.run_to(event);
        Ok(())
    }

    pub(super) fn wait_events(
        &mut self,
        handle: ol_queue_handle_t,
        events: &[ol_event_handle_t],
    ) -> Result {
        let events = Vec::from_iter(events.iter().map(|&event| self.event(event)));
        let (queue, device) = self.queue(handle);
        self.call.detail = Some(Detail::Wait(events.iter().map(|event| event.queue).collect()));
        for event in events.into_iter().filter(|event| event.queue != queue) {
            if event.backend != self.backend(device) {
                misuse!("queue {queue} waits for an event of another backend, {:?}", event.backend);
            }
            self.submit(Some(queue), Work::Wait(event));
        }
        Ok(())
    }

    pub(super) fn event_info(
        &mut self,
        handle: ol_event_handle_t,
        key: ol_event_info_t,
    ) -> Result<Answer> {
        let event = self.event(handle);
        Ok(match key {
            ol_event_info_t::OL_EVENT_INFO_QUEUE => {
                address(ol_queue_impl_t::handle(event.queue).addr())
            }
            ol_event_info_t::OL_EVENT_INFO_IS_COMPLETE => {
                if !self.queues.live.contains_key(&event.queue) {
                    misuse!("an event polled after its queue was destroyed");
                }
                if let Backend::Amdgpu | Backend::LevelZero = event.backend {
                    misuse!(
                        "an event polled on {:?}, where the answer means nothing",
                        event.backend
                    );
                }
                vec![self.poll(event).into()]
            }
            _ => return unknown_key(key.0),
        })
    }

    fn tail(&self, queue: usize) -> Event {
        let Queue { device, pending, done, .. } = &self.queues[queue];
        let (backend, position) = (self.backend(*device), done + pending.len());
        Event { queue, backend, position }
    }

    /// Whether `event` is complete. Asking often enough makes it so.
    fn poll(&mut self, event: Event) -> bool {
        let queue = &mut self.queues[event.queue];
        if queue.done < event.position {
            queue.polls += 1;
            if queue.polls < self.polls {
                return false;
            }
            queue.polls = 0;
            self.run_to(event);
        }
        true
    }

    /// Runs the work before `event` and what that waits for, and nothing else.
    fn run_to(&mut self, event: Event) {
        // Not recursion: two queues that take turns make a chain of waits as long as they like.
        let mut goals = vec![event];
        while let Some(&goal) = goals.last() {
            if self.is_complete(goal) {
                goals.pop();
            } else if let Work::Wait(other) = self.queues[goal.queue].pending[0]
                && !self.is_complete(other)
            {
                goals.push(other);
            } else {
                let queue = &mut self.queues[goal.queue];
                let work = queue.pending.pop_front().expect("the goal is ahead");
                queue.done += 1;
                self.perform(work);
            }
        }
    }

    /// A destroyed queue was idle.
    fn is_complete(&self, event: Event) -> bool {
        let queue = self.queues.live.get(&event.queue);
        queue.is_none_or(|queue| queue.done >= event.position)
    }

    fn perform(&self, work: Work) {
        match work {
            // SAFETY: both ranges were checked, are disjoint, and cannot be freed while queued.
            Work::Copy { to, from, bytes } => unsafe {
                pointer(to).copy_from_nonoverlapping(pointer(from), bytes);
            },
            Work::Fill { to, pattern, late_source, bytes } => {
                // SAFETY: whoever queued the fill promised to keep its pattern.
                let read = |at| unsafe { exports::bytes(pointer(at).cast(), pattern.len()) };
                let pattern = late_source.map(read).unwrap_or(pattern);
                for start in (to..to + bytes).step_by(pattern.len()) {
                    // SAFETY: the range was checked, holds whole patterns, and cannot be freed
                    // while queued.
                    unsafe { pointer(start).copy_from(pattern.as_ptr(), pattern.len()) };
                }
            }
            Work::HostFunction(function, data) => {
                let foreign_thread = std::thread::spawn(move || {
                    IN_HOST_FUNCTION.set(true);
                    // SAFETY: whoever queued the function promised that it takes this pointer.
                    unsafe { function(pointer(data).cast()) }
                });
                foreign_thread.join().expect("C functions do not unwind");
            }
            Work::Launch(_) | Work::Wait(_) => {}
        }
    }
}
