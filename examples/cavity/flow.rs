//! A field of velocities on the host.

/// The velocities `[u, v]` of square cells, in rows from the floor up. The lid's speed is 1.
pub(crate) struct Flow {
    pub(crate) side: usize,
    pub(crate) velocities: Vec<[f32; 2]>,
}

impl Flow {
    /// The velocity at a point of the unit square.
    pub(crate) fn at(&self, point: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.interpolate(point, |cell| self.velocities[cell][axis]))
    }

    /// A quantity at a point of the unit square, from its values at the four nearest cells' centres.
    pub(crate) fn interpolate(&self, point: [f32; 2], value: impl Fn(usize) -> f32) -> f32 {
        let [(x, right), (y, up)] = point.map(|coordinate| {
            let position = coordinate * self.side as f32 - 0.5;
            let cell = (position as usize).min(self.side - 2);
            (cell, position - cell as f32)
        });
        let along = |first| (1.0 - right) * value(first) + right * value(first + 1);
        (1.0 - up) * along(y * self.side + x) + up * along((y + 1) * self.side + x)
    }
}
