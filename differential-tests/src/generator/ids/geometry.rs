//! The shape of a kernel's launch.

use crate::random::Random;

/// Some fill the widest chunks, and the rest leave tails or have rows that are shorter than any chunk.
const RANGES: &[&[usize]] =
    &[&[331], &[512], &[3, 131], &[2, 256], &[41, 5], &[3, 4, 17], &[2, 2, 70]];
const GROUPS: &[&[usize]] = &[
    &[256],
    &[128],
    &[64],
    &[24],
    &[37],
    &[100],
    &[8, 32],
    &[16, 16],
    &[8, 8],
    &[16, 4],
    &[8, 12],
    &[3, 7],
    &[2, 4, 16],
    &[2, 3, 5],
];

pub(super) struct Geometry {
    range: Vec<usize>,
    pub(super) group: Option<&'static [usize]>,
    requires_size: bool,
    pub(super) sub_group: Option<usize>,
}

impl Geometry {
    pub(super) fn choose(random: &mut Random) -> Self {
        if random.percent(40) {
            let range = random.pick(RANGES).into();
            return Self { range, group: None, requires_size: false, sub_group: None };
        }
        let group = random.pick(GROUPS);
        Self {
            range: group.iter().map(|extent| extent * random.within(1..=2)).collect(),
            group: Some(group),
            requires_size: random.percent(50),
            sub_group: random.percent(35).then(|| random.pick(&[4, 8, 16, 32, 32, 32, 64])),
        }
    }

    pub(super) fn items(&self) -> usize {
        self.range.iter().product()
    }

    /// Whether a panic's work-item is one number, as the runner expects.
    pub(super) fn may_panic(&self) -> bool {
        self.range.len() == 1
    }

    pub(super) fn options(&self) -> String {
        let size = self.group.filter(|_| self.requires_size).map(|size| {
            format!(
                "reqd_work_group_size({})",
                Vec::from_iter(size.iter().map(usize::to_string)).join(", ")
            )
        });
        let sub_group = self.sub_group.map(|size| format!("reqd_sub_group_size({size})"));
        Vec::from_iter(size.into_iter().chain(sub_group)).join(", ")
    }

    pub(super) fn item(&self) -> String {
        format!("{}<{}>", if self.group.is_some() { "NdItem" } else { "Item" }, self.range.len())
    }

    pub(super) fn range(&self) -> String {
        match self.group {
            Some(group) => format!("NdRange::new({:?}, {group:?})", self.range),
            None => format!("{:?}", self.range),
        }
    }

    /// Declares `x` and `y`, which are local if there are groups; the `rank` there; and the global `far`.
    pub(super) fn ids(&self) -> String {
        let (x, y) = (self.range.len() - 1, self.range.len().saturating_sub(2));
        let values = match self.group {
            Some(_) => format!(
                "it.local_id()[{x}], it.local_id()[{y}], it.local_linear_id(), it.global_id()[{x}]"
            ),
            None => format!("it.id()[{x}], it.id()[{y}], it.linear_id(), it.id()[{x}]"),
        };
        format!("let (x, y, rank, far) = ({values});")
    }
}
