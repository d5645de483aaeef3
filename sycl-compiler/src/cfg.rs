//! A function's control flow: its order, dominators and loops, none of which the C API offers.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use crate::llvm::{Block, Opcode, Value};

/// A set of blocks, by their numbers.
pub(crate) type Blocks = Vec<bool>;

/// The reachable blocks, numbered in reverse post-order: only an edge that closes a cycle goes to a
/// number that is not higher.
pub(crate) struct Cfg {
    pub(crate) blocks: Vec<Block>,
    numbers: HashMap<Block, usize>,
    pub(crate) successors: Vec<Vec<usize>>,
    pub(crate) predecessors: Vec<Vec<usize>>,
    immediate_dominators: Vec<usize>,
    pub(crate) loops: Vec<Loop>,
    /// The blocks on a cycle that has more than one entry.
    pub(crate) irreducible: Blocks,
    /// The blocks from which the function can return. The others end in a panic, or never end.
    pub(crate) can_return: Blocks,
}

pub(crate) struct Loop {
    pub(crate) header: usize,
    pub(crate) latches: Vec<usize>,
    pub(crate) body: Blocks,
}

impl Cfg {
    pub(crate) fn of(function: Value) -> Self {
        let blocks = reverse_post_order(function.blocks()[0], Block::successors);
        let numbers: HashMap<_, _> =
            blocks.iter().enumerate().map(|(number, &block)| (block, number)).collect();
        let successors: Vec<Vec<_>> = blocks
            .iter()
            .map(|block| block.successors().iter().map(|next| numbers[next]).collect())
            .collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        let returns = (0..blocks.len())
            .filter(|&block| blocks[block].terminator().opcode() == Opcode::Return);
        let mut cfg = Self {
            can_return: reach(&predecessors, returns, |_, _| true),
            immediate_dominators: immediate_dominators(&predecessors),
            irreducible: vec![false; blocks.len()],
            loops: Vec::new(),
            blocks,
            numbers,
            successors,
            predecessors,
        };
        (0..cfg.blocks.len()).for_each(|header| cfg.find_cycles_through(header));
        cfg
    }

    fn find_cycles_through(&mut self, header: usize) {
        let closing = self.predecessors[header].iter().copied().filter(|&from| from >= header);
        let (latches, strays): (Vec<_>, Vec<_>) =
            closing.partition(|&from| self.dominates(header, from));
        if !latches.is_empty() {
            let body = reach(&self.predecessors, latches.iter().copied(), |from, _| from != header);
            self.loops.push(Loop { header, latches, body });
        }
        if !strays.is_empty() {
            // Staying at or after the header leaves out the loops that only surround the cycle.
            let after = self.reach([header], |_, to| to >= header);
            let before = reach(&self.predecessors, strays, |_, to| to >= header);
            (0..self.blocks.len())
                .for_each(|block| self.irreducible[block] |= after[block] && before[block]);
        }
    }

    /// The number of an instruction's block, unless that is unreachable.
    pub(crate) fn number_of(&self, instruction: Value) -> Option<usize> {
        self.numbers.get(&instruction.block()).copied()
    }

    /// The last block that every path to `block` passes through first.
    pub(crate) fn immediate_dominator(&self, block: usize) -> usize {
        self.immediate_dominators[block]
    }

    pub(crate) fn dominates(&self, dominator: usize, mut block: usize) -> bool {
        while block > dominator {
            block = self.immediate_dominators[block];
        }
        block == dominator
    }

    /// For each block, the first that all its paths to a return pass through, if there is one.
    pub(crate) fn immediate_post_dominators(&self) -> Vec<Option<usize>> {
        // These are dominators in the reversed graph, where `None` stands after every return.
        let returns = |&block: &usize| self.can_return[block] && self.successors[block].is_empty();
        let order = reverse_post_order(None, |block: Option<usize>| match block {
            Some(block) => self.predecessors[block].iter().copied().map(Some).collect(),
            None => (0..self.blocks.len()).filter(returns).map(Some).collect(),
        });
        let numbers: HashMap<_, _> =
            order.iter().enumerate().map(|(number, &block)| (block, number)).collect();
        let onward = |block: &Option<usize>| match block {
            Some(block) if returns(block) => vec![0],
            Some(block) => self.successors[*block]
                .iter()
                .filter_map(|&next| numbers.get(&Some(next)).copied())
                .collect(),
            None => Vec::new(),
        };
        let dominators = immediate_dominators(&order.iter().map(onward).collect::<Vec<_>>());
        (0..self.blocks.len()).map(|block| order[dominators[*numbers.get(&Some(block))?]]).collect()
    }

    /// The positions in `loops` of those around `block`, outermost first.
    pub(crate) fn loops_around(&self, block: usize) -> Vec<usize> {
        (0..self.loops.len()).filter(|&at| self.loops[at].body[block]).collect()
    }

    /// `starts`, and the blocks that they lead to along the edges that `may_follow` allows.
    pub(crate) fn reach(
        &self,
        starts: impl IntoIterator<Item = usize>,
        may_follow: impl Fn(usize, usize) -> bool,
    ) -> Blocks {
        reach(&self.successors, starts, may_follow)
    }
}

fn reach(
    edges: &[Vec<usize>],
    starts: impl IntoIterator<Item = usize>,
    may_follow: impl Fn(usize, usize) -> bool,
) -> Blocks {
    let mut reached = vec![false; edges.len()];
    let mut unvisited: Vec<_> = starts.into_iter().collect();
    while let Some(from) = unvisited.pop() {
        if !std::mem::replace(&mut reached[from], true) {
            unvisited.extend(edges[from].iter().filter(|&&to| may_follow(from, to)));
        }
    }
    reached
}

pub(crate) fn reverse_post_order<Node: Copy + Eq + Hash>(
    entry: Node,
    successors: impl Fn(Node) -> Vec<Node>,
) -> Vec<Node> {
    let (mut order, mut seen) = (Vec::new(), HashSet::from([entry]));
    let mut path = vec![(entry, successors(entry))];
    while let Some((block, unvisited)) = path.last_mut() {
        match unvisited.pop() {
            Some(next) if seen.insert(next) => path.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// By the iteration of Cooper, Harvey and Kennedy.
fn immediate_dominators(predecessors: &[Vec<usize>]) -> Vec<usize> {
    let mut dominators = vec![None; predecessors.len()];
    dominators[0] = Some(0);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for block in 1..predecessors.len() {
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    (a, b) = (a.min(b), dominators[a.max(b)].unwrap_or(0));
                }
                a
            };
            let dominator = predecessors[block]
                .iter()
                .copied()
                .filter(|&from| dominators[from].is_some())
                .reduce(common);
            has_changed |= std::mem::replace(&mut dominators[block], dominator) != dominator;
        }
    }
    dominators.into_iter().map(|dominator| dominator.unwrap_or(0)).collect()
}
