//! Graphs whose nodes form one chain. A node's work is checked each time that it is launched.

use std::ffi::{c_uint, c_void};
use std::sync::Arc;

use offload_sys::raw::{ol_errc_t, ol_symbol_handle_t, ol_symbol_impl_t};

use super::work::{Place, Stream};
use crate::library::exports::{bytes, non_null};
use crate::library::handles::Kind;
use crate::library::{Machine, Result, fail};

type Enqueue = Arc<dyn Fn(&mut Machine, Stream) -> Result + Send + Sync>;

#[derive(Default)]
pub(super) struct Graph(Vec<Enqueue>);
pub(super) struct Executable(Vec<Enqueue>);
/// Its id is its position in its graph.
pub(super) enum Node {}

impl Kind for Graph {
    const NAME: &str = "CUgraph";
    const TAG: usize = 0x80;
}

impl Kind for Executable {
    const NAME: &str = "CUgraphExec";
    const TAG: usize = 0x90;
}

impl Kind for Node {
    const NAME: &str = "CUgraphNode";
    const TAG: usize = 0xa0;
}

/// The start of a `CUDA_KERNEL_NODE_PARAMS`.
#[repr(C)]
pub(super) struct KernelNode {
    kernel: ol_symbol_handle_t,
    shape: [[c_uint; 3]; 2],
    local_bytes: c_uint,
    parameters: *const *const c_void,
}

/// `CUDA_MEMSET_NODE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct FillNode {
    to: usize,
    pitch: usize,
    word: c_uint,
    word_size: c_uint,
    count: usize,
    rows: usize,
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct CopyNode {
    from: Side,
    to: Side,
    width: usize,
    rows: usize,
    planes: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Side {
    start_and_level: [usize; 4],
    memory_type: c_uint,
    host: usize,
    device: usize,
    array_and_reserved: [usize; 2],
    pitch: usize,
    height: usize,
}

impl Side {
    fn row(&self, row: usize) -> Place {
        match (self.memory_type, self.start_and_level) {
            (1, [0, 0, 0, 0]) => (self.host + row * self.pitch, true),
            (2, [0, 0, 0, 0]) => (self.device + row * self.pitch, false),
            other => misuse!("a copy with memory of the type and start {other:?}"),
        }
    }
}

impl KernelNode {
    /// Its first parameter must be readable.
    pub(super) unsafe fn work(&self, machine: &mut Machine) -> Enqueue {
        let Self { kernel, shape, local_bytes, parameters } = *self;
        let size = machine.kernel(machine.current(), kernel).1.entry.parameter_bytes;
        // SAFETY: this function's condition.
        let arguments = unsafe { bytes(*non_null(parameters), size) };
        let id = machine.kernels.id(kernel);
        Arc::new(move |machine, stream| {
            let kernel = ol_symbol_impl_t::handle(id);
            machine.launch_grid(kernel, shape, local_bytes as usize, stream, |_| arguments.clone())
        })
    }
}

impl FillNode {
    pub(super) fn work(self) -> Enqueue {
        let Self { to, pitch, word, word_size, count, rows } = self;
        Arc::new(move |machine, stream| {
            let word = &word.to_le_bytes()[..word_size as usize];
            machine.fill_rows((to, (rows > 1).then_some(pitch)), word, [count, rows], stream)
        })
    }
}

impl CopyNode {
    pub(super) fn work(self) -> Enqueue {
        let Self { from, to, width, rows, planes } = self;
        if planes != 1 {
            misuse!("the double does not know copies of {planes} planes");
        }
        Arc::new(move |machine, stream| {
            (0..rows)
                .try_for_each(|row| machine.copy_row(to.row(row), from.row(row), width, stream))
        })
    }
}

impl Machine {
    pub(super) fn new_graph(&mut self) -> Result<*mut Graph> {
        if !self.driver.has_graphs {
            return fail(ol_errc_t::OL_ERRC_UNKNOWN, "operation not supported");
        }
        Ok(Kind::handle(self.driver.graphs.insert(Graph::default())))
    }

    pub(super) fn add_node(
        &mut self,
        graph: *mut Graph,
        after: &[*mut Node],
        work: Enqueue,
    ) -> *mut Node {
        let graph = self.driver.graphs.id(graph);
        let Graph(nodes) = &mut self.driver.graphs[graph];
        if after != nodes.len().checked_sub(1).map(Node::handle).as_slice() {
            misuse!("a node that does not come after the one before, and so races with it");
        }
        nodes.push(work);
        Node::handle(nodes.len() - 1)
    }

    pub(super) fn instantiate(&mut self, graph: *mut Graph) -> *mut Executable {
        let nodes = self.driver.graphs[self.driver.graphs.id(graph)].0.clone();
        Kind::handle(self.driver.executables.insert(Executable(nodes)))
    }

    pub(super) fn launch_graph(&mut self, graph: *mut Executable, stream: Stream) -> Result {
        let nodes = self.driver.executables[self.driver.executables.id(graph)].0.clone();
        nodes.iter().try_for_each(|enqueue| enqueue(self, stream))?;
        (self.call.destination, self.call.detail) = (None, None);
        Ok(())
    }
}
