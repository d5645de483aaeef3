//! The order in which a chunk of work-items goes through a function, and where some may be waiting.
//!
//! When the lanes disagree at a branch, both ways are taken in turn, each under a mask. The chunk always
//! goes on at the earliest node that any lane may be waiting for, so lanes meet again as soon as they
//! can. This is Moll and Hack's partial linearisation: a branch that all lanes agree on stays a branch.
//!
//! Blocks that can only panic have no part in it. The whole chunk leaves for them.

use std::collections::{BTreeSet, HashMap};

use crate::cfg::Cfg;
use crate::llvm::{Block, Value};

/// Blocks that always run one after another, or else the end of a loop.
#[derive(Default)]
pub(super) struct Node {
    pub(super) blocks: Vec<Block>,
    /// If there are two, the first is taken when the condition holds.
    pub(super) ways: Vec<Way>,
    /// At the end of a loop, the node that starts it.
    pub(super) repeats: Option<usize>,
    /// How many loops surround it.
    pub(super) depth: u32,
    /// The later nodes at which other lanes may be waiting while it runs.
    pub(super) waiting: BTreeSet<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Way {
    pub(super) block: Block,
    /// For a way back to the start of a loop, it is the loop's end.
    pub(super) node: usize,
}

impl Node {
    pub(super) fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }

    /// What chooses between its ways, if it has two.
    pub(super) fn condition(&self) -> Option<Value> {
        Some(self.blocks.last().filter(|_| self.ways.len() == 2)?.terminator().condition())
    }

    /// Whether some lanes may be elsewhere while it runs.
    pub(super) fn is_masked(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Where the chunk goes once this node's lanes have left for `ways`.
    pub(super) fn next(&self, ways: &[Way]) -> usize {
        let ways = ways.iter().map(|way| way.node);
        ways.chain(self.waiting.first().copied()).min().expect("some lane goes somewhere")
    }
}

/// Only the end of a loop leads to an earlier node, and each loop's nodes are neighbours.
pub(super) struct Flow {
    pub(super) cfg: Cfg,
    pub(super) nodes: Vec<Node>,
    node_of: HashMap<Block, usize>,
}

impl Flow {
    /// The function can return, from one place. It has no `switch`, and each loop has one entry.
    pub(super) fn of(cfg: Cfg) -> Self {
        let forward = |block: usize| cfg.predecessors[block].iter().filter(|&&p| p < block).count();
        let mut order = Order {
            cfg: &cfg,
            unplaced: (0..cfg.blocks.len()).map(forward).collect(),
            open: vec![(None, vec![0])],
            nodes: Vec::new(),
            ends: HashMap::new(),
        };
        order.place_all();
        let Order { mut nodes, ends, .. } = order;

        let numbered = nodes.iter().enumerate();
        let node_of: HashMap<_, _> = numbered
            .flat_map(|(at, node)| node.blocks.iter().map(move |&block| (block, at)))
            .collect();
        for (at, node) in nodes.iter_mut().enumerate() {
            let way = |block| {
                let node = *node_of.get(&block)?;
                Some(Way { block, node: if node <= at { ends[&node] } else { node } })
            };
            let successors = node.blocks.last().map(|last| last.successors()).unwrap_or_default();
            node.ways = successors.into_iter().filter_map(way).collect();
        }
        Self { cfg, nodes, node_of }
    }

    /// `None` for a block that can only panic.
    pub(super) fn node_of(&self, block: Block) -> Option<usize> {
        self.node_of.get(&block).copied()
    }

    /// The first and the last node of each loop.
    pub(super) fn loops(&self) -> impl Iterator<Item = [usize; 2]> {
        self.nodes.iter().enumerate().filter_map(|(end, node)| Some([node.repeats?, end]))
    }

    /// Whether lanes may come to `block` while others are waiting there.
    pub(super) fn is_join(&self, block: Block) -> bool {
        let number = self.cfg.number_of(block.terminator()).expect("it is reachable");
        let sources = self.cfg.predecessors[number].iter();
        sources.filter_map(|&source| self.node_of(self.cfg.blocks[source])).any(|source| {
            let Node { ways, waiting, .. } = &self.nodes[source];
            ways.iter().any(|way| way.block == block && waiting.contains(&way.node))
        })
    }

    /// Adds to where lanes may be waiting, and says whether there was anything to add.
    pub(super) fn spread(&mut self, is_uniform: impl Fn(Value) -> bool) -> bool {
        let count = |nodes: &[Node]| nodes.iter().map(|node| node.waiting.len()).sum::<usize>();
        let before = count(&self.nodes);
        for at in 0..self.nodes.len() {
            let node = &self.nodes[at];
            let (waiting, ways, repeats) = (node.waiting.clone(), node.ways.clone(), node.repeats);
            let together = if node.condition().is_none_or(&is_uniform) { 1 } else { 2 };
            // No way is taken by a node that has no lanes.
            for ways in ways.chunks(together).chain([&[][..]]) {
                let mut pending = waiting.clone();
                pending.extend(ways.iter().map(|way| way.node));
                if let Some(next) = pending.pop_first() {
                    self.nodes[next].waiting.append(&mut pending);
                }
            }
            if let Some(start) = repeats {
                self.nodes[start].waiting.extend(waiting);
            }
        }
        count(&self.nodes) > before
    }
}

/// Its position among the loops, and its first node.
type OpenLoop = (usize, usize);

/// Places each block after its predecessors, as soon after the last of them as its loops allow.
struct Order<'a> {
    cfg: &'a Cfg,
    /// For each block, how many of the edges to it come from blocks that are still to be placed.
    unplaced: Vec<usize>,
    /// The function, and then each loop that has been entered, with the blocks that are ready to be
    /// placed in it.
    open: Vec<(Option<OpenLoop>, Vec<usize>)>,
    nodes: Vec<Node>,
    /// The last node of each loop, by its first.
    ends: HashMap<usize, usize>,
}

impl Order<'_> {
    fn place_all(&mut self) {
        while let Some((within, ready)) = self.open.last_mut() {
            match (ready.pop(), *within) {
                (Some(block), _) => self.place(block),
                (None, Some((_, start))) => {
                    self.ends.insert(start, self.nodes.len());
                    let depth = self.nodes[start].depth;
                    self.nodes.push(Node { repeats: Some(start), depth, ..Node::default() });
                    self.open.pop();
                }
                (None, None) => return,
            }
        }
    }

    fn place(&mut self, mut block: usize) {
        let cfg = self.cfg;
        if let Some(around) = cfg.loops.iter().position(|around| around.header == block) {
            self.open.push((Some((around, self.nodes.len())), Vec::new()));
        }
        let onward = |block: usize| {
            Vec::from_iter(cfg.successors[block].iter().copied().filter(|&to| cfg.can_return[to]))
        };
        let mut blocks = vec![cfg.blocks[block]];
        while let [next] = onward(block)[..]
            && cfg.predecessors[next].len() == 1
            && cfg.blocks[next].phis().is_empty()
        {
            block = next;
            blocks.push(cfg.blocks[block]);
        }
        self.nodes.push(Node { blocks, depth: self.open.len() as u32 - 1, ..Node::default() });

        for next in onward(block).into_iter().rev().filter(|&next| next > block) {
            self.unplaced[next] -= 1;
            if self.unplaced[next] == 0 {
                let holds = |within: Option<OpenLoop>| {
                    within.is_none_or(|(around, _)| cfg.loops[around].body[next])
                };
                let level = self.open.iter_mut().rfind(|(within, _)| holds(*within));
                level.expect("the function holds every block").1.push(next);
            }
        }
    }
}
