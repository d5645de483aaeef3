//! Barriers, and the exchanges within sub-groups. A chunk holds whole sub-groups, as lanes.

use super::Widener;
use super::values::Parts;
use crate::host::work_item_loops::{Place, report_parting};
use crate::llvm::{Opcode, Type, Value};
use crate::passes::{BALLOT, BARRIER, SHUFFLE};
use crate::support::abi::{ELSEWHERE, PARTED_GROUP, PARTED_SUB_GROUP};

/// Starts the name of a function that gives each lane the lane of its first vector that its second names.
pub(in crate::host) const PERMUTE: &str = "sycl.permute.";

impl Widener<'_> {
    pub(super) fn meet(&self, call: Value) -> Parts {
        let (builder, arguments, lanes) = (&self.builder, call.arguments(), self.lanes());
        let is_barrier = call.is_call_to(BARRIER);
        let size = if is_barrier { lanes } else { self.shapes.sub_group_size.min(lanes) };
        let node = self.shapes.flow.node_of(call.block()).expect("a doomed meeting is a hazard");
        if self.shapes.flow.nodes[node].is_masked() {
            let kind = if is_barrier { PARTED_GROUP } else { PARTED_SUB_GROUP };
            self.check_all_arrived(kind, size, self.scalar(arguments[arguments.len() - 1]));
        }
        let firsts = |of: Type| {
            Value::of_lanes((0..lanes).map(|lane| of.number((lane / size * size).into())))
        };
        if is_barrier {
            self.once(call);
            Vec::new()
        } else if call.is_call_to(SHUFFLE) {
            let word = Type::integer(32);
            let within = builder.and(
                self.vector(arguments[1]),
                builder.splat(word.number((size - 1).into()), lanes),
            );
            let [words, sources] = [self.vector(arguments[0]), builder.or(within, firsts(word))];
            let permute = self
                .module
                .declare(&format!("{PERMUTE}{lanes}"), words.type_of().taking(&[words, sources]));
            ["memory", "willreturn", "nounwind"]
                .into_iter()
                .for_each(|name| permute.add_attribute(name));
            vec![builder.call(permute, &[builder.freeze(words), sources])]
        } else if call.is_call_to(BALLOT) {
            let (votes, word) = (self.vector(arguments[0]), Type::integer(64));
            let ayes = builder.and(self.running(), builder.not(self.pack(builder.is_zero(votes))));
            let ayes = builder.resize(ayes, word);
            if size == lanes {
                return vec![ayes];
            }
            let own = builder.binary(Opcode::ShiftRight, builder.splat(ayes, lanes), firsts(word));
            vec![builder.and(own, builder.splat(word.number((1 << size) - 1), lanes))]
        } else {
            // The lanes' accesses are in program order already.
            Vec::new()
        }
    }

    /// Ends the launch if only some of any `size` neighbouring work-items are here.
    fn check_all_arrived(&self, kind: usize, size: u32, site: Value) {
        let (builder, of, running) = (&self.builder, self.mask_type(), self.running());
        let absent = builder.and(self.live.unwrap_or(of.all_ones()), builder.not(running));
        self.either(builder.is_zero(absent), Vec::new, || {
            for first in (0..self.lanes()).step_by(size as usize) {
                let members = of.number((u64::MAX >> (64 - size) << first).cast_signed());
                let [here, away] = [running, absent].map(|lanes| builder.and(lanes, members));
                self.require(builder.or(builder.is_zero(here), builder.is_zero(away)), || {
                    let place = |lanes, site| Place {
                        chunk: self.step.number,
                        lane: self.first_of(lanes),
                        site,
                    };
                    let places = [place(here, site), place(away, Value::address(ELSEWHERE as u64))];
                    report_parting(self.module, builder, self.step.progress, kind, places);
                });
            }
            Vec::new()
        });
    }
}
