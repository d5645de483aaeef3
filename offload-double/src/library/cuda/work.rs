//! The checks on what is put on a stream.

use std::ffi::c_uint;
use std::ptr;

use offload_sys::raw::{
    ol_dimensions_t, ol_errc_t, ol_event_handle_t, ol_event_info_t, ol_kernel_launch_size_args_t,
    ol_queue_handle_t, ol_symbol_handle_t,
};

use crate::library::handles::Kind;
use crate::library::programs::LOCAL_MEMORY_WITHOUT_OPT_IN;
use crate::library::{Machine, Result, fail};
use crate::{Detail, Memory};

pub(super) type Stream = ol_queue_handle_t;

/// A `CUevent`, which can be recorded many times.
pub(super) struct Event {
    device: usize,
    /// The id of liboffload's event for the latest time.
    recorded: Option<usize>,
}

impl Kind for Event {
    const NAME: &str = "CUevent";
    const TAG: usize = 0x70;
}

/// One side of a `CUDA_MEMCPY2D`.
#[repr(C)]
pub(super) struct Side {
    x: usize,
    y: usize,
    memory_type: c_uint,
    host: usize,
    device: usize,
    array: usize,
    pitch: usize,
}

#[repr(C)]
pub(super) struct Copy2d {
    from: Side,
    to: Side,
    width: usize,
    rows: usize,
}

/// An address, and whether it is said to be the host's.
pub(super) type Place = (usize, bool);

impl Side {
    fn row(&self, row: usize) -> Place {
        let offset = (self.y + row) * self.pitch + self.x;
        match self.memory_type {
            1 => (self.host + offset, true),
            2 => (self.device + offset, false),
            other => misuse!("a copy with memory of type {other}"),
        }
    }
}

impl Machine {
    /// Checks that the stream is of the thread's context.
    pub(super) fn stream(&mut self, stream: Stream) -> Stream {
        let (_, device) = self.queue(stream);
        self.check_current(device);
        stream
    }

    pub(super) fn new_event(&mut self) -> *mut Event {
        let device = self.gpu(self.current(), "an event");
        Kind::handle(self.driver.events.insert(Event { device, recorded: None }))
    }

    pub(super) fn record(&mut self, event: *mut Event, stream: Stream) -> Result {
        let (id, stream) = (self.driver.events.id(event), self.stream(stream));
        self.check_current(self.driver.events[id].device);
        let point = self.create_event(stream)?;
        let earlier = self.driver.events[id].recorded.replace(self.events.id(point));
        earlier.map_or(Ok(()), |earlier| self.destroy_event(Kind::handle(earlier)))
    }

    pub(super) fn recorded(&self, event: *mut Event) -> ol_event_handle_t {
        let recorded = self.driver.events[self.driver.events.id(event)].recorded;
        Kind::handle(recorded.unwrap_or_else(|| misuse!("an event that was never recorded")))
    }

    pub(super) fn has_happened(&mut self, event: *mut Event) -> Result<bool> {
        let key = ol_event_info_t::OL_EVENT_INFO_IS_COMPLETE;
        Ok(self.event_info(self.recorded(event), key)? == [1])
    }

    pub(super) fn free_as(&mut self, base: usize, is_pinned: bool) -> Result {
        self.current();
        if self.allocation_at(base).is_some_and(|it| (it.memory == Memory::Host) != is_pinned) {
            misuse!("memory is freed by the function for another kind");
        }
        self.free(base)
    }

    pub(super) fn copy_row(
        &mut self,
        to: Place,
        from: Place,
        bytes: usize,
        stream: Stream,
    ) -> Result {
        let (stream, host) = (self.stream(stream), self.host_handle());
        let [to, from] =
            [to, from].map(|(at, on_host)| (at, if on_host { host } else { self.current() }));
        self.copy(stream, to, from, bytes)
    }

    pub(super) fn copy_rows(&mut self, copy: &Copy2d, stream: Stream) -> Result {
        let Copy2d { from, to, width, rows } = copy;
        self.rows(*width, *rows, &[from.pitch, to.pitch], |machine, row| {
            machine.copy_row(to.row(row), from.row(row), *width, stream)
        })
    }

