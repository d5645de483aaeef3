//! Every kind of command. The double runs no kernels, so those here change nothing.

use sycl::khr::command_barrier;
use sycl::prelude::*;

use super::rig::{LEN, Rig};
use crate::harness::{add_nothing, touch};

type Step = fn(&Rig) -> sycl::Result<()>;

pub(super) const STEPS: [Step; 8] =
    [kernels, two_devices, windows, usm, guards, host_tasks, recordings, profiling];

fn kernels(rig: &Rig) -> sycl::Result<()> {
    let data = rig.buffer();
    data.write(&rig.gpu, touch, |_| ())?;
    data.write(&rig.gpu, |q, sum| q.parallel_for(100, add_nothing(&sum.slice(0..1)?)), |_| ())?;
    let complain = kernel!(
        [x = rig.source.window.read()] || {
            if x[0] == 0 {
                sycl::println!("the source has changed");
            }
        }
    );
    rig.gpu.single_task(complain)?.wait()
}

fn two_devices(rig: &Rig) -> sycl::Result<()> {
    let (there, back) = (rig.buffer(), rig.buffer());
    let ids = [KernelId::of(&add_nothing(&there.window))];
    KernelBundle::executable(rig.other.context(), &[rig.other.device().clone()], &ids)?;
    there.copy_from(&rig.other, &rig.resident)?;
    back.copy_from(&rig.gpu, &there)?;
    there.copy_from(&rig.cpu, &back)?;
    rig.resident.read()
}

/// Columns, and a fill whose pattern takes several calls.
fn windows(rig: &Rig) -> sycl::Result<()> {
    let line = rig.track(&*Buffer::zeroed(LEN)?, [0; LEN]);
    let column = |of: &Window<u32>, at| of.reshape([2, 2])?.slice([0..2, at..at + 1]);
    line.write(&rig.gpu, |q, to| q.fill(&column(to, 0)?, 9), |x| [x[0], x[2]] = [9; 2])?;
    let copy =
        |q: &Queue, to: &Window<u32>| q.copy(&column(&rig.source.window, 0)?, &column(to, 1)?);
    line.write(&rig.gpu, copy, |x| [x[1], x[3]] = [5, 7])?;
    line.read()?;
    let fill = |q: &Queue, to: &Window<u32>| q.fill(&to.reinterpret(2)?.slice(0..2)?, [1u32, 2]);
    line.write(&rig.gpu, fill, |x| x.copy_from_slice(&[1, 2, 1, 2]))
}

fn usm(rig: &Rig) -> sycl::Result<()> {
    let mut last = rig.source.clone();
    for kind in [UsmKind::Host, UsmKind::Device, UsmKind::Shared] {
        drop(Usm::<u8>::aligned(kind, 1, 1, &rig.gpu)?);
        let next = rig.track(&*Usm::aligned(kind, 1, LEN, &rig.gpu)?, [0; LEN]);
        next.copy_from(&rig.gpu, &last)?;
        last = next;
    }
    rig.gpu.mem_advise(&last.window, Advice::ReadMostly)?;
    rig.gpu.prefetch(&last.window)?;
    last.read()
}

/// The commands under the guard fail, if they do, after they were accepted.
fn guards(rig: &Rig) -> sycl::Result<()> {
    let (data, copy) = (rig.buffer(), rig.buffer());
    data.write(&rig.gpu, |q, to| q.fill(to, 4), |x| x.fill(4))?;
    let guard = data.window.host_write()?;
    data.saw(&guard);
    copy.copy_from(&rig.gpu, &data)?;
    command_barrier(&rig.gpu)?;
    copy.write(&rig.gpu, touch, |_| ())?;
    drop(guard);
    let executor = tokio::runtime::Builder::new_current_thread().build().unwrap();
    executor.block_on(copy.window.host_read_async()).map(|guard| copy.saw(&guard))
}

fn host_tasks(rig: &Rig) -> sycl::Result<()> {
    let data = rig.buffer();
    data.copy_from(&rig.gpu, &rig.source)?;
    data.write(&rig.gpu, |q, x| q.host_task(x.each_mut(), |x| x.reverse()), |x| x.reverse())?;
    data.write(&rig.gpu, touch, |_| ())?;
    rig.gpu.update_host(&data.window)?.wait()
}

fn recordings(rig: &Rig) -> sycl::Result<()> {
    let data = rig.buffer();
    let recording = rig.gpu.record(|r| {
        r.copy(&rig.source.window, &data.window)?;
        r.fill(&data.window.slice(1..2)?, 1)?;
        r.parallel_for(100, add_nothing(&data.window.slice(0..1)?))
    })?;
    let replay =
        || data.write(&rig.gpu, |q, _| q.replay(&recording), |x| x.copy_from_slice(&[5, 1, 7, 8]));
    replay().and_then(|()| replay())
}

/// A queue that comes and goes, and waits for another on the device.
fn profiling(rig: &Rig) -> sycl::Result<()> {
    let timed = Queue::builder().device(rig.gpu.device()).enable_profiling().build()?;
    let (data, copy) = (rig.buffer(), rig.buffer());
    data.write(&rig.gpu, |q, to| q.fill(to, 3), |x| x.fill(3))?;
    copy.copy_from(&timed, &data)?;
    timed.wait()
}
