//! What a host task can be given (SYCL 2020, 4.10).

use std::{array, slice};

use crate::accessor::{EachMut, Read, ReadWrite};
use crate::argument::{Sealed, for_each_tuple};
use crate::data::{DeviceCopy, Pod};
use crate::kernel::view::{View, ViewMut};
use crate::runtime::action::TaskNeeds;
use crate::runtime::area::Mode;
use crate::runtime::storage::Place;
use crate::value::error::Result;

/// Something that a [host task](crate::Queue::host_task) can be given. The task receives an
/// [`InTask`](Self::InTask) for it.
///
/// | The host passes | The task gets |
/// |---|---|
/// | `read()` | `&[T]`, or a [`View`] in 2-D and 3-D |
/// | `read_write()`, `each_mut()` | all of the window, as `&mut [T]` or a [`ViewMut`] |
/// | [`native(backend)`](crate::Window::native) | the device's own [address](crate::interop::NativeMemory) |
/// | an array or tuple of these, `()` included | the same, field by field |
///
/// [`Queue::host_task`](crate::Queue::host_task) has an example.
///
/// # Safety
///
/// The trait is sealed. What `lend` returns must be sound to hold, given what `declare` asked for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a host task",
    note = "pass `read()`, `read_write()` or a tuple of them; the closure can capture anything else"
)]
pub unsafe trait HostArg: Sealed + Send + 'static {
    /// What the task receives. It cannot outlive the task.
    type InTask<'task>;

    /// What `declare` finds out.
    #[doc(hidden)]
    type Bound: Send;

    #[doc(hidden)]
    fn declare(&self, needs: &mut TaskNeeds) -> Result<Self::Bound>;

    /// # Safety
    ///
    /// The task that `bound` was declared for is running, and this is the only call.
    #[doc(hidden)]
    unsafe fn lend(&self, bound: Self::Bound) -> Self::InTask<'_>;
}

macro_rules! accessors {
    ($($accessor:ident<T: $bound:ident, $dimensions:literal>, |$self:ident| $window:expr, $mode:expr
        => $in_task:ty, |$elements:ident| $lend:expr;)*) => {$(
        // SAFETY: while the task runs, the host's copy is current and conflicting commands wait.
        unsafe impl<T: $bound> HostArg for $accessor<T, $dimensions> {
            type InTask<'task> = $in_task;
            type Bound = ();

            fn declare(&$self, needs: &mut TaskNeeds) -> Result<()> {
                needs.add(&$window.area, $mode, Place::Host).map(drop)
            }

            unsafe fn lend(&$self, (): ()) -> Self::InTask<'_> {
                let $elements = $window.area.on_host::<T, $dimensions>();
                // SAFETY: as above, and no other argument overlaps one that writes.
                unsafe { $lend }
            }
        }
    )*};
    (writers $($accessor:ident $bound:ident),*) => {$(
        accessors! {
            $accessor<T: $bound, 1>, |self| self.window, self.intent.mode
                => &'task mut [T], |row| slice::from_raw_parts_mut(row.first(), row.extent()[0]);
            $accessor<T: $bound, 2>, |self| self.window, self.intent.mode
                => ViewMut<'task, T, 2>, |rows| ViewMut::new(rows);
            $accessor<T: $bound, 3>, |self| self.window, self.intent.mode
                => ViewMut<'task, T, 3>, |rows| ViewMut::new(rows);
        }
    )*};
}
accessors! {
    Read<T: DeviceCopy, 1>, |self| self.0, Mode::Read
        => &'task [T], |row| slice::from_raw_parts(row.first(), row.extent()[0]);
    Read<T: DeviceCopy, 2>, |self| self.0, Mode::Read => View<'task, T, 2>, |rows| View::new(rows);
    Read<T: DeviceCopy, 3>, |self| self.0, Mode::Read => View<'task, T, 3>, |rows| View::new(rows);
}
accessors!(writers ReadWrite Pod, EachMut DeviceCopy);

// SAFETY: each element is declared and lent as an argument of its own.
unsafe impl<A: HostArg, const N: usize> HostArg for [A; N] {
    type InTask<'task> = [A::InTask<'task>; N];
    type Bound = Vec<A::Bound>;

    fn declare(&self, needs: &mut TaskNeeds) -> Result<Self::Bound> {
        self.iter().map(|argument| argument.declare(needs)).collect()
    }

    unsafe fn lend(&self, bound: Self::Bound) -> Self::InTask<'_> {
        let mut bound = bound.into_iter();
        // SAFETY: the caller's promise covers each element.
        array::from_fn(|at| unsafe { self[at].lend(bound.next().expect("each was declared")) })
    }
}

macro_rules! tuple_host_argument {
    ($($type:ident $field:tt),*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "the empty tuple")]
        // SAFETY: each field is declared and lent as an argument of its own.
        unsafe impl<$($type: HostArg),*> HostArg for ($($type,)*) {
            type InTask<'task> = ($($type::InTask<'task>,)*);
            type Bound = ($($type::Bound,)*);

            fn declare(&self, needs: &mut TaskNeeds) -> Result<Self::Bound> {
                Ok(($(self.$field.declare(needs)?,)*))
            }

            unsafe fn lend(&self, bound: Self::Bound) -> Self::InTask<'_> {
                // SAFETY: the caller's promise covers each field.
                unsafe { ($(self.$field.lend(bound.$field),)*) }
            }
        }
    };
}
for_each_tuple!(tuple_host_argument);
