//! Where the contents of a function's allocas matter.

use std::collections::{HashMap, HashSet};

use crate::cfg::Cfg;
use crate::llvm::version::LIFETIME_START;
use crate::llvm::{Opcode, Value};

pub(crate) struct Liveness<'a> {
    cfg: &'a Cfg,
    /// Each instruction's place in its block.
    places: HashMap<Value, usize>,
}

impl<'a> Liveness<'a> {
    pub(crate) fn of(cfg: &'a Cfg) -> Self {
        let places = cfg.blocks.iter().flat_map(|block| block.instructions().into_iter().zip(0..));
        Self { cfg, places: places.collect() }
    }

    /// The blocks through which a variable keeps a value that is loaded later. It is only ever loaded
    /// and stored whole.
    pub(crate) fn of_variable(&self, variable: Value) -> HashSet<usize> {
        let accesses = self.by_block(variable.users());
        let is_load = |access: &Value| access.opcode() == Opcode::Load;
        let reads_first = accesses.iter().filter(|(_, all)| is_load(&all[0]));
        spread(&self.cfg.predecessors, reads_first.map(|(&block, _)| block), |block| {
            accesses.get(&block).is_none_or(|all| all.iter().all(is_load))
        })
    }

    /// The blocks that lie wholly within an object's lifetime, or `None` if that is its function's.
    pub(crate) fn of_object(&self, object: Value) -> Option<HashSet<usize>> {
        let markers: Vec<_> =
            object.users().into_iter().filter(|u| u.is_lifetime_marker()).collect();
        let is_start = |marker: &Value| marker.is_call_to(LIFETIME_START);
        markers.iter().any(is_start).then(|| {
            let markers = self.by_block(markers);
            let starts_last = markers.iter().filter(|(_, all)| all.last().is_some_and(is_start));
            spread(&self.cfg.successors, starts_last.map(|(&block, _)| block), |block| {
                !markers.contains_key(&block)
            })
        })
    }

    /// Each block's share of `instructions`, in order.
    fn by_block(&self, mut instructions: Vec<Value>) -> HashMap<usize, Vec<Value>> {
        instructions.sort_by_key(|instruction| self.places.get(instruction));
        let mut blocks: HashMap<_, Vec<_>> = HashMap::new();
        for instruction in instructions {
            if let Some(block) = self.cfg.number_of(instruction) {
                blocks.entry(block).or_default().push(instruction);
            }
        }
        blocks
    }
}

/// The blocks that `edges` lead to from `starts`, through those that `lets_through`.
fn spread(
    edges: &[Vec<usize>],
    starts: impl Iterator<Item = usize>,
    lets_through: impl Fn(usize) -> bool,
) -> HashSet<usize> {
    let mut reached = HashSet::new();
    let mut unvisited: Vec<_> = starts.collect();
    while let Some(from) = unvisited.pop() {
        unvisited.extend(edges[from].iter().filter(|&&to| lets_through(to) && reached.insert(to)));
    }
    reached
}
