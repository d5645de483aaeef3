//! For each part of a buffer: who wrote it last, who is reading it, and where it is current.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::area::{Area, Mode, Need};
use super::command::Command;
use super::dependencies::{Dependencies, Found};
use super::discovery::DeviceRecord;
use super::job::{self, Mover};
use super::storage::Place;
use super::transfer::{Direction, Transfer};
use crate::value::axes::Axes;
use crate::value::error::Result;
use crate::value::rect::{Rect, coalesce};
use crate::value::rect_map::RectMap;

/// The fewest commands between two tidyings.
const TIDY_INTERVAL: usize = 32;

/// What is known about an element.
#[derive(Clone, PartialEq)]
struct History {
    /// `None` if there is nothing to wait for and no failure to pass on.
    writer: Option<Arc<Command>>,
    /// The commands that have read what it wrote.
    readers: SmallVec<[Arc<Command>; 2]>,
    /// Where the writer worked, and then wherever its result was sent.
    copies: SmallVec<[Replica; 2]>,
    /// Whether it still holds the zero that the buffer was made with.
    is_zero: bool,
}

#[derive(Clone, PartialEq)]
struct Replica {
    place: Place,
    /// What brings the data there. If it fails, the copy does not count.
    transfer: Option<Arc<Command>>,
}

impl Replica {
    fn is_usable(&self) -> bool {
        self.transfer
            .as_ref()
            .is_none_or(|transfer| !transfer.is_complete() || transfer.has_succeeded())
    }
}

