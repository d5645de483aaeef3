//! The error for a barrier or a collective that only part of a group reaches.

use crate::backend::{Inspection, Launch};
use crate::kernel::intrinsics::Site;
use crate::value::axes::{Axes, as_written};
use crate::value::error::{Error, error};

/// What a work-item did instead.
#[derive(Clone, Copy)]
pub(super) enum Stray {
    Returned,
    WaitsAt(Site),
    /// An image stops as soon as two lanes part.
    WentAnotherWay,
}

/// Each of the two work-items is given by its position.
pub(super) fn parting_error(
    launch: &Launch,
    is_in_sub_group: bool,
    (waiting, site): (Axes, Site),
    (other, stray): (Axes, Stray),
) -> Error {
    let (kind, call) =
        if is_in_sub_group { ("sub-group", "collective call") } else { ("group", "barrier") };
    let what = match stray {
        Stray::Returned => "returned without reaching it".to_owned(),
        Stray::WaitsAt(other) if other == site => {
            "reached it through another call, or in another round of a loop".to_owned()
        }
        Stray::WaitsAt(site) => format!("waits at the one at {site}"),
        Stray::WentAnotherWay => "went another way (SYCL_CPU_IMAGES=none shows which)".to_owned(),
    };
    let id = |position| as_written(position, launch.kernel.dimensions);
    error!(
        Kernel,
        "in kernel `{}`, work-item {:?} waits at the {call} at {site}, but work-item {:?} of the same \
         {kind} {what}; every work-item of a {kind} must reach the same {call}s{}",
        launch.kernel.attributes.source.name,
        id(waiting),
        id(other),
        launch.inspection.as_deref().map(Inspection::note).unwrap_or_default()
    )
}

/// For a work-item that left its group behind in a panic, and then caught that.
pub(super) fn unwinding_error(launch: &Launch, position: Axes) -> Error {
    error!(
        Kernel,
        "in kernel `{}`, work-item {:?} reached a barrier or a collective call in a destructor, during a \
         panic that it then caught; no work-item can wait while it unwinds, so move the call out of the \
         destructor",
        launch.kernel.attributes.source.name,
        as_written(position, launch.kernel.dimensions),
    )
}
