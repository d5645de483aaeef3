//! Comparisons of a job's output with its answer.

use std::fmt::Debug;

use crate::Result;
use crate::threads::in_parts;

/// Requires `length` elements, each as `expected`.
pub(crate) fn expect_all<T: Debug + PartialEq + Sync>(
    output: &[T],
    length: usize,
    expected: impl Fn(usize) -> T + Sync,
) -> Result<()> {
    expect_length(output, length)?;
    let wrong = in_parts(length, |mut part| part.find(|&at| output[at] != expected(at)));
    expect_elements(output, length, wrong.into_iter().flatten(), expected)
}

/// Requires `length` elements, and that those at `positions` are as `expected`.
pub(crate) fn expect_elements<T: Debug + PartialEq>(
    output: &[T],
    length: usize,
    mut positions: impl Iterator<Item = usize>,
    expected: impl Fn(usize) -> T,
) -> Result<()> {
    expect_length(output, length)?;
    match positions.find(|&at| output[at] != expected(at)) {
        Some(at) => Err(format!("element {at} is {:?}, not {:?}", output[at], expected(at)).into()),
        None => Ok(()),
    }
}

pub(crate) fn expect_length<T>(output: &[T], length: usize) -> Result<()> {
    if output.len() != length {
        return Err(format!("it has {} elements, not {length}", output.len()).into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::threads::tabulate;

    #[test]
    fn one_wrong_element_is_found_in_any_thread_s_part() {
        const LENGTH: usize = 10_001;
        let right = tabulate(LENGTH, |at| at);
        expect_all(&right, LENGTH, |at| at).unwrap();
        for at in [0, 4095, 4096, 5000, 5001, LENGTH - 1] {
            let mut wrong = right.clone();
            wrong[at] += 1;
            let error = expect_all(&wrong, LENGTH, |at| at).unwrap_err();
            assert_eq!(error.to_string(), format!("element {at} is {}, not {at}", at + 1));
        }
    }
}
