//! Many actions as one, whose needs are worked out once.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::action::Action;
use super::area::{Area, Mode, Need};
use super::discovery::DeviceRecord;
use super::storage::Storage;
use crate::backend::{Operation, Sequence};
use crate::value::error::{Result, error};
use crate::value::rect::{Rect, coalesce};
use crate::value::rect_map::RectMap;

/// The steps so far.
#[derive(Default)]
pub(crate) struct Draft {
    steps: Vec<Operation>,
    /// By each buffer's id: how the steps, taken together, use each of its elements.
    uses: BTreeMap<u64, (Arc<Storage>, RectMap<Option<Mode>>)>,
}

pub(crate) struct Recorded {
    device: &'static DeviceRecord,
    name: &'static str,
    sequence: Arc<Sequence>,
    /// In the order of their buffers' ids. No two overlap.
    needs: Vec<Need>,
}

/// How an element is used by steps that use it as `earlier` says, and then as `later` does.
fn followed_by(earlier: Option<Mode>, later: Mode) -> Mode {
    match earlier {
        None => later,
        Some(Mode::Read) if later != Mode::Read => Mode::ReadWrite,
        Some(earlier) => earlier,
    }
}

impl Draft {
    /// All of a draft's actions are for one device.
    pub(crate) fn add(&mut self, Action { duty, needs }: Action) -> Result<()> {
        if !duty.is_recordable {
            return Err(error!(
                Invalid,
                "`{}` cannot be recorded, as only kernels, fills, copies and replays can; submit it \
                 between replays",
                duty.name
            ));
        }
        // Two views may share an element without sharing a byte, so a step's reads count first.
        let mut needs = Vec::from_iter(needs.into_iter().map(Need::tracked));
        needs.sort_by_key(|need| need.mode == Mode::Discard);
        for Need { area: Area { storage, rect, .. }, mode, .. } in needs {
            let extent = storage.array.extent;
            let (_, modes) =
                self.uses.entry(storage.id).or_insert((storage, RectMap::new(extent, None)));
            modes.update(&rect, |known| *known = Some(followed_by(*known, mode)));
        }
        match duty.operation {
            Operation::Nothing => {}
            Operation::Replay(inner) => self.steps.extend_from_slice(&inner.steps),
            operation => self.steps.push(operation),
        }
        Ok(())
    }

    pub(crate) fn finish(
        self,
        device: &'static DeviceRecord,
        name: &'static str,
        is_reused: bool,
    ) -> Recorded {
        let mut needs = Vec::new();
        for (storage, modes) in self.uses.into_values() {
            let (place, whole) = (storage.place_on(device), Area::whole(storage));
            for mode in [Mode::Read, Mode::ReadWrite, Mode::Discard] {
                let mut rects: Vec<Rect> = Vec::new();
                modes.visit(&whole.rect, |rect, &used| {
                    rects.extend((used == Some(mode)).then_some(rect));
                });
                coalesce(&mut rects);
                needs.extend(rects.iter().map(|&rect| Need {
                    area: whole.with_rect(rect),
                    mode,
                    place,
                }));
            }
        }
        // Only if it writes does each replay wait for the one before.
        let writes = needs.iter().any(|need| need.mode != Mode::Read);
        let prepared = (is_reused && writes).then(|| device.driver.prepare(&self.steps)).flatten();
        Recorded {
            device,
            name,
            sequence: Arc::new(Sequence { steps: self.steps, prepared }),
            needs,
        }
    }
}

impl Recorded {
    pub(crate) fn len(&self) -> usize {
        self.sequence.steps.len()
    }
}

impl Action {
    /// As [`launch`](Self::launch), it is made in place.
    pub(crate) fn replay(&mut self, device: &DeviceRecord, recorded: &Recorded) -> Result<()> {
        // Its steps hold that device's addresses and kernels.
        if device != recorded.device {
            return Err(error!(
                Invalid,
                "a recording made for {} cannot be replayed on {device}; record it again on a queue \
                 of that device",
                recorded.device
            ));
        }
        self.duty.name = recorded.name;
        self.duty.operation = Operation::Replay(recorded.sequence.clone());
        self.needs.extend(recorded.needs.iter().cloned());
        Ok(())
    }
}
