//! A sparse matrix that the host and the device both read.

use std::f64::consts::FRAC_PI_2;
use std::iter::zip;

use sycl::Buffer;

/// Compressed sparse rows: row `i` has the entries from `starts[i]` up to `starts[i + 1]`.
pub(crate) struct Matrix {
    pub(crate) starts: Buffer<u32>,
    pub(crate) columns: Buffer<u32>,
    pub(crate) values: Buffer<f64>,
    /// A copy of the entries on the diagonal, which are all positive.
    pub(crate) diagonal: Vec<f64>,
}

impl Matrix {
    /// The five-point Laplacian on a square grid, with zeros around it.
    pub(crate) fn poisson(side: usize) -> Self {
        let rows = side * side;
        let mut starts = Vec::with_capacity(rows + 1);
        let (mut columns, mut values) =
            (Vec::with_capacity(5 * rows), Vec::with_capacity(5 * rows));
        starts.push(0);
        for row in 0..rows {
            let (y, x) = (row / side, row % side);
            let stencil = [
                (y > 0).then(|| row - side),
                (x > 0).then(|| row - 1),
                Some(row),
                (x + 1 < side).then_some(row + 1),
                (y + 1 < side).then_some(row + side),
            ];
            for column in stencil.into_iter().flatten() {
                columns.push(column as u32);
                values.push(if column == row { 4.0 } else { -1.0 });
            }
            starts.push(columns.len() as u32);
        }
        let (starts, columns, values) = (starts.into(), columns.into(), values.into());
        Self { starts, columns, values, diagonal: vec![4.0; rows] }
    }

    pub(crate) fn rows(&self) -> usize {
        self.diagonal.len()
    }

    /// The product, computed on the host.
    pub(crate) fn times(&self, x: &[f64]) -> sycl::Result<impl Iterator<Item = f64>> {
        let (starts, columns) = (self.starts.host_read()?, self.columns.host_read()?);
        let values = self.values.host_read()?;
        Ok((0..self.rows()).map(move |row| {
            let entries = starts[row] as usize..starts[row + 1] as usize;
            let products = zip(&values[entries.clone()], &columns[entries]);
            products.map(|(value, &column)| value * x[column as usize]).sum()
        }))
    }
}

/// The ratio of the largest eigenvalue of [`Matrix::poisson`] to the smallest.
pub(crate) fn poisson_condition(side: usize) -> f64 {
    (FRAC_PI_2 / (side + 1) as f64).tan().powi(-2)
}
