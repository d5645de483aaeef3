//! Command groups (SYCL 2020, 4.9.3 and 4.9.4).

use std::fmt;

use crate::backend::{ArgumentBlock, Hint, Pattern};
use crate::data::{DeviceCopy, Pod};
use crate::device::Device;
use crate::event::Event;
use crate::host_task::HostArg;
use crate::kernel::entry::Descriptor;
use crate::kernel_bundle::KernelBundle;
use crate::kernel_id::KernelId;
use crate::launchable::{Kernel, SingleTask, Space};
use crate::recording::Recording;
use crate::runtime::action::{Action, TaskNeeds};
use crate::runtime::binder::Binder;
use crate::runtime::command::Commands;
use crate::runtime::discovery::DeviceRecord;
use crate::runtime::shape::Shape;
use crate::runtime::specializations::Specializations;
use crate::specialization::SpecializationId;
use crate::value::closed::Closed;
use crate::value::error::{Result, error};
use crate::value::properties::Advice;
use crate::window::Window;

/// Collects one command inside [`Queue::submit`](crate::Queue::submit): at most one action, and the
/// events that it waits for. An action's errors are returned by `submit`.
///
/// [`Queue::submit`](crate::Queue::submit) has an example.
pub struct Handler {
    pub(crate) device: &'static DeviceRecord,
    pub(crate) after: Commands,
    pub(crate) action: Action,
    /// Whether `action` is valid, once one has been asked for.
    pub(crate) outcome: Option<Result<()>>,
    pub(crate) bundle: Option<KernelBundle>,
    specializations: Specializations,
}

impl Handler {
    #[inline]
    pub(crate) fn new(device: &'static DeviceRecord) -> Self {
        let (after, specializations) = Default::default();
        Self {
            device,
            after,
            action: Action::nothing(),
            outcome: None,
            bundle: None,
            specializations,
        }
    }

    /// Makes the command wait for `event`, from any queue. It runs even if that command fails.
    pub fn depends_on(&mut self, event: &Event) {
        self.after.push(event.0.clone());
    }

    /// As [`Queue::parallel_for`](crate::Queue::parallel_for).
    pub fn parallel_for<K: Kernel>(&mut self, range: impl Into<K::Space>, kernel: K) {
        let (shape, descriptor) = (range.into().shape(), kernel.__descriptor());
        self.launch(&descriptor, &shape, &|binder, block| kernel.__pack(binder, block));
    }

    /// As [`Queue::single_task`](crate::Queue::single_task).
    pub fn single_task(&mut self, kernel: impl Kernel<Space = SingleTask>) {
        self.parallel_for(SingleTask, kernel);
    }