/// One transfer's device and direction.
type Step = (&'static DeviceRecord, Direction);

impl History {
    /// The lists keep their room, for the readers that follow.
    #[inline]
    fn write(&mut self, place: Place, writer: &Arc<Command>) {
        self.writer = Some(writer.clone());
        self.is_zero = false;
        if !self.readers.is_empty() {
            self.readers.clear();
        }
        if !matches!(&self.copies[..], [only] if only.place == place && only.transfer.is_none()) {
            self.copies.clear();
            self.copies.push(Replica { place, transfer: None });
        }
    }

    fn copy_in(&self, place: Place) -> Option<&Replica> {
        self.copies.iter().find(|copy| copy.place == place)
    }

    fn arrival_in(&self, place: Place) -> Option<&Arc<Command>> {
        self.copy_in(place)?.transfer.as_ref()
    }

    fn forget_the_settled(&mut self) {
        self.writer.take_if(|writer| writer.has_succeeded());
        self.readers.retain(|reader| !reader.is_complete());
        self.copies.retain(|copy| copy.is_usable());
        for copy in &mut self.copies {
            copy.transfer.take_if(|transfer| transfer.has_succeeded());
        }
    }

    /// The next transfer that would bring it closer to `place`, if it is not there.
    fn next_step(&self, place: Place) -> Option<Step> {
        if self.copy_in(place).is_some() {
            return None;
        }
        match (place, self.copy_in(Place::Host)) {
            (Place::Device(device), _) if self.is_zero => Some((device, Direction::Zero)),
            (Place::Device(device), Some(_)) => Some((device, Direction::Upload)),
            _ => self.copies.iter().find_map(|copy| match copy.place {
                Place::Device(device) => Some((device, Direction::Download)),
                Place::Host => None,
            }),
        }
    }
}

pub(super) struct Regions {
    whole: Rect,
    histories: RectMap<History>,
    /// Tidying visits everything, so it is put off for as many commands as it last found entries.
    commands_until_tidy: usize,
}

impl Regions {
    pub(super) fn new(extent: Axes, is_zero: bool) -> Self {
        let history = History {
            writer: None,
            readers: SmallVec::new(),
            copies: smallvec![Replica { place: Place::Host, transfer: None }],
            is_zero,
        };
        Self {
            whole: Rect::whole(extent),
            histories: RectMap::new(extent, history),
            commands_until_tidy: TIDY_INTERVAL,
        }
    }

    /// Schedules the transfers that one command's `needs` call for. Data between two devices goes
    /// through the host.
    #[inline]
    pub(super) fn bring(&mut self, needs: &[Need], mover: Mover) -> Result<()> {
        let mut reads = needs.iter().filter(|need| need.mode != Mode::Discard);
        let mut is_there = true;
        for Need { area, place, .. } in reads.clone() {
            self.histories.visit(&area.rect, |_, history| {
                is_there &= history.copy_in(*place).is_some_and(Replica::is_usable)
            });
        }
        if is_there {
            return Ok(());
        }
        // A copy that one need counts on must stay, even if its transfer fails during the next one's fetch.
        for need in reads.clone() {
            self.histories.update(&need.area.rect, History::forget_the_settled);
        }
        reads.try_for_each(|need| self.fetch(&need.area, need.place, mover))
    }

    fn fetch(&mut self, area: &Area, place: Place, mover: Mover) -> Result<()> {
        loop {
            let mut steps = Vec::new();
            self.histories.visit(&area.rect, |_, history| steps.extend(history.next_step(place)));
            // Downloads first, so that all that is missing then goes up in one transfer.
            match steps.into_iter().min_by_key(|&(_, direction)| direction != Direction::Download) {
                Some(step) => self.take_step(area, place, step, mover)?,
                None => return Ok(()),
            }
        }
    }

    /// Schedules one transfer, for all the elements whose next step towards `place` is `step`.
    fn take_step(&mut self, area: &Area, place: Place, step: Step, mover: Mover) -> Result<()> {
        let (device, direction) = step;
        let (source, destination) = match direction {
            Direction::Download => (Place::Device(device), Place::Host),
            Direction::Upload | Direction::Zero => (Place::Host, Place::Device(device)),
        };
        let (mut dependencies, mut rects) = (Found::default(), Vec::new());
        self.histories.visit(&area.rect, |rect, history| {
            if history.next_step(place) == Some(step) {
                // Whoever reads an element learns of its writer's failure directly, so a transfer
                // does not spread one's to the others that travel with it.
                history.writer.iter().for_each(|writer| dependencies.add_earlier(writer));
                history
                    .arrival_in(source)
                    .into_iter()
                    .for_each(|arrival| dependencies.add_input(arrival));
                rects.push(rect);
            }
        });
        coalesce(&mut rects);
        let dependencies = { dependencies }.owned();
        let transfer = Transfer { storage: area.storage.clone(), device, direction, rects };
        let transfer = Some(job::submit_transfer(transfer, dependencies, mover)?);
        self.histories.update(&area.rect, |history| {
            if history.next_step(place) == Some(step) {
                history.copies.push(Replica { place: destination, transfer: transfer.clone() });
            }
        });
        Ok(())
    }

    /// What a command must wait for to meet `need`.
    pub(super) fn conflicts(&self, need: &Need) -> Dependencies {
        let mut dependencies = Found::default();
        self.find_conflicts(need, &mut dependencies);
        dependencies.owned()
    }

    #[inline]
    pub(super) fn find_conflicts<'a>(&'a self, need: &Need, dependencies: &mut Found<'a>) {
        self.histories.visit(&need.area.rect, |_, history| {
            match (&history.writer, need.mode) {
                (Some(writer), Mode::Discard) => dependencies.add_earlier(writer),
                (Some(writer), _) => dependencies.add_input(writer),
                (None, _) => {}
            }
            if need.mode != Mode::Discard
                && let Some(arrival) = history.arrival_in(need.place)
            {
                dependencies.add_input(arrival);
            }
            if need.mode != Mode::Read {
                for copy in &history.copies {
                    copy.transfer.iter().for_each(|transfer| dependencies.add_earlier(transfer));
                }
                history.readers.iter().for_each(|reader| dependencies.add_earlier(reader));
            }
        });
    }

    /// Notes that `command` has been scheduled with `need`.
    #[inline]
    pub(super) fn record(&mut self, need: &Need, command: &Arc<Command>) {
        self.histories.update(&need.area.rect, |history| match need.mode {
            Mode::Read => history.readers.push(command.clone()),
            Mode::ReadWrite | Mode::Discard => history.write(need.place, command),
        });
        self.commands_until_tidy -= 1;
        if self.commands_until_tidy == 0 {
            self.tidy();
        }
    }

    fn tidy(&mut self) {
        self.histories.update(&self.whole, History::forget_the_settled);
        self.commands_until_tidy = TIDY_INTERVAL;
        self.histories
            .visit(&self.whole, |_, history| self.commands_until_tidy += 1 + history.readers.len());
    }
}
