//! What the algorithms ask of their windows. Each window comes with its parameter's name.

use crate::data::DeviceCopy;
use crate::value::error::{Result, error};
use crate::window::Window;

type Named<'a, T> = (&'a str, &'a Window<T>);

pub(super) fn same_length<T: DeviceCopy, U: DeviceCopy>(
    algorithm: &str,
    (first, a): Named<'_, T>,
    (second, b): Named<'_, U>,
) -> Result<()> {
    if a.len() == b.len() {
        return Ok(());
    }
    Err(error!(
        Invalid,
        "`{algorithm}` was given {} elements as `{first}` and {} as `{second}`; `slice` them to one \
         length",
        a.len(),
        b.len()
    ))
}

pub(super) fn one_element<T: DeviceCopy>(algorithm: &str, (name, it): Named<'_, T>) -> Result<()> {
    match it.len() {
        1 => Ok(()),
        given => Err(error!(
            Invalid,
            "`{algorithm}` was given {given} elements as `{name}`, which must have 1; use a buffer \
             or a `slice` of that length"
        )),
    }
}

pub(super) fn apart<T, U>(algorithm: &str, a: Named<'_, T>, b: Named<'_, U>) -> Result<()> {
    refuse_overlap(algorithm, a, b, "windows that are apart")
}

/// Whether the two are the same window. Any other overlap is an error.
pub(super) fn is_in_place<T: 'static, U: 'static>(
    algorithm: &str,
    input: Named<'_, T>,
    output: Named<'_, U>,
) -> Result<bool> {
    if (input.1 as &dyn std::any::Any).downcast_ref() == Some(output.1) {
        return Ok(true);
    }
    refuse_overlap(algorithm, input, output, "windows that are apart, or the very same one")?;
    Ok(false)
}

fn refuse_overlap<T, U>(
    algorithm: &str,
    (first, a): Named<'_, T>,
    (second, b): Named<'_, U>,
    remedy: &str,
) -> Result<()> {
    a.area.overlap(&b.area).map_or(Ok(()), |common| {
        Err(error!(
            Invalid,
            "`{algorithm}` was given `{first}` and `{second}` that overlap in the elements \
             {common:?} of one buffer; use {remedy}"
        ))
    })
}
