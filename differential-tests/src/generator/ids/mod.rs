//! Writes a kernel that computes with its ids: they wrap, and they decide branches, loops and addresses.
//!
//! That is what the vectoriser and the tuned images reason about. The other kernels start from memory.

mod expressions;
mod geometry;
mod statements;

use self::geometry::Geometry;
use crate::random::Random;

const ELEMENTS: &[&str] = &["u8", "u16", "u32", "u32", "u64"];
const TILE: usize = 256;

struct Writer {
    random: Random,
    geometry: Geometry,
    /// The length of the work-item's own array of cells.
    cells: usize,
    /// The ids, the uniform values and the loops' counters that are in scope.
    numbers: Vec<String>,
    /// The labels of the loops that a work-item may leave alone.
    loops: Vec<String>,
    /// How many more statements to write; blocks that are open still get their first.
    budget: usize,
}

/// As [`super::kernel`].
pub(super) fn kernel(mut random: Random, name: &str) -> String {
    let geometry = Geometry::choose(&mut random);
    let (element, cells) = (random.pick(ELEMENTS), random.within(1..=4));
    let numbers = ["x", "x", "x", "x", "y", "rank", "far", "p", "q"].map(String::from).into();
    let mut writer = Writer { random, geometry, cells, numbers, loops: Vec::new(), budget: 5 };
    let (body, geometry) = (writer.body(), &writer.geometry);
    let (options, item, ids, range) =
        (geometry.options(), geometry.item(), geometry.ids(), geometry.range());
    let (items, sub_group) = (geometry.items(), geometry.sub_group);
    let tile =
        geometry.group.map_or(String::new(), |_| format!(", #[local] tile: Tile<u32, {TILE}>"));
    let call = format!(
        "{name}(with.rows.read(), with.uniform, with.armed, cells.each_mut(), traces.each_mut(), totals.read_write())"
    );
    let buffers = format!(
        "let cells = Buffer::from(vec![[7{element}; {cells}]; {items}]);
    let (traces, totals) = (Buffer::from(vec![0u32; {items}]), Buffer::from([0u32; 4]));"
    );
    format!(
        "use differential_tests::observe::elements;
use differential_tests::runner::{{Arguments, Row}};
use sycl::MemoryOrder::Relaxed;
use sycl::prelude::*;

pub const SUB_GROUP_SIZE: Option<usize> = {sub_group:?};

#[sycl::kernel({options})]
fn {name}(
    it: {item}, rows: &[Row], uniform: u32, armed: [usize; 2],
    cells: &mut [{element}; {cells}], trace: &mut u32, totals: Shared<u32>{tile}
) {{
    {ids}
    let (p, q) = (uniform as i8 as isize & !3, uniform as usize >> 26);
    let (mut a, mut b, mut own) = (1u32, 2u32, [0u32; 4]);
{body}    *trace = own.into_iter().fold(a ^ b.rotate_left(9), |all, it| all.rotate_left(5) ^ it);
}}

pub fn launch(queue: &Queue, with: &Arguments) -> sycl::Result<Event> {{
    {buffers}
    let event = queue.parallel_for({range}, {call})?;
    event.wait()?;
    with.observe(cells.to_vec()?.as_flattened())?;
    with.observe(&[traces.to_vec()?, totals.to_vec()?].concat())?;
    Ok(event)
}}

pub fn query(device: &Device, with: &Arguments) -> Option<sycl::CpuCode> {{
    {buffers}
    device.cpu_code(&{call})
}}
"
    )
}
