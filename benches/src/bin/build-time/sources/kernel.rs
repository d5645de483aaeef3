//! A kernel with local memory, a barrier and math.

use sycl::prelude::*;

#[sycl::kernel(reqd_work_group_size(64))]
fn smooth(it: NdItem, from: &[f32], to: &mut f32, #[local] tile: Tile<f32, 64>) {
    let me = it.local_id()[0];
    tile.set(me, (-from[it] / 7777.0).exp());
    it.barrier();
    *to = (me.saturating_sub(2)..(me + 3).min(64)).map(|at| tile.get(at)).sum();
}

pub fn run(groups: usize) {
    let [from, to] = [(); 2].map(|()| Buffer::from(vec![1.0; 64 * groups]));
    let kernel = smooth(from.read(), to.each_mut());
    Queue::new().unwrap().parallel_for(NdRange::new(64 * groups, 64), kernel).unwrap();
    println!("{}", to.host_read().unwrap()[0]);
}
