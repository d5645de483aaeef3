//! Copies, fills and hints on USM allocations (4.9.4.3).

use sycl::Advice;

use super::{counting, kinds};
use crate::support::*;

/// `len` counting elements in each kind of allocation, and in a buffer.
fn memories(queue: &Queue, len: usize) -> sycl::Result<Vec<Window<usize>>> {
    let usm = kinds(queue).into_iter().map(|kind| Ok(Window::clone(&*counting(kind, len, queue)?)));
    usm.chain([Ok(Window::clone(&numbered([len])))]).collect()
}

/// 4.9.4.3 (H5): a copy counts elements, between any two kinds of memory, whoever wrote them last.
#[apply(case)]
fn copies_between_every_pair(queue: &Queue) -> Outcome {
    let count = kinds(queue).len() + 1;
    for [from, to, by_kernel] in ids([count, count, 2]) {
        let (from, to) = (memories(queue, 300)?.remove(from), memories(queue, 400)?.remove(to));
        match by_kernel {
            0 => from.host_write()?.iter_mut().for_each(|x| *x += 1000),
            _ => drop(add(queue, &from, 1000)?),
        }
        queue.copy(&from.slice(7..290)?, &to.slice(101..400)?)?;
        // The source may be written again at once.
        queue.fill(&from, 0)?;
        add(queue, &to, 1)?;
        expect(&to, (1..102).chain(1008..1291).chain(385..401))?;
    }
    Ok(())
}

/// 4.9.4.3 (H3, H4): a copy packs a strided window densely, and stays apart within an allocation.
#[apply(case)]
fn copies_of_windows(queue: &Queue) -> Outcome {
    for kind in kinds(queue) {
        let (grid, usm) = (numbered([3, 4]), counting(kind, 8, queue)?);
        queue.copy(&grid.slice([1..3, 1..3])?, &usm)?;
        queue.copy(&usm.slice(0..3)?, &usm.slice(5..8)?)?;
        refused(queue.copy(&usm.slice(0..3)?, &usm.slice(2..5)?), Errc::Invalid);
        refused(queue.copy(&grid, &usm), Errc::Invalid);
        queue.copy(&usm.slice(2..8)?, &grid.slice([0..3, 2..4])?)?;
        expect(&usm, [5, 6, 9, 10, 4, 5, 6, 9])?;
        expect(&grid, [0, 1, 9, 10, 4, 5, 4, 5, 8, 9, 6, 9])?;
    }
    Ok(())
}

fn check_pattern<const BYTES: usize>(queue: &Queue) -> Outcome {
    let [old, new] = [1, 101].map(|first| std::array::from_fn::<u8, BYTES, _>(|i| first + i as u8));
    for kind in kinds(queue) {
        for part in [0..1003, 1..2, 3..1000, 1002..1003, 5..5] {
            let usm = Usm::from_slice(kind, &[old; 1003], queue)?;
            queue.fill(&usm.slice(part.clone())?, new)?;
            expect(&usm, (0..1003).map(|at| if part.contains(&at) { new } else { old }))?;
        }
    }
    Ok(())
}

/// 4.9.4.3 (H5): a fill counts elements, of any size.
#[apply(case)]
fn fills_with_any_pattern(queue: &Queue) -> Outcome {
    check_pattern::<1>(queue)?;
    check_pattern::<3>(queue)?;
    check_pattern::<4>(queue)?;
    check_pattern::<6>(queue)?;
    check_pattern::<37>(queue)
}

/// 4.9.4.3 (H5): `memset` sets every byte of its window, and no other.
#[apply(case)]
fn memset(queue: &Queue) -> Outcome {
    for memory in memories(queue, 6)? {
        queue.memset(&memory.slice(1..3)?, 0xa5)?;
        queue.memset(&memory.reinterpret::<u8, 1>(48)?.slice(33..36)?, 0xff)?;
        let set = 0xa5a5_a5a5_a5a5_a5a5;
        expect(&memory, [0, set, set, 3, 0xffff_ff04, 5])?;
    }
    Ok(())
}

/// 4.9.4.3 (H6): a prefetch is a command that reads, and changes nothing.
#[apply(case)]
fn prefetch(queue: &Queue) -> Outcome {
    for peer in peers()? {
        for memory in memories(queue, 3000)? {
            let mut guard = memory.host_write()?;
            let prefetch = peer.prefetch(&memory.slice(100..2900)?)?;
            assert_held_up(&prefetch);
            guard.iter_mut().for_each(|x| *x += 10);
            drop(guard);
            prefetch.wait()?;
            add(queue, &memory, 1)?;
            expect(&memory, 11..3011)?;
        }
    }
    Ok(())
}

/// 4.9.4.3 (H6): advice is a command too, and changes no result.
#[apply(case)]
fn every_advice(queue: &Queue) -> Outcome {
    use Advice::{AccessedByDevice, Default, PreferDevice, PreferHost, ReadMostly};
    for memory in memories(queue, 3000)? {
        for advice in [ReadMostly, PreferDevice, PreferHost, AccessedByDevice, Default] {
            let gate = Gate::close(queue)?;
            let advised = queue.submit(|h| {
                h.depends_on(&gate.event);
                h.mem_advise(&memory, advice);
            })?;
            assert_held_up(&advised);
            drop(gate);
            advised.wait()?;
            queue.mem_advise(&memory.slice(1..2000)?, advice)?;
            add(queue, &memory, 1)?;
            memory.host_write()?.iter_mut().for_each(|x| *x += 10);
        }
        expect(&memory, 55..3055)?;
    }
    Ok(())
}

/// 3.7.1.2 (DEP1): queues that upload, compute and download through two slots need no events.
#[apply(case)]
fn a_pipeline_over_three_queues(queue: &Queue) -> Outcome {
    require(queue.device().has(Aspect::UsmHostAllocations), "it has no host allocations")?;
    let (chunk, chunks) = (2048, 12);
    let [up, compute, down] = [in_order(queue)?, in_order(queue)?, in_order(queue)?];
    let input = counting(UsmKind::Host, chunk * chunks, queue)?;
    let output = Usm::<usize>::host(chunk * chunks, queue)?;
    let slots = [Usm::<usize>::device(chunk, queue)?, Usm::device(chunk, queue)?];
    for at in 0..chunks {
        let (slot, part) = (&slots[at % 2], at * chunk..(at + 1) * chunk);
        up.copy(&input.slice(part.clone())?, slot)?;
        add(&compute, slot, 100_000 * at)?;
        down.copy(slot, &output.slice(part)?)?;
    }
    expect(&output, (0..chunk * chunks).map(|at| at + 100_000 * (at / chunk)))
}
