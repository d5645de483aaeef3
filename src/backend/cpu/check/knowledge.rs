//! A vector clock for any number of work-items: a persistent map in which a join takes the later time.
//!
//! A million work-items that pass a lock along each know of all before them. They share this trie's
//! nodes, and a join skips those that its two sides have in common.

use std::rc::Rc;

#[derive(Clone, Default)]
pub(super) struct Knowledge(Option<Rc<Node>>);

enum Node {
    Leaf {
        key: u64,
        time: u32,
    },
    /// Its keys have the `prefix` above `bit`, which then picks the side.
    Branch {
        prefix: u64,
        bit: u64,
        sides: [Rc<Node>; 2],
    },
}

impl Knowledge {
    pub(super) fn of(key: u64, time: u32) -> Self {
        Self(Some(Rc::new(Node::Leaf { key, time })))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Zero for a key that it lacks.
    pub(super) fn time_of(&self, wanted: u64) -> u32 {
        let Some(mut node) = self.0.as_deref() else { return 0 };
        loop {
            match *node {
                Node::Leaf { key, time } => return if key == wanted { time } else { 0 },
                Node::Branch { bit, ref sides, .. } => {
                    node = &sides[usize::from(wanted & bit != 0)]
                }
            }
        }
    }

    pub(super) fn learn(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (Some(own), Some(other)) => self.0 = Some(join(own, other)),
            (None, _) => self.clone_from(other),
            (_, None) => {}
        }
    }
}

impl Node {
    /// A leaf's bit is zero.
    fn prefix_and_bit(&self) -> (u64, u64) {
        match *self {
            Self::Leaf { key, .. } => (key, 0),
            Self::Branch { prefix, bit, .. } => (prefix, bit),
        }
    }
}

fn above(bit: u64, key: u64) -> u64 {
    key & !(bit | (bit - 1))
}

/// Where the result is one of the two, it is that node itself.
fn join(one: &Rc<Node>, other: &Rc<Node>) -> Rc<Node> {
    let ((own_prefix, own_bit), (other_prefix, other_bit)) =
        (one.prefix_and_bit(), other.prefix_and_bit());
    let has = |node: &Node, new: &[Rc<Node>; 2]| matches!(node, Node::Branch { sides, .. } if sides.iter().zip(new).all(|(a, b)| Rc::ptr_eq(a, b)));
    let with_sides =
        |sides: [Rc<Node>; 2]| match [one, other].into_iter().find(|it| has(it, &sides)) {
            Some(same) => same.clone(),
            None => Rc::new(Node::Branch { prefix: own_prefix, bit: own_bit, sides }),
        };
    match (&**one, &**other) {
        _ if Rc::ptr_eq(one, other) => one.clone(),
        _ if own_bit < other_bit => join(other, one),
        (Node::Leaf { time, .. }, Node::Leaf { time: later, .. }) if own_prefix == other_prefix => {
            if later >= time { other } else { one }.clone()
        }
        (Node::Branch { sides, .. }, Node::Branch { sides: theirs, .. })
            if (own_prefix, own_bit) == (other_prefix, other_bit) =>
        {
            with_sides([0, 1].map(|at| join(&sides[at], &theirs[at])))
        }
        (Node::Branch { sides, .. }, _) if above(own_bit, other_prefix) == own_prefix => {
            let (mut sides, at) = (sides.clone(), usize::from(other_prefix & own_bit != 0));
            sides[at] = join(&sides[at], other);
            with_sides(sides)
        }
        _ => {
            let bit = 1 << (own_prefix ^ other_prefix).ilog2();
            let sides = if own_prefix & bit == 0 { [one, other] } else { [other, one] };
            Rc::new(Node::Branch {
                prefix: above(bit, own_prefix),
                bit,
                sides: sides.map(Rc::clone),
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_match_those_of_plain_vectors() {
        let mut random = fastrand::Rng::with_seed(1);
        let keys =
            Vec::from_iter((0..20).chain((0..20).map(|_| random.u64(20..))).chain([u64::MAX]));
        let mut clocks = vec![(Knowledge::default(), vec![0; keys.len()]); 8];
        for _ in 0..5000 {
            let (at, time) = (random.usize(..keys.len()), random.u32(1..100));
            let mut news = (Knowledge::of(keys[at], time), vec![0; keys.len()]);
            news.1[at] = time;
            let news = if random.bool() { news } else { clocks[random.usize(..8)].clone() };
            let (knowledge, model) = &mut clocks[random.usize(..8)];
            if random.u8(..10) == 0 {
                (*knowledge, *model) = (Knowledge::default(), vec![0; keys.len()]);
            }
            knowledge.learn(&news.0);
            model.iter_mut().zip(news.1).for_each(|(own, time)| *own = time.max(*own));
            assert_eq!(Vec::from_iter(keys.iter().map(|&key| knowledge.time_of(key))), *model);
        }
    }
}
