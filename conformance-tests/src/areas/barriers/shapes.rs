//! Valid kernels around whose barriers rustc and LLVM like to copy code or split loops.
//!
//! In each, a work-item posts a value, meets its group, and reads what a work-item of another warp
//! posted. Branches differ within every warp. If the group stopped meeting at one barrier in one
//! iteration, the value would be stale or early.

use crate::support::*;

const SIZE: usize = 96;
const ROUNDS: usize = 6;

/// Local memory with a fresh slot for each work-item in each round.
#[derive(Clone, Copy)]
struct Board<'item> {
    slots: Shared<'item, usize, 2>,
    me: usize,
    /// [`ROUNDS`], unknown to the optimiser.
    rounds: usize,
}

impl Board<'_> {
    fn post(self, round: usize, value: usize) {
        self.slots.set([round, self.me], value);
    }

    fn read(self, round: usize) -> usize {
        self.slots.get([round, across(self.me)])
    }
}

fn across(me: usize) -> usize {
    (me + 41) % SIZE
}

/// Runs `shape` on a zeroed board, and expects each work-item to return `model` of its local id.
#[track_caller]
fn check<F>(queue: &Queue, shape: F, model: impl Fn(usize) -> usize) -> Outcome
where
    F: Fn(NdItem, Board) -> usize + Copy + Send + Sync + 'static,
{
    let (out, slots) = (filled([8 * SIZE], usize::MAX), Local::<usize, 2>::new([ROUNDS + 1, SIZE]));
    let shape = DeviceFn::new(shape);
    let kernel = kernel!([shape, slots, rounds = ROUNDS, out = out.each_mut()] |it: NdItem| {
        let board = Board { slots, me: it.local_id()[0], rounds };
        (0..=ROUNDS).for_each(|round| board.post(round, 0));
        it.barrier();
        *out = shape(it, board);
    });
    queue.parallel_for(NdRange::new(out.len(), SIZE), kernel)?;
    expect(&out, (0..out.len()).map(|id| model(id % SIZE)))
}

/// The result of the shapes in which every third work-item sits out, and the rest post `me + 1`.
fn two_in_three(me: usize) -> usize {
    let posts = |me: usize| !me.is_multiple_of(3);
    if posts(me) { 1000 * me + if posts(across(me)) { across(me) + 1 } else { 0 } } else { 7 }
}

/// Posts for [`two_in_three`], and returns the first term of its result.
#[inline(always)]
fn post_some(board: Board) -> Option<usize> {
    if board.me.is_multiple_of(3) {
        return None;
    }
    board.post(0, board.me + 1);
    Some(1000 * board.me)
}

/// One condition is tested before the barrier and after it.
#[apply(case)]
fn a_condition_tested_twice(queue: &Queue) -> Outcome {
    fn shape(it: NdItem, board: Board) -> usize {
        let (mut takes_part, mut result) = (false, 7);
        if !board.me.is_multiple_of(3) {
            board.post(0, board.me + 1);
            takes_part = true;
        }
        it.barrier();
        if takes_part {
            result = 1000 * board.me + board.read(0);
        }
        result
    }
    check(queue, shape, two_in_three)
}

/// An `Option` is made before the barrier, and opened after it with `match` or `?`.
#[apply(case)]
fn an_option_held_across(queue: &Queue) -> Outcome {
    fn matched(it: NdItem, board: Board) -> usize {
        let mine = post_some(board);
        it.barrier();
        match mine {
            Some(mine) => mine + board.read(0),
            None => 7,
        }
    }
    fn tried(it: NdItem, board: Board) -> Option<usize> {
        let mine = post_some(board);
        it.barrier();
        Some(mine? + board.read(0))
    }
    check(queue, matched, two_in_three)?;
    check(queue, |it, board| tried(it, board).unwrap_or(7), two_in_three)
}

