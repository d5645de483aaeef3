//! Finds the loops in a PTX function. It shares no code with the compiler that it judges.

use std::collections::{HashMap, HashSet};

type Edge = (usize, usize);

/// The control flow between statements.
pub(super) struct Flow {
    forward: Vec<Edge>,
    /// Each loop's body, by its header.
    loops: HashMap<usize, HashSet<usize>>,
}

impl Flow {
    pub(super) fn of(statements: &[impl AsRef<str>]) -> Self {
        let statements: Vec<_> = statements.iter().map(AsRef::as_ref).collect();
        let label =
            |word: &str| statements.iter().position(|text| text.strip_suffix(':') == Some(word));
        let mut edges = Vec::new();
        for (at, text) in statements.iter().enumerate() {
            // A jump table's `.branchtargets` comes just before its `brx`, and stands in for it.
            if !text.starts_with("brx") {
                let names = text.split([' ', ',']).filter(|word| word.starts_with('$'));
                edges.extend(names.filter_map(label).map(|target| (at, target)));
            }
            if !["bra ", "bra.", "brx", "ret", "exit"].iter().any(|end| text.starts_with(end)) {
                edges.push((at, at + 1));
            }
        }
        let reachable = reach(&edges, 0, None);
        edges.retain(|(from, _)| reachable.contains(from));

        let reversed: Vec<_> = edges.iter().map(|&(from, to)| (to, from)).collect();
        let (back, forward): (Vec<Edge>, _) = edges.iter().partition(|&&(from, to)| {
            statements.get(to).is_some_and(|text| text.ends_with(':'))
                && !reach(&edges, 0, Some(to)).contains(&from)
        });
        let mut loops: HashMap<_, HashSet<_>> = HashMap::new();
        for (latch, header) in back {
            loops.entry(header).or_default().extend(reach(&reversed, latch, Some(header)));
        }
        Self { forward, loops }
    }

    /// The statements that can be reached without passing one for which `is_closed` holds.
    pub(super) fn reached_avoiding(&self, is_closed: impl Fn(usize) -> bool) -> HashSet<usize> {
        let open = Vec::from_iter(self.forward.iter().copied().filter(|edge| !is_closed(edge.0)));
        reach(&open, 0, None)
    }

    /// How many loops surround a statement, or `None` if it is on a cycle with two entries.
    pub(super) fn depth(&self, at: usize) -> Option<usize> {
        let onward = reach(&self.forward, at, None);
        let is_irreducible =
            self.forward.iter().any(|(from, to)| *to == at && onward.contains(from));
        (!is_irreducible).then(|| self.loops.values().filter(|body| body.contains(&at)).count())
    }
}

/// What `start` leads to without going beyond `stop`.
fn reach(edges: &[Edge], start: usize, stop: Option<usize>) -> HashSet<usize> {
    let (mut reached, mut unvisited) = (HashSet::new(), vec![start]);
    while let Some(at) = unvisited.pop() {
        if reached.insert(at) && Some(at) != stop {
            unvisited.extend(edges.iter().filter(|edge| edge.0 == at).map(|edge| edge.1));
        }
    }
    reached
}

#[test]
fn loops_are_told_from_jumps_that_only_go_up() {
    for (code, expected) in [
        ("bra $b;$a:;here;ret;$b:;bra $a", Some(0)),
        ("$a:;@p bra $a;here;ret", Some(0)),
        ("$a:;here;@p bra $a;ret", Some(1)),
        ("bra $b;$a:;st;$b:;here;@p bra $a;ret", Some(1)),
        ("$a:;here;$t:;.branchtargets $a, $b;brx.idx r, $t;$b:;ret", Some(1)),
        ("$a:;st;$b:;here;@p bra $b;@q bra $a;ret", Some(2)),
        ("$a:;here;@p bra $a;st;@q bra $a;ret", Some(1)),
        ("@p bra $b;$a:;st;$b:;here;@q bra $a;ret", None),
    ] {
        let statements: Vec<_> = code.split(';').collect();
        let here = statements.iter().position(|&text| text == "here").unwrap();
        assert_eq!(Flow::of(&statements).depth(here), expected, "{code}");
    }
}
