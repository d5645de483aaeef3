//! Draws a flow: its speed as colour, under its streamlines.

use crate::flow::Flow;

/// From rest to the lid's speed.
const PALETTE: [[f32; 3]; 5] =
    [[8., 12., 48.], [30., 80., 160.], [30., 160., 150.], [240., 200., 70.], [220., 60., 40.]];
/// Streamlines for each unit of the stream function's cube root, which brings out the weak eddies in
/// the corners.
const LINES: f32 = 36.0;

pub(crate) fn draw(flow: &Flow, width: usize) -> Vec<[u8; 3]> {
    let stream = stream_function(flow);
    let point = |row, column| [column, width - row].map(|at: usize| at as f32 / width as f32);
    let pixels = || (0..width).flat_map(|row| (0..width).map(move |column| (row, column)));
    let bands = Vec::from_iter(pixels().map(|(row, column)| {
        let flux = flow.interpolate(point(row, column), |cell| stream[cell]);
        (flux.cbrt() * LINES + 0.5).floor()
    }));
    let colour = |(row, column): (usize, usize)| {
        let [u, v] = flow.at(point(row, column));
        let position = (u.hypot(v).sqrt() * 4.0).min(3.999);
        let [from, to] = [0, 1].map(|next| PALETTE[position as usize + next]);
        let at = row * width + column;
        let is_line =
            row.min(column) > 0 && (bands[at] != bands[at - 1] || bands[at] != bands[at - width]);
        [0, 1, 2].map(|channel| {
            let shade = from[channel] + (to[channel] - from[channel]) * position.fract();
            (if is_line { 0.5 * (shade + 255.0) } else { shade }) as u8
        })
    };
    pixels().map(colour).collect()
}

/// The flux between the floor and each cell's centre. Streamlines are its contours.
fn stream_function(flow: &Flow) -> Vec<f32> {
    let mut below = vec![0.0; flow.side];
    let flux = |(cell, [u, _]): (usize, &[f32; 2])| {
        let (below, own) = (&mut below[cell % flow.side], u / flow.side as f32);
        *below += own;
        *below - 0.5 * own
    };
    flow.velocities.iter().enumerate().map(flux).collect()
}