/// The barrier is in a function that is not inlined, a closure, or a destructor.
#[apply(case)]
fn a_barrier_behind_a_call(queue: &Queue) -> Outcome {
    #[inline(never)]
    fn meet<T>(it: NdItem, carried: T) -> T {
        it.barrier();
        carried
    }
    #[inline]
    fn between(board: Board, middle: impl FnOnce()) -> usize {
        let mine = post_some(board);
        middle();
        if let Some(mine) = mine { mine + board.read(0) } else { 7 }
    }
    struct Phase<'item>(NdItem<'item>);
    impl Drop for Phase<'_> {
        fn drop(&mut self) {
            self.0.barrier();
        }
    }
    fn scoped(it: NdItem, board: Board) -> usize {
        let mine = {
            let _phase = Phase(it);
            post_some(board)
        };
        mine.map_or(7, |mine| mine + board.read(0))
    }
    check(queue, |it, board| between(board, || meet(it, ())), two_in_three)?;
    check(queue, |it, board| between(board, || it.barrier()), two_in_three)?;
    check(queue, scoped, two_in_three)
}

/// The whole group picks the same function at run time, and only that one has the barrier.
#[apply(case)]
fn a_barrier_behind_a_pointer(queue: &Queue) -> Outcome {
    fn shape(it: NdItem, board: Board) -> usize {
        let steps: [fn(NdItem); 2] = [|it| it.barrier(), |_| ()];
        let mine = post_some(board);
        steps[board.rounds % 2](it);
        mine.map_or(7, |mine| mine + board.read(0))
    }
    check(queue, shape, two_in_three)
}

/// Each of four roles does its own work on both sides of two barriers.
#[apply(case)]
fn an_enum_of_roles(queue: &Queue) -> Outcome {
    enum Role {
        Sender,
        Doubler(usize),
        Listener { bias: usize },
        Idle,
    }
    fn shape(it: NdItem, board: Board) -> usize {
        let role = match board.me % 4 {
            0 => Role::Doubler(2),
            1 => Role::Sender,
            2 => Role::Idle,
            _ => Role::Listener { bias: board.rounds },
        };
        if let Role::Sender = role {
            board.post(0, board.me);
        }
        it.barrier();
        if let Role::Doubler(factor) = role {
            board.post(1, factor * board.read(0));
        }
        it.barrier();
        match role {
            Role::Listener { bias } => bias + board.read(1),
            Role::Doubler(_) => board.read(0),
            Role::Sender | Role::Idle => 0,
        }
    }
    check(queue, shape, |me| [across(me), 0, 0, ROUNDS + 2 * across(across(me))][me % 4])
}

/// A macro gives its two barriers one source position, and they must stay two.
#[apply(case)]
fn two_barriers_from_one_macro(queue: &Queue) -> Outcome {
    #[collapse_debuginfo(yes)]
    macro_rules! relay {
        ($it:ident, $board:ident) => {
            $it.barrier();
            $board.post(1, $board.read(0));
            $it.barrier();
        };
    }
    fn shape(it: NdItem, board: Board) -> usize {
        let mine = post_some(board);
        relay!(it, board);
        if let Some(mine) = mine { mine + board.read(1) } else { 7 }
    }
    check(queue, shape, |me| match (me % 3, across(across(me))) {
        (0, _) => 7,
        (_, source) => 1000 * me + if source % 3 == 0 { 0 } else { source + 1 },
    })
}

/// In a loop, who takes part changes from one round to the next.
#[apply(case)]
fn a_condition_that_changes_each_round(queue: &Queue) -> Outcome {
    fn shape(it: NdItem, board: Board) -> usize {
        let mut total = 0;
        for round in 0..board.rounds {
            let weight = if (board.me + round) % 3 == 1 { None } else { Some(round + 1) };
            board.post(round, board.me + round);
            it.barrier();
            if let Some(weight) = weight {
                total += weight * board.read(round);
            }
        }
        total
    }
    let term =
        |me, round| if (me + round) % 3 == 1 { 0 } else { (round + 1) * (across(me) + round) };
    check(queue, shape, |me| (0..ROUNDS).map(|round| term(me, round)).sum())
}

