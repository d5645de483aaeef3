//! Collectives among branches, loops, barriers and local memory.

use super::{Among, Join, Run, check_teams, scramble};
use crate::support::*;

/// 4.17.2 (G1): one collective's scratch memory is free for the next, round after round.
#[apply(case)]
fn back_to_back_in_a_loop(queue: &Queue) -> Outcome {
    let kernel = |x: &Buffer<u64>, out: &Buffer<Option<u64>>| {
        kernel!([rounds = 4usize, x = x.read(), out = out.each_mut()] |it: NdItem| {
            let (group, mut value) = (it.group(), x[it]);
            for round in 0..rounds {
                let chosen = group_broadcast(group, value, round * 37 % group.local_linear_range());
                let most = reduce_over_group(group, value, Maximum);
                value = (chosen ^ most) / 3 + exclusive_scan_over_group(group, value, BitXor);
            }
            *out = Some(value);
        })
    };
    check_teams(queue, Among::Group, scramble, kernel, |values| {
        let mut values = values.to_vec();
        for round in 0..4 {
            let (chosen, most) = (values[round * 37 % values.len()], *values.iter().max().unwrap());
            let mut before = 0;
            for value in &mut values {
                (*value, before) = ((chosen ^ most) / 3 + before, before ^ *value);
            }
        }
        values
    })
}

/// 4.17.2 (G1): an optimiser must not give each side of a repeated condition its own collective.
#[apply(case)]
fn between_two_equal_conditions(queue: &Queue) -> Outcome {
    let kernel = |x: &Buffer<u64>, out: &Buffer<Option<[u64; 2]>>| {
        kernel!([x = x.read(), out = out.each_mut()] |it: NdItem| {
            let (lanes, is_odd) = (it.sub_group(), x[it] & 1 == 1);
            let mut value = x[it];
            if is_odd {
                value /= x[0] % 5 + 2;
            }
            let mut seen = [group_ballot(lanes, is_odd), shift_group_left(lanes, value, 1)];
            if is_odd {
                seen[1] %= x[0] % 1000 + 7;
            }
            *out = Some(seen);
        })
    };
    let input = |at| if at == 0 { 0 } else { scramble(at) };
    check_teams(queue, Among::SubGroup, input, kernel, |x| {
        let is_odd = |at: usize| x[at] & 1 == 1;
        let ballot = (0..x.len()).map(|at| u64::from(is_odd(at)) << at).sum();
        let result = |me: usize| {
            let next = (me + 1).min(x.len() - 1);
            let value = if is_odd(next) { x[next] / 2 } else { x[next] };
            [ballot, if is_odd(me) { value % 7 } else { value }]
        };
        (0..x.len()).map(result).collect()
    })
}

/// 4.17.2 (G1): control flow need be uniform only within the sub-group that makes the call.
#[apply(case)]
fn sub_groups_take_different_paths(queue: &Queue) -> Outcome {
    let kernel = |x: &Buffer<u64>, out: &Buffer<Option<u64>>| {
        kernel!([x = x.read(), out = out.each_mut()] |it: NdItem| {
            let (lanes, mut value) = (it.sub_group(), x[it]);
            match group_broadcast(lanes, value, 0) % 4 {
                0 => {}
                1 => value = reduce_over_group(lanes, value, Plus),
                rounds => (0..rounds).for_each(|_| value = shift_group_right(lanes, value, 1)),
            }
            it.barrier();
            *out = Some(value);
        })
    };
    check_teams(queue, Among::SubGroup, scramble, kernel, |x| {
        let result = |me: usize| match x[0] % 4 {
            1 => x.iter().sum(),
            rounds => x[me.saturating_sub(rounds as usize)],
        };
        (0..x.len()).map(result).collect()
    })
}

/// 4.17.2.3 (G2): `group_barrier` publishes local and global memory, to a group or to a sub-group.
#[apply(case)]
fn barriers_publish_both_memories(queue: &Queue) -> Outcome {
    fn mirror(group: impl AnyGroup, memory: Shared<u64>, [me, other]: [usize; 2], x: u64) -> u64 {
        memory.set(me, x);
        group_barrier(group);
        let seen = memory.get(other);
        group_barrier(group);
        memory.set(me, 0);
        seen
    }
    for among in super::BOTH {
        let kernel = |x: &Buffer<u64>, out: &Buffer<Option<[u64; 2]>>| {
            let (local, global) =
                (Local::<u64>::new(x.len()), filled([x.len()], 0u64).read_write());
            kernel!([among, local, global, x = x.read(), out = out.each_mut()] |it: NdItem| {
                let (me, lanes) = (it.global_id()[0], it.sub_group());
                let pair = |rank: usize, size: usize| [me, me - rank + (size - 1 - rank)];
                let in_group = pair(it.local_id()[0], it.local_range()[0]);
                let in_lanes = pair(lanes.local_id()[0], lanes.local_range()[0]);
                let through = |memory| match among {
                    Among::Group => mirror(it.group(), memory, in_group, x[me]),
                    Among::SubGroup => mirror(lanes, memory, in_lanes, x[me]),
                };
                *out = Some([through(local), through(global)]);
            })
        };
        check_teams(queue, among, scramble, kernel, |x| x.iter().rev().map(|&x| [x; 2]).collect())?;
    }
    Ok(())
}

/// 4.7.6.11 (ACC5): what collectives pass values through is apart from the kernel's local memory.
#[apply(case)]
fn local_memory_is_left_alone(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn crowd(
        it: NdItem,
        words: Shared<u32>,
        out: &mut Option<(Run, bool)>,
        #[local] tile: Tile<u8, 100>,
    ) {
        let me = it.local_id()[0];
        let mine = || (me..words.len()).step_by(100);
        tile.set(me, me as u8);
        mine().for_each(|at| words.set(at, !(at as u32)));
        it.barrier();
        let whole = reduce_over_group(it.group(), Run::of(me), Join);
        let last = group_broadcast(it.group(), me as u8, 99);
        let is_intact = mine().all(|at| words.get(at) == !(at as u32)) && tile.get(me) == me as u8;
        *out = Some((whole, all_of_group(it.group(), is_intact) && last == 99));
    }
    let whole = (0..100).map(Run::of).reduce(|a, b| Join.apply(a, b)).unwrap();
    for words in [1, 333, 4096] {
        let out = filled([300], None);
        queue.parallel_for(NdRange::new(300, 100), crowd(Local::new(words), out.each_mut()))?;
        expect(&out, [Some((whole, true)); 300])?;
    }
    Ok(())
}
