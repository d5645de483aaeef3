//! CUDA graphs whose nodes run one after another.
//!
//! Nodes are added explicitly. Capturing a stream would make any other thread's wait for the whole
//! context fail meanwhile.

use std::ffi::{c_uint, c_void};
use std::ptr;

use super::api::Handle;
use super::context::Context;
use crate::backend::gpu::raw::frozen;
use crate::backend::gpu::raw::{Call, Called, Direction, RawGraph, RawQueue, Strip};

/// `CUDA_KERNEL_NODE_PARAMS_v1`.
#[repr(C)]
pub(super) struct KernelNode {
    function: Handle,
    groups: [c_uint; 3],
    group_size: [c_uint; 3],
    local_bytes: c_uint,
    parameters: *const *const u8,
    extra: *mut *mut c_void,
}

/// `CUDA_MEMSET_NODE_PARAMS`.
#[repr(C)]
pub(super) struct FillNode {
    to: *mut u8,
    pitch: usize,
    word: c_uint,
    word_size: c_uint,
    words_in_row: usize,
    rows: usize,
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
pub(super) struct CopyNode {
    from: Side,
    to: Side,
    extent: [usize; 3],
}

#[repr(C)]
struct Side {
    start_and_level: [usize; 4],
    memory_type: c_uint,
    host: *mut u8,
    device: *mut u8,
    array_and_reserved: [Handle; 2],
    pitch: usize,
    height: usize,
}

impl Side {
    fn new(start: *mut u8, pitch: usize, height: usize, is_on_host: bool) -> Self {
        Self {
            start_and_level: [0; 4],
            // The type says which of the addresses counts.
            memory_type: if is_on_host { 1 } else { 2 },
            host: start,
            device: start,
            array_and_reserved: [ptr::null_mut(); 2],
            pitch,
            height,
        }
    }
}

pub(super) struct CudaGraph {
    context: &'static Context,
    /// Each handle is null while there is no such thing. The draft goes once it is instantiated.
    draft: Handle,
    last_node: Handle,
    executable: Handle,
}

// SAFETY: the handles belong to no thread.
unsafe impl Send for CudaGraph {}
// SAFETY: only `launch` shares them, and its callers take turns.
unsafe impl Sync for CudaGraph {}

impl CudaGraph {
    pub(super) fn new(context: &'static Context) -> Called<Self> {
        let (mut draft, none) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the call only writes its result.
        context.call(|api| unsafe { api.cuGraphCreate(&raw mut draft, 0) })?;
        Ok(Self { context, draft, last_node: none, executable: none })
    }

    fn destroy_draft(&mut self) {
        let draft = std::mem::replace(&mut self.draft, ptr::null_mut());
        if !draft.is_null() {
            // SAFETY: it is live, and is not used again. A failure only leaks it.
            let _ = self.context.call(|api| unsafe { api.cuGraphDestroy(draft) });
        }
    }
}

impl RawGraph for CudaGraph {
    unsafe fn add(&mut self, call: Call<'_>) -> Called {
        let (graph, last, node) = (self.draft, self.last_node, &raw mut self.last_node);
        let (after, count) = if last.is_null() { (ptr::null(), 0) } else { (&raw const last, 1) };
        // SAFETY: the caller's promise. The driver copies what describes a node during the call.
        self.context.call(|api| unsafe {
            match call {
                Call::Launch(grid) => {
                    let kernel = KernelNode {
                        function: grid.kernel.pointer(),
                        groups: grid.groups.map(|count| count as c_uint),
                        group_size: grid.group_size.map(|size| size as c_uint),
                        local_bytes: grid.local_bytes as c_uint,
                        parameters: &raw const grid.block,
                        extra: ptr::null_mut(),
                    };
                    api.cuGraphAddKernelNode(node, graph, after, count, &raw const kernel)
                }
                Call::Fill(&Strip { to, width, rows, pitches: [_, pitch], .. }, word) => {
                    let fill = FillNode {
                        to: to.0,
                        pitch,
                        word: frozen(word),
                        word_size: word.len() as c_uint,
                        words_in_row: width / word.len(),
                        rows,
                    };
                    let context = self.context.primary()?;
                    api.cuGraphAddMemsetNode(node, graph, after, count, &raw const fill, context)
                }
                Call::Copy(&Strip { from, to, width, rows, pitches }, direction) => {
                    let copy = CopyNode {
                        from: Side::new(from.0, pitches[0], rows, direction == Direction::ToDevice),
                        to: Side::new(to.0, pitches[1], rows, direction == Direction::ToHost),
                        extent: [width, rows, 1],
                    };
                    let context = self.context.primary()?;
                    api.cuGraphAddMemcpyNode(node, graph, after, count, &raw const copy, context)
                }
            }
        })
    }

    fn finish(&mut self) -> Called {
        let (draft, mut executable) = (self.draft, ptr::null_mut());
        // SAFETY: the draft is live, and the call only writes its result.
        self.context.call(|api| unsafe {
            api.cuGraphInstantiateWithFlags(&raw mut executable, draft, 0)
        })?;
        self.executable = executable;
        self.destroy_draft();
        Ok(())
    }

    unsafe fn launch(&self, queue: RawQueue) -> Called {
        // SAFETY: the caller's promise.
        self.context.call(|api| unsafe { api.cuGraphLaunch(self.executable, queue.pointer()) })
    }
}

impl Drop for CudaGraph {
    fn drop(&mut self) {
        self.destroy_draft();
        if !self.executable.is_null() {
            // SAFETY: it is live, and is not used again. A failure only leaks it.
            let _ = self.context.call(|api| unsafe { api.cuGraphExecDestroy(self.executable) });
        }
    }
}
