//! A kernel's body: divergent statements, and between them those that a whole group runs together.

use super::{TILE, Writer};

impl Writer {
    pub(super) fn body(&mut self) -> String {
        let mut body = String::new();
        while self.budget > 0 {
            body += &format!("    {}\n", self.statement(2));
            if self.geometry.group.is_some() && self.random.percent(60) {
                body += &format!("    {}\n", self.together());
            }
        }
        body
    }

    fn block(&mut self, depth: usize) -> String {
        let first = self.statement(depth);
        match self.budget > 0 && self.random.percent(50) {
            true => format!("{{ {first} {} }}", self.statement(depth)),
            false => format!("{{ {first} }}"),
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        self.budget = self.budget.saturating_sub(1);
        let (value, index) = (self.integer("u32", 2), self.integer("usize", 2));
        let (condition, memory) = (self.condition(), self.memory());
        match self.random.below(if depth > 0 { 20 } else { 12 }) {
            0 => format!("a = a.wrapping_mul(31).wrapping_add({value});"),
            1 => format!("a ^= {memory}[{index} & 1023] as u32;"),
            2 | 3 => format!(
                "if let Some(&it) = {memory}.get({index}) {{ a = a.wrapping_add(it as u32); }}"
            ),
            4 => format!("own[{index} & 3] ^= a;"),
            5 => {
                let update = self.random.pick(&["add", "xor", "max"]);
                let place = match update {
                    "add" => self.random.pick(&["0", "x & 1", "y & 1"]),
                    "xor" => "2",
                    _ => "3",
                };
                format!("totals.atomic({place}).fetch_{update}({value}, Relaxed);")
            }
            6 | 7 if !self.loops.is_empty() => {
                let jump = self.random.pick(&["break", "continue"]);
                format!("if {condition} {{ {jump} {}; }}", self.random.pick(&self.loops))
            }
            6 if self.geometry.may_panic() => format!(
                "if armed[0] <= far && far < armed[1] {{ b ^= {memory}[..{}][{index}] as u32; }}",
                self.random.pick(&["q", "70", "128", "1000"])
            ),
            7 | 8 => format!("b = b.rotate_left(1) ^ {value};"),
            6..=11 => format!("cells[{}] = (a ^ {value}) as _;", self.random.below(self.cells)),
            12..=14 => format!("if {condition} {}", self.block(depth - 1)),
            15 | 16 => format!("if {condition} {} else {}", self.block(depth - 1), self.block(0)),
            _ => self.repetition(depth - 1),
        }
    }

    fn repetition(&mut self, depth: usize) -> String {
        let (counter, limit) = (format!("i{}", self.loops.len()), self.integer("usize", 1));
        let rounds = match self.random.below(4) {
            0 => format!("0..{limit} & 7"),
            1 => format!("(0..{limit} & 7).rev()"),
            2 => format!("(rank..q * 8).step_by({})", self.random.pick(&["64", "100", "q + 30"])),
            _ => "0..q & 3".to_owned(),
        };
        let known = self.numbers.len();
        self.numbers.extend([counter.clone(), counter.clone()]);
        self.loops.push(format!("'{counter}"));
        let body = self.block(depth);
        self.loops.pop();
        self.numbers.truncate(known);
        format!("'{counter}: for {counter} in {rounds} {body}")
    }

    fn together(&mut self) -> String {
        let size: usize = self.geometry.group.into_iter().flatten().product();
        assert!(size <= TILE);
        if self.geometry.sub_group.is_some() && self.random.percent(70) {
            return self.collective();
        }
        let publish = "tile.set(rank, a); it.barrier();";
        let half = size.next_power_of_two() / 2;
        match self.random.below(5) {
            0 => "it.barrier();".into(),
            1 => format!(
                "{publish} let mut half = {half}; while half > 0 {{ \
                 if rank < half && rank + half < {size} {{ tile.set(rank, tile.get(rank).rotate_left(1) ^ tile.get(rank + half)); }} \
                 it.barrier(); half /= 2; }} b ^= tile.get(0); it.barrier();"
            ),
            2 => format!(
                "{publish} if {} {{ tile.atomic({} % {size}).fetch_add(b, Relaxed); }} it.barrier(); a = tile.get(rank);",
                self.condition(),
                self.integer("usize", 1)
            ),
            _ => format!(
                "{publish} let at = {}; if at < {size} {{ b ^= tile.get(at); }} it.barrier();",
                self.integer("usize", 2)
            ),
        }
    }

    /// A sub-group may be partial, so each source is checked against its size.
    fn collective(&mut self) -> String {
        let size = "it.sub_group().local_linear_range()";
        let (value, source) = (self.integer("u32", 1), self.integer("usize", 1));
        let call = match self.random.below(7) {
            0 => format!("group_broadcast(it.sub_group(), a ^ {value}, q % {size})"),
            1 => format!("select_from_group(it.sub_group(), a ^ {value}, {source} % {size})"),
            2 => {
                format!("(group_ballot(it.sub_group(), {}) % 0xffff_fffb) as u32", self.condition())
            }
            3 => format!("u32::from(any_of_group(it.sub_group(), {}))", self.condition()),
            4 => format!("inclusive_scan_over_group(it.sub_group(), a ^ {value}, BitXor)"),
            5 => format!("reduce_over_group(it.sub_group(), a ^ {value}, Maximum)"),
            _ => format!("reduce_over_group(it.group(), a ^ {value}, BitXor)"),
        };
        format!("b = b.rotate_left(3) ^ {call};")
    }
}
