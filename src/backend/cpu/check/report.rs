//! The checker's findings, in words.

use std::fmt::Display;

use super::agreement::Dissent;
use super::cell::Kind;
use super::marks::{Access, MOST_ITEMS, MOST_STAMPS};
use super::progress::Poll;
use crate::backend::{Inspection, Launch, Operand, Role};
use crate::kernel::checks::Argument;
use crate::kernel::intrinsics::Site;
use crate::kernel::plain_form::PlainForm;
use crate::value::axes::{as_written, delinearize, per_axis};
use crate::value::error::{Error, error};

/// Where an access went.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// So many bytes into its group's memory.
    Local(usize),
    Global(usize),
}

/// It is made of a launch that is being checked.
#[derive(Clone, Copy)]
pub(super) struct Reporter<'a>(pub(super) &'a Launch);

impl<'a> Reporter<'a> {
    fn inspection(self) -> &'a Inspection {
        self.0.inspection.as_deref().expect("the launch is being checked")
    }

    fn group_size(self) -> Option<usize> {
        matches!(self.0.kernel.plain_form, PlainForm::Groups(_))
            .then(|| self.0.group_size.iter().product())
    }

    fn finding(self, what: impl Display, details: &[String], fix: &str) -> Error {
        let (name, note) = (self.0.kernel.attributes.source.name, self.inspection().note());
        let details = String::from_iter(details.iter().map(|line| format!("\n  {line}")));
        error!(Kernel, "in kernel `{name}`, {what}{details}\n  help: {fix}{note}")
    }

    /// A work-item, by its number as in a [`Moment`](super::clocks::Moment).
    fn item(self, number: usize) -> String {
        let (header, dimensions) = (self.0.block.header(), self.0.kernel.dimensions);
        let Some(size) = self.group_size() else {
            let position = delinearize(number, header.range);
            return format!(
                "work-item {:?}",
                as_written(per_axis(|a| header.offset[a] + position[a]), dimensions)
            );
        };
        let extent = self.0.group_size;
        let (group, local) =
            (delinearize(number / size, header.group_range), delinearize(number % size, extent));
        let global = per_axis(|a| header.offset[a] + group[a] * extent[a] + local[a]);
        let [global, local, group] = [global, local, group].map(|it| as_written(it, dimensions));
        format!("work-item {global:?} ({local:?} of group {group:?})")
    }

    fn place(self, place: Place) -> String {
        let Inspection { operands, local_arrays, .. } = self.inspection();
        let named = match place {
            Place::Local(offset) => (local_arrays
                .iter()
                .find(|(bytes, _)| bytes.contains(&offset)))
            .map(|(bytes, size)| {
                format!(
                    "element {} of a local array of {}",
                    (offset - bytes.start) / size,
                    bytes.len() / size
                )
            }),
            Place::Global(address) => operands.iter().find_map(|operand| element(operand, address)),
        };
        named.unwrap_or_else(|| "memory outside the launch's arguments".into())
    }

    fn access(self, access: Access, kind: Kind) -> String {
        let verb = match kind {
            Kind::Read => "reads it",
            Kind::AtomicRead => "reads it atomically",
            Kind::AtomicUpdate | Kind::AtomicStore => "changes it atomically",
            Kind::Write => "writes it",
        };
        format!("{} {verb} at {}", self.item(access.moment.item), access.site)
    }

    pub(super) fn race(self, place: Place, accesses: [(Access, Kind); 2]) -> Error {
        let [one, other] = accesses.map(|(access, _)| access.moment.item);
        let kinds = accesses.map(|(_, kind)| kind);
        let is_half_atomic = kinds.iter().any(|kind| kind.is_atomic());
        let is_one_write = kinds == [Kind::Write; 2] && accesses[0].0.site == accesses[1].0.site;
        let fix = match self.group_size() {
            Some(size) if one / size == other / size => match () {
                () if is_one_write => {
                    "give each work-item an element of its own, let only one write, or use `atomic`"
                }
                () if is_half_atomic => "put a barrier between the two, or make both atomic",
                () => {
                    "put a barrier between the two, in every turn if they are in a loop; to combine values, use `atomic`"
                }
            },
            _ if is_half_atomic => "make both atomic, or do one of them in a launch of its own",
            Some(_) => {
                "no barrier reaches across groups: use a second buffer or launch, `atomic`, or a `Release` and an \
                 `Acquire` of `Device` scope between the two"
            }
            None => {
                "a range's work-items run in any order: write to a second buffer, use `atomic` or a `reduction`, or \
                 put a `Release` and an `Acquire` between the two"
            }
        };
        let details = accesses.map(|(access, kind)| self.access(access, kind));
        self.finding(format_args!("there is a data race on {}", self.place(place)), &details, fix)
    }

    pub(super) fn unwritten(self, place: Place, access: Access, kind: Kind) -> Error {
        let fix = match place {
            Place::Local(_) => {
                "local memory starts with unspecified contents; write the element first, with a barrier in between"
            }
            Place::Global(_) => {
                "`no_init` discards the old contents; leave it out, or write the element first"
            }
        };
        let what = format_args!("{} is read, but nobody has written it", self.place(place));
        self.finding(what, &[self.access(access, kind)], fix)
    }

    fn blank_reader(self, what: impl Display) -> Error {
        let source = &self.0.kernel.attributes.source;
        let detail = format!(
            "the kernel at {}:{}:{} reads through a `no_init` argument before it writes",
            source.file, source.line, source.column
        );
        self.finding(
            what,
            &[detail],
            "`no_init` discards the old contents; leave it out, or assign the element first. This was found by running the launch twice, which misleads if the kernel changes a static",
        )
    }

    pub(super) fn result_of_blank(self, operand: &Operand, address: usize) -> Error {
        let element = element(operand, address).unwrap_or_default();
        self.blank_reader(format_args!("{element} depends on memory that nobody has written"))
    }

    pub(super) fn failure_from_blank(self, failure: &Error) -> Error {
        self.blank_reader(format_args!(
            "memory that nobody has written leads to a failure: {failure}"
        ))
    }

    /// `home` is the allocation that the pointer started in, if there is one.
    pub(super) fn stray_pointer(
        self,
        (item, site): (usize, Site),
        home: Option<&Operand>,
        address: usize,
        bytes: usize,
    ) -> Error {
        let details = [format!("{} follows it at {site}", self.item(item))];
        let Some(home) = home.map(|operand| &operand.allocation) else {
            let what = format_args!(
                "a `DevicePtr` leads to {address:#x}, which is in none of the launch's allocations"
            );
            let fix = "pass the allocation's `ptr()` to the launch too, and check for null pointers and dropped allocations";
            return self.finding(what, &details, fix);
        };
        let (offset, size) = (address.wrapping_sub(home.start).cast_signed(), home.len());
        let what = format_args!(
            "a `DevicePtr` leads outside its allocation: to {bytes} bytes at offset {offset}, of {size}"
        );
        self.finding(what, &details, "check the index against the allocation's length")
    }

    pub(super) fn misaligned_pointer(
        self,
        (item, site): (usize, Site),
        address: usize,
        alignment: usize,
    ) -> Error {
        let what = format_args!(
            "a `DevicePtr` leads to {address:#x}, which is not aligned to {alignment} bytes"
        );
        let details = [format!("{} follows it at {site}", self.item(item))];
        self.finding(
            what,
            &details,
            "move it only by whole elements of the type that it is read as",
        )
    }

    /// `first` is the number of the group's first work-item.
    pub(super) fn dissent(self, first: usize, party: &str, dissent: Dissent) -> Error {
        let Dissent { first: (rank, claim), second: (other, argument) } = dissent;
        let (name, site) = (claim.name, claim.site);
        let [one, other] = [rank, other].map(|rank| self.item(first + rank));
        let (what, details) = match (claim.argument, argument) {
            (_, None) => (
                "is skipped by part of",
                [format!("{one} calls it at {site}"), format!("{other} does not")],
            ),
            (Argument::Number(a), Some(Argument::Number(b))) => (
                "gets different arguments from",
                [format!("{one} passes {a} as {name} at {site}"), format!("{other} passes {b}")],
            ),
            _ => (
                "gets different arguments from",
                [format!("{one} passes {name} at {site}"), format!("{other} passes another")],
            ),
        };
        let fix = format!(
            "every work-item of the {party} must make the call, with the same value for {name}"
        );
        self.finding(format_args!("a collective {what} a {party}"), &details, &fix)
    }

    pub(super) fn endless_wait(
        self,
        first: usize,
        poll: Option<(Poll, Place)>,
        spin: Option<(usize, Site)>,
    ) -> Error {
        let polls = poll.map(|(Poll { rank, site, .. }, place)| {
            format!("{} keeps reading {} at {site}", self.item(first + rank), self.place(place))
        });
        let spins = spin
            .map(|(rank, site)| format!("{} calls `spin_wait` at {site}", self.item(first + rank)));
        let fix = match (poll, spin) {
            (Some((Poll { is_atomic: false, .. }, _)), _) => {
                "poll with `atomic(..).load`, and call `spin_wait` in the loop"
            }
            _ if self.group_size().is_none() => {
                "a range's work-items cannot wait for each other; use two launches"
            }
            (_, None) => {
                "call `spin_wait` in the loop, and wait only for this group or one that has started"
            }
            (_, Some(_)) => {
                "see that whoever ends the wait can get there, and is not at a barrier; wait only for this group or \
                 one that has started, as a ticket from an atomic counter shows"
            }
        };
        let details = Vec::from_iter(polls.into_iter().chain(spins));
        self.finding(
            "a wait can never end: nothing that is running changes any memory",
            &details,
            fix,
        )
    }

    pub(super) fn too_large(self) -> Error {
        let (name, range) = (self.0.kernel.attributes.source.name, self.0.block.header().range);
        error!(
            NdRange,
            "kernel `{name}` is too long to check over {:?}: the limits are {MOST_ITEMS} work-items, and in one \
             group {MOST_STAMPS} lines with shared accesses, counting each again after a barrier or a release; \
             check a smaller problem",
            as_written(range, self.0.kernel.dimensions)
        )
    }

    pub(super) fn no_memory(self) -> Error {
        let written = self.inspection().operands.iter().filter(|it| it.role != Role::Read);
        let bytes: usize = written.map(|it| it.span.rect.volume() * it.span.element_size).sum();
        error!(
            MemoryAllocation,
            "the host lacks the memory to check kernel `{}`, which writes {bytes} bytes; check it on smaller buffers",
            self.0.kernel.attributes.source.name
        )
    }
}

fn element(operand: &Operand, address: usize) -> Option<String> {
    let [index, extent] = [operand.index_of(address)?, operand.span.outer]
        .map(|it| as_written(it, operand.dimensions));
    let is_window = operand.origin != [0; 3];
    let whole = if is_window { "a window on a buffer" } else { "a buffer" };
    Some(format!("element {index:?} of {whole} of {extent:?}"))
}
