//! Starts the ranks, and sees to it that none waits for one that has failed.

use std::panic::{self, AssertUnwindSafe};
use std::thread;
use std::time::Duration;

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

use crate::program::Result;

pub(crate) fn start() -> Universe {
    // Drivers first: MPI may load the system's C++ library, which is too old for some of OpenCL's.
    // An error here comes again when a device is selected.
    let _ = sycl::Device::all();
    // The runtime has threads, but only this one calls MPI.
    mpi::initialize_with_threading(Threading::Funneled).expect("MPI starts only here").0
}

/// Whether every rank has the same `values`.
pub(crate) fn agree<const N: usize>(world: &SimpleCommunicator, values: [usize; N]) -> bool {
    let [least, most] = [SystemOperation::min(), SystemOperation::max()].map(|operation| {
        let mut extreme = values;
        world.all_reduce_into(&values[..], &mut extreme[..], operation);
        extreme
    });
    least == most
}

/// Returning an error, or unwinding, would end in `MPI_Finalize`, which waits for ranks that are
/// waiting for this one.
pub(crate) fn abort_all_on_failure(world: &SimpleCommunicator, work: impl FnOnce() -> Result) {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return,
        Ok(Err(error)) => {
            // In one piece, or other ranks' output lands in the middle.
            let line = format!("error: rank {}: {error}\n", world.rank());
            eprint!("{line}");
        }
        Err(_already_printed) => {}
    }
    // At an abort, MPICH's launcher drops the output that it has yet to pass on.
    thread::sleep(Duration::from_millis(500));
    world.abort(1)
}
