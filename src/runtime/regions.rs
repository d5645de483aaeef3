//! For each part of a buffer: who wrote it last, who is reading it, and where it is current.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::command::Command;
use super::discovery::DeviceRecord;
use super::job::{Dependencies, Work};
use super::storage::{Area, Mode, Need, Place};
use super::transfer::{Direction, Transfer};
use crate::value::error::Result;
use crate::value::rect::{Rect, coalesce};

/// The lists are tidied when they have doubled, but never below this length.
const TIDY_FLOOR: usize = 16;

/// A box whose elements all have the same history.
#[derive(Clone)]
struct Region {
    rect: Rect,
    /// `None` if there is nothing to wait for and no failure to pass on.
    writer: Option<Arc<Command>>,
    /// Where the writer worked, and then wherever its result was sent.
    copies: SmallVec<[Replica; 2]>,
    /// Whether it still holds the zeros that the buffer was made with.
    is_zero: bool,
}

#[derive(Clone)]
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

impl Region {
    fn written(rect: Rect, place: Place, writer: Option<Arc<Command>>) -> Self {
        Self { rect, writer, copies: smallvec![Replica { place, transfer: None }], is_zero: false }
    }

    fn copy_in(&self, place: Place) -> Option<&Replica> {
        self.copies.iter().find(|copy| copy.place == place)
    }

    fn forget_the_settled(&mut self) {
        self.writer.take_if(|writer| writer.has_succeeded());
        self.copies.retain(|copy| copy.is_usable());
        for copy in &mut self.copies {
            copy.transfer.take_if(|transfer| transfer.has_succeeded());
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        let same = |a: &Option<Arc<Command>>, b: &Option<Arc<Command>>| {
            a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
        };
        let other_has = |copy: &Replica| {
            other.copy_in(copy.place).is_some_and(|twin| same(&copy.transfer, &twin.transfer))
        };
        same(&self.writer, &other.writer)
            && self.is_zero == other.is_zero
            && self.copies.len() == other.copies.len()
            && self.copies.iter().all(other_has)
    }

    /// The next transfer that would bring it closer to `place`, if it is not there.
    fn next_step(&self, place: Place) -> Option<(&'static DeviceRecord, Direction)> {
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
    /// They partition the buffer.
    regions: Vec<Region>,
    /// Commands that read, since the last write of all that they read.
    readers: Vec<(Rect, Arc<Command>)>,
    tidy_at: usize,
}

impl Regions {
    pub(super) fn new(whole: Rect, is_zero: bool) -> Self {
        let region = Region { is_zero, ..Region::written(whole, Place::Host, None) };
        Self { regions: vec![region], readers: Vec::new(), tidy_at: TIDY_FLOOR }
    }

    fn touching(&self, rect: Rect) -> impl Iterator<Item = &Region> {
        self.regions.iter().filter(move |region| region.rect.intersection(&rect).is_some())
    }

    /// Cuts the regions that `should_cut` picks along the edges of `rect`.
    fn cut(&mut self, rect: Rect, should_cut: impl Fn(&Region) -> bool) {
        for at in 0..self.regions.len() {
            let region = &mut self.regions[at];
            let Some(inside) = region.rect.intersection(&rect) else { continue };
            if inside != region.rect && should_cut(region) {
                let whole = region.clone();
                region.rect = inside;
                self.regions.extend(
                    whole.rect.around(&inside).map(|rect| Region { rect, ..whole.clone() }),
                );
            }
        }
    }

    /// Schedules the transfers that make `area` current in `place`. Data between two devices goes
    /// through the host.
    pub(super) fn bring(&mut self, area: &Area, place: Place) -> Result<()> {
        let is_inside = |region: &Region| region.rect.intersection(&area.rect).is_some();
        self.regions
            .iter_mut()
            .filter(|region| is_inside(region))
            .for_each(Region::forget_the_settled);
        self.cut(area.rect, |region| region.copy_in(place).is_none());
        loop {
            // Downloads first, so that all that is missing then goes up in one transfer.
            let steps = self.touching(area.rect).filter_map(|region| region.next_step(place));
            let Some(step) = steps.min_by_key(|&(_, direction)| direction != Direction::Download)
            else {
                return Ok(());
            };
            let (device, direction) = step;
            let (source, destination) = match direction {
                Direction::Download => (Place::Device(device), Place::Host),
                Direction::Upload | Direction::Zero => (Place::Host, Place::Device(device)),
            };
            let takes_step =
                |region: &Region| is_inside(region) && region.next_step(place) == Some(step);

            let (mut dependencies, mut rects) = (Dependencies::default(), Vec::new());
            for region in self.regions.iter().filter(|region| takes_step(region)) {
                // Whoever reads a region learns of its writer's failure directly, so a transfer
                // does not spread one region's to the others that travel with it.
                region.writer.iter().for_each(|writer| dependencies.add_earlier(writer));
                let arrival = region.copy_in(source).and_then(|copy| copy.transfer.as_ref());
                arrival.into_iter().for_each(|transfer| dependencies.add_input(transfer));
                rects.push(region.rect);
            }
            coalesce(&mut rects, |rect| rect, |_, _| true);
            let transfer = Transfer { storage: area.storage.clone(), device, direction, rects };
            let transfer = Some(Work::Transfer(transfer).submit(dependencies)?);
            for region in self.regions.iter_mut().filter(|region| takes_step(region)) {
                region.copies.push(Replica { place: destination, transfer: transfer.clone() });
            }
        }
    }

    /// Adds what a command in `place` must wait for to meet `need`.
    pub(super) fn conflicts(&self, need: &Need, place: Place, dependencies: &mut Dependencies) {
        let (rect, mode) = (need.area.rect, need.mode);
        for region in self.touching(rect) {
            if mode != Mode::Discard {
                let arrival = region.copy_in(place).and_then(|copy| copy.transfer.as_ref());
                region.writer.iter().chain(arrival).for_each(|input| dependencies.add_input(input));
            } else {
                region.writer.iter().for_each(|writer| dependencies.add_earlier(writer));
            }
            if mode != Mode::Read {
                let transfers = region.copies.iter().filter_map(|copy| copy.transfer.as_ref());
                transfers.for_each(|transfer| dependencies.add_earlier(transfer));
            }
        }
        if mode != Mode::Read {
            let readers =
                self.readers.iter().filter(|(read, _)| read.intersection(&rect).is_some());
            readers.for_each(|(_, reader)| dependencies.add_earlier(reader));
        }
    }

    /// Notes that `command`, in `place`, has been scheduled with `need`.
    pub(super) fn record(&mut self, need: &Need, place: Place, command: &Arc<Command>) {
        let rect = need.area.rect;
        if rect.is_empty() {
            return;
        }
        if need.mode == Mode::Read {
            self.readers.push((rect, command.clone()));
        } else {
            self.cut(rect, |_| true);
            self.regions.retain(|region| region.rect.intersection(&rect).is_none());
            self.regions.push(Region::written(rect, place, Some(command.clone())));
            self.readers.retain(|(read, reader)| {
                read.intersection(&rect) != Some(*read) && !reader.is_complete()
            });
        }
        if self.regions.len() + self.readers.len() >= self.tidy_at {
            self.tidy();
        }
    }

    fn tidy(&mut self) {
        self.readers.retain(|(_, reader)| !reader.is_complete());
        if self.regions.len() > 1 {
            self.regions.iter_mut().for_each(Region::forget_the_settled);
            coalesce(&mut self.regions, |region| &mut region.rect, Region::is_like);
        }
        self.tidy_at = TIDY_FLOOR.max(2 * (self.regions.len() + self.readers.len()));
    }
}