/// Whether the loop ends is decided before the barrier, and acted on after it.
#[apply(case)]
fn an_exit_decided_before_the_barrier(queue: &Queue) -> Outcome {
    fn shape(it: NdItem, board: Board) -> usize {
        let (mut rounds, mut round, mut value) = (1..board.rounds, 0, board.me);
        loop {
            board.post(round, value);
            let next = rounds.next();
            it.barrier();
            value = board.read(round) + 100;
            match next {
                Some(next) => round = next,
                None => return value,
            }
        }
    }
    check(queue, shape, |me| (me + 41 * ROUNDS) % SIZE + 100 * ROUNDS)
}

/// Some work-items skip the end of the body, which gives the loop two back edges to split at.
#[apply(case)]
fn two_ways_round_a_loop(queue: &Queue) -> Outcome {
    fn shape(it: NdItem, board: Board) -> usize {
        let (mut round, mut value) = (0, board.me);
        if board.me % 2 == 1 {
            board.post(ROUNDS, value);
        }
        loop {
            board.post(round, value);
            it.barrier();
            value += board.read(round);
            round += 1;
            if round == board.rounds {
                break value + 1_000_000 * board.slots.get([ROUNDS, board.me]);
            }
            if value & 2 != 0 {
                continue;
            }
            board.post(ROUNDS, value);
        }
    }
    let mut values = Vec::from_iter(0..SIZE);
    let mut kept = Vec::from_iter((0..SIZE).map(|me| me % 2 * me));
    for round in 1..=ROUNDS {
        values = (0..SIZE).map(|me| values[me] + values[across(me)]).collect();
        for me in (0..SIZE).filter(|&me| round < ROUNDS && values[me] & 2 == 0) {
            kept[me] = values[me];
        }
    }
    check(queue, shape, |me| values[me] + 1_000_000 * kept[me])
}

/// The leader alone works at both ends of the body, so its test can be threaded round the loop.
#[apply(case)]
fn a_leader_drives_the_loop(queue: &Queue) -> Outcome {
    fn shape(it: NdItem, board: Board) -> usize {
        let (leads, mut total) = (board.me == 50, 0);
        loop {
            if leads {
                board.slots.set([0, 0], board.slots.get([0, 1]) + 1);
            }
            it.barrier();
            let step = board.slots.get([0, 0]);
            it.barrier();
            total += step * board.me;
            if step > 1 << board.rounds {
                return total;
            }
            if leads {
                board.slots.set([0, 1], 2 * step);
            }
        }
    }
    check(queue, shape, |me| me * (1 + 3 + 7 + 15 + 31 + 63 + 127))
}

/// One arm after the barrier can only panic, and never does.
#[apply(case)]
fn an_unwrap_after_the_barrier(queue: &Queue) -> Outcome {
    fn shape(it: NdItem, board: Board) -> usize {
        let mut total = 0;
        for round in 0..board.rounds {
            let weight = if board.me < 16 * board.rounds + round { Some(round) } else { None };
            board.post(round, board.me);
            it.barrier();
            total += weight.unwrap() * board.read(round);
        }
        total
    }
    check(queue, shape, |me| across(me) * (0..ROUNDS).sum::<usize>())
}

/// Work-items reach the barrier from inner loops of very different lengths.
#[apply(case)]
fn a_ragged_loop_before_the_barrier(queue: &Queue) -> Outcome {
    fn steps_to_one(mut n: usize) -> usize {
        let mut steps = 0;
        while n != 1 {
            (n, steps) = (if n.is_multiple_of(2) { n / 2 } else { 3 * n + 1 }, steps + 1);
        }
        steps
    }
    fn shape(it: NdItem, board: Board) -> usize {
        (0..board.rounds).fold(0, |total, round| {
            board.post(round, steps_to_one(1 + board.me + round));
            it.barrier();
            total + board.read(round)
        })
    }
    check(queue, shape, |me| (0..ROUNDS).map(|round| steps_to_one(1 + across(me) + round)).sum())
}
