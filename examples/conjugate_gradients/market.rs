//! Reads a Matrix Market file, and refuses a matrix that conjugate gradients cannot solve.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use sprs::{CsMat, TriMat};

use crate::matrix::Matrix;
use crate::program::Result;

/// A line's number, and its text.
type Line<'a> = (usize, &'a str);

/// Mirrored, this many entries can still be counted in 32 bits.
const MOST_ENTRIES: usize = i32::MAX as usize;

pub(crate) fn read(path: &Path) -> Result<Matrix> {
    let bytes = fs::read(path)?;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
    let mut lines = (1..).zip(lines).filter(|(_, line)| !line.is_empty());
    let symmetry = symmetry(lines.next().ok_or("the file is empty")?)?;
    let mut lines = lines.filter(|(_, line)| !line.starts_with('%'));
    let size = lines.next().ok_or("the file ends before its line `rows columns entries`")?;
    let entries = Vec::from_iter(lines);
    let rows = rows(size, entries.len())?;
    solvable(compress(rows, &parse(symmetry, &entries)?)?)
}

fn symmetry((number, banner): Line) -> Result<&'static str> {
    match Vec::from_iter(banner.to_lowercase().split_whitespace())[..] {
        ["%%matrixmarket", "matrix", "coordinate", "real" | "integer", "general"] => Ok("general"),
        ["%%matrixmarket", "matrix", "coordinate", "real" | "integer", "symmetric"] => {
            Ok("symmetric")
        }
        _ => Err(format!(
            "{}, but must be `%%MatrixMarket matrix coordinate`, then `real` or `integer`, then \
             `general` or `symmetric`, in a plain UTF-8 file",
            quote((number, banner))
        ))?,
    }
}

fn rows(size: Line, found: usize) -> Result<usize> {
    let fault = match Vec::from_iter(size.1.split_whitespace().map(str::parse::<usize>))[..] {
        [Ok(rows), Ok(columns), Ok(_)] if rows != columns || rows == 0 => {
            "the matrix must be square, and not empty".to_owned()
        }
        [Ok(_), Ok(_), Ok(entries)] if entries != found => {
            format!("{found} entries follow, not {entries}")
        }
        [Ok(rows), Ok(_), Ok(entries)] if !(rows..=MOST_ENTRIES).contains(&entries) => {
            format!("there must be from {rows} entries, for the diagonal, to {MOST_ENTRIES}")
        }
        [Ok(rows), Ok(_), Ok(_)] => return Ok(rows),
        _ => "must be three whole numbers, `rows columns entries`".to_owned(),
    };
    Err(format!("{}, but {fault}", quote(size)))?
}

/// `sprs` panics at an entry outside the matrix, so it is given the largest size there is.
fn parse(symmetry: &str, entries: &[Line]) -> Result<TriMat<f64>> {
    let (most, count) = (usize::MAX, entries.len());
    let mut text =
        format!("%%MatrixMarket matrix coordinate real {symmetry}\n{most} {most} {count}\n");
    text.extend(entries.iter().flat_map(|&(_, line)| [line, "\n"]));
    let mut unread = text.as_bytes();
    sprs::io::read_matrix_market_from_bufread(&mut unread).map_err(|_| {
        let later = unread.iter().filter(|&&byte| byte == b'\n').count();
        let line = quote(entries[count - later - 1]);
        format!("{line}, but must be `row column value`, counting from 1, as in `2 1 -0.5`").into()
    })
}

fn compress(rows: usize, entries: &TriMat<f64>) -> Result<CsMat<f64>> {
    let (mut matrix, mut seen) = (TriMat::new((rows, rows)), HashSet::new());
    for (&value, (row, column)) in entries {
        let fault = if row.max(column) >= rows {
            format!("outside the matrix, which has {rows} rows")
        } else if !value.is_finite() {
            format!("{value}, but must be finite")
        } else if !seen.insert((row, column)) {
            "given twice; a symmetric file lists only one triangle".to_owned()
        } else {
            matrix.add_triplet(row, column, value);
            continue;
        };
        return Err(format!("{} is {fault}", entry(row, column)).into());
    }
    Ok(matrix.to_csr())
}

fn solvable(matrix: CsMat<f64>) -> Result<Matrix> {
    let at = |row, column| matrix.get(row, column).copied().unwrap_or(0.0);
    let diagonal = Vec::from_iter((0..matrix.rows()).map(|row| at(row, row)));
    if let Some(row) = diagonal.iter().position(|&value| value <= 0.0) {
        let (entry, value) = (entry(row, row), diagonal[row]);
        Err(format!(
            "the matrix is not positive definite: {entry} is {value}, but must be above 0"
        ))?;
    }
    for (&value, (row, column)) in &matrix {
        // A program that assembles a symmetric matrix may round its two halves differently.
        let rounding = 1e-12 * diagonal[row].sqrt() * diagonal[column].sqrt();
        let mirrored = at(column, row);
        if (value - mirrored).abs() > rounding {
            let (here, there) = (entry(row, column), entry(column, row));
            Err(format!(
                "the matrix is not symmetric: {here} is {value}, but {there} is {mirrored}; if the \
                 file lists one triangle, its first line must say `symmetric`"
            ))?;
        }
    }
    let (starts, columns, values) = matrix.into_raw_storage();
    let narrow = |indices: Vec<usize>| indices.into_iter().map(|index| index as u32).collect();
    Ok(Matrix { starts: narrow(starts), columns: narrow(columns), values: values.into(), diagonal })
}

fn quote((number, text): Line) -> String {
    format!("line {number} is {:?}", String::from_iter(text.chars().take(80)))
}

fn entry(row: usize, column: usize) -> String {
    format!("entry ({}, {})", row + 1, column + 1)
}