    /// As [`Queue::host_task`](crate::Queue::host_task).
    pub fn host_task<A: HostArg, R: IntoResult>(
        &mut self,
        arguments: A,
        task: impl for<'task> FnOnce(A::InTask<'task>) -> R + Send + 'static,
    ) {
        let mut needs = TaskNeeds::new(self.device);
        let action = arguments.declare(&mut needs).map(|bound| {
            // SAFETY: the runtime calls this once, as the task that has these needs.
            let body = move || task(unsafe { arguments.lend(bound) }).into_result();
            Action::host_task(needs, Box::new(body))
        });
        self.set(action);
    }

    /// As [`Queue::fill`](crate::Queue::fill).
    pub fn fill<T: DeviceCopy, const D: usize>(&mut self, to: &Window<T, D>, value: T) {
        self.set(Action::fill(self.device, &to.area, Pattern::new(value)));
    }

    /// As [`Queue::memset`](crate::Queue::memset).
    pub fn memset<T: Pod, const D: usize>(&mut self, to: &Window<T, D>, byte: u8) {
        self.set(Action::fill(self.device, &to.area, Pattern::repeating(byte, size_of::<T>())));
    }

    /// As [`Queue::copy`](crate::Queue::copy).
    pub fn copy<T: DeviceCopy, const D: usize, const E: usize>(
        &mut self,
        from: &Window<T, D>,
        to: &Window<T, E>,
    ) {
        self.set(Action::copy(self.device, &from.area, &to.area));
    }

    /// As [`Queue::replay`](crate::Queue::replay).
    pub fn replay(&mut self, recording: &Recording) {
        if self.outcome.is_some() {
            return self.refuse_second_action();
        }
        self.outcome = Some(self.action.replay(self.device, &recording.0));
    }

    /// As [`Queue::update_host`](crate::Queue::update_host).
    pub fn update_host<T: DeviceCopy, const D: usize>(&mut self, window: &Window<T, D>) {
        self.set(Ok(Action::update_host(&window.area)));
    }

    /// As [`Queue::prefetch`](crate::Queue::prefetch).
    pub fn prefetch<T: DeviceCopy, const D: usize>(&mut self, window: &Window<T, D>) {
        self.set(Action::hint(self.device, &window.area, Hint::Prefetch));
    }

    /// As [`Queue::mem_advise`](crate::Queue::mem_advise).
    pub fn mem_advise<T: DeviceCopy, const D: usize>(
        &mut self,
        window: &Window<T, D>,
        advice: Advice,
    ) {
        self.set(Action::hint(self.device, &window.area, Hint::Advice(advice)));
    }

    /// Gives a constant its value for this command's launch.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if the group uses a bundle, or has its action already.
    pub fn set_specialization_constant<T: DeviceCopy>(
        &mut self,
        id: &'static SpecializationId<T>,
        value: T,
    ) -> Result<()> {
        self.check_has_no_bundle()?;
        self.check_has_no_action("set_specialization_constant")?;
        self.specializations.set(id.key(), value);
        Ok(())
    }

    /// The value that this group has given a constant, or else its default.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if the group uses a bundle.
    pub fn specialization_constant<T: DeviceCopy>(
        &self,
        id: &'static SpecializationId<T>,
    ) -> Result<T> {
        self.check_has_no_bundle().map(|()| id.value_in(&self.specializations))
    }

    /// Takes the launch's kernel and its specialization constants from `bundle`.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if the group has set a constant, or has its action
    /// already. `submit` returns that too if the bundle is of another context than the queue, and
    /// [`Errc::KernelNotSupported`](crate::Errc::KernelNotSupported) if it lacks the kernel.
    pub fn use_kernel_bundle(&mut self, bundle: &KernelBundle) -> Result<()> {
        self.check_has_no_action("use_kernel_bundle")?;
        if !self.specializations.is_empty() {
            return Err(error!(
                Invalid,
                "a command group that sets a specialization constant cannot use a kernel bundle; set \
                 the constant in the input bundle"
            ));
        }
        self.bundle = Some(bundle.clone());
        Ok(())
    }

    fn check_has_no_bundle(&self) -> Result<()> {
        self.bundle.as_ref().map_or(Ok(()), |_| {
            Err(error!(
                Invalid,
                "this command group uses a kernel bundle, which holds its specialization constants; \
                 use the bundle's methods"
            ))
        })
    }

    fn check_has_no_action(&self, method: &str) -> Result<()> {
        self.outcome.as_ref().map_or(Ok(()), |_| {
            Err(error!(Invalid, "`{method}` came after the command group's action; call it first"))
        })
    }

    fn launch(
        &mut self,
        kernel: &Descriptor,
        shape: &Shape,
        pack: &dyn Fn(&mut Binder<'_>, &mut ArgumentBlock),
    ) {
        if self.outcome.is_some() {
            return self.refuse_second_action();
        }
        let values = match &self.bundle {
            Some(bundle) => specializations_in(bundle, kernel, self.device),
            None => Ok(&self.specializations),
        };
        /// A group could catch a panic, such as a `tracing` subscriber's, and submit half a launch.
        struct Unfinished<'a>(&'a mut Action);
        impl Drop for Unfinished<'_> {
            fn drop(&mut self) {
                *self.0 = Action::nothing();
            }
        }
        let action = Unfinished(&mut self.action);
        let launch = |values| action.0.launch(self.device, kernel, shape, values, pack);
        self.outcome = Some(values.and_then(launch));
        std::mem::forget(action);
    }

    fn set(&mut self, action: Result<Action>) {
        if self.outcome.is_some() {
            return self.refuse_second_action();
        }
        self.outcome = Some(action.map(|action| self.action = action));
    }

    fn refuse_second_action(&mut self) {
        if let Some(outcome @ Ok(())) = &mut self.outcome {
            *outcome = Err(error!(
                Invalid,
                "a command group has at most one action, and this has two; submit each on its own"
            ));
        }
    }
}

fn specializations_in<'a>(
    bundle: &'a KernelBundle,
    kernel: &Descriptor,
    device: &'static DeviceRecord,
) -> Result<&'a Specializations> {
    let id = KernelId(*kernel);
    if bundle.has_kernel(id) && bundle.devices().iter().any(|own| Device(device).is_part_of(own)) {
        return Ok(&bundle.0.values);
    }
    Err(error!(
        KernelNotSupported,
        "the command group's bundle lacks kernel `{}` for {device}; list both when you make it",
        id.name()
    ))
}

impl fmt::Debug for Handler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handler").finish_non_exhaustive()
    }
}

/// What the closure of a command group or a host task may return: `()` or `Result<()>`.
pub trait IntoResult: Closed {
    #[doc(hidden)]
    fn into_result(self) -> Result<()>;
}

impl Closed for () {}

impl IntoResult for () {
    fn into_result(self) -> Result<()> {
        Ok(())
    }
}

impl Closed for Result<()> {}

impl IntoResult for Result<()> {
    fn into_result(self) -> Result<()> {
        self
    }
}