    /// Fills `rows` of `count` words each. One row needs no pitch.
    pub(super) fn fill_rows(
        &mut self,
        (to, pitch): (usize, Option<usize>),
        word: &[u8],
        [count, rows]: [usize; 2],
        stream: Stream,
    ) -> Result {
        let (stream, width) = (self.stream(stream), count * word.len());
        self.rows(width, rows, pitch.as_slice(), |machine, row| {
            machine.fill(stream, to + row * pitch.unwrap_or(0), (word, None), width)
        })
    }

    /// Queues each row, and logs them as one.
    fn rows(
        &mut self,
        width: usize,
        rows: usize,
        pitches: &[usize],
        mut queue_row: impl FnMut(&mut Self, usize) -> Result,
    ) -> Result {
        let most = self.devices[self.devices.id(self.current())].limits.pitch as usize;
        if !pitches.iter().all(|pitch| (width..=most).contains(pitch)) {
            misuse!("rows of {width} bytes at pitches of {pitches:?}, where the limit is {most}");
        }
        // The first comes last, and so gives the log its destination.
        (0..rows).rev().try_for_each(|row| queue_row(self, row))?;
        if let Some(Detail::Copy { bytes, .. } | Detail::Fill { bytes, .. }) = &mut self.call.detail
        {
            *bytes *= rows;
        }
        Ok(())
    }

    /// Logs a prefetch or, with its number, advice.
    pub(super) fn hint(
        &mut self,
        start: usize,
        bytes: usize,
        advice: Option<i32>,
        stream: Stream,
    ) -> Result {
        self.gpu(self.current(), "a hint");
        if !stream.is_null() {
            self.stream(stream);
        }
        let block = self.allocation_at(start).filter(|block| block.memory == Memory::Managed);
        if bytes == 0 || !block.is_some_and(|block| block.contains(start + bytes - 1)) {
            misuse!("a hint about {bytes} bytes that are not all of one managed allocation");
        }
        (self.call.destination, self.call.detail) =
            (Some(start), Some(Detail::Hint { advice, bytes }));
        Ok(())
    }

    pub(super) fn opt_in(&mut self, kernel: ol_symbol_handle_t, bytes: usize) -> Result {
        let (device, _) = self.kernel(self.current(), kernel);
        if bytes as u64 > self.devices[device].limits.opt_in_local_memory {
            return fail(ol_errc_t::OL_ERRC_UNKNOWN, "invalid argument: too much local memory");
        }
        self.driver.opted_in.insert(self.kernels.id(kernel), bytes);
        Ok(())
    }

    /// `read` gives so many bytes of the kernel's first parameter, which has to be its only one.
    pub(super) fn launch_grid(
        &mut self,
        kernel: ol_symbol_handle_t,
        [groups, size]: [[c_uint; 3]; 2],
        local_bytes: usize,
        stream: Stream,
        read: impl FnOnce(usize) -> Vec<u8>,
    ) -> Result {
        let (stream, context) = (self.stream(stream), self.current());
        let arguments = read(self.kernel(context, kernel).1.entry.parameter_bytes);
        let opted_in = self.driver.opted_in.get(&self.kernels.id(kernel)).copied();
        if local_bytes > opted_in.unwrap_or(LOCAL_MEMORY_WITHOUT_OPT_IN as usize) {
            return fail(
                ol_errc_t::OL_ERRC_UNKNOWN,
                "invalid argument: the kernel has not opted in",
            );
        }
        let dimensions = |[x, y, z]: [c_uint; 3]| ol_dimensions_t { x, y, z };
        let sizes = ol_kernel_launch_size_args_t {
            Dimensions: 3,
            NumGroups: dimensions(groups),
            GroupSize: dimensions(size),
            DynSharedMemory: local_bytes,
        };
        self.launch(stream, context, kernel, &arguments, &sizes)
    }
}

/// The stream that every context has. Nothing is ever queued on it here.
pub(super) const NULL_STREAM: Stream = ptr::null_mut();
