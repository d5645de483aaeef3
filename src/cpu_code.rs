//! The query for whether the CPU vectorises a kernel.

use crate::backend::Format;
use crate::device::Device;
use crate::launchable::Kernel;
use crate::runtime::images;

/// How the CPU device runs a kernel: the answer of [`Device::cpu_code`].
///
/// Each `reason` reads after "because". The wording may change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CpuCode {
    /// Work-items run as the lanes of vectors.
    #[non_exhaustive]
    Vectorized {
        /// As in `SYCL_TARGETS`.
        instruction_set: &'static str,
        /// The most work-items that run at once.
        lanes: usize,
    },
    /// Work-items run one after another, in an optimised image.
    #[non_exhaustive]
    Scalar {
        /// Why they are not vectorised.
        reason: String,
    },
    /// The Rust function itself runs, optimised as the rest of the program is.
    #[non_exhaustive]
    PlainRust {
        /// Why no image does.
        reason: String,
    },
}

impl Device {
    /// Whether the CPU vectorises `kernel`, and why not. It is `None` for any other device.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// let squares = Buffer::from([0usize; 100]);
    /// let kernel = kernel!([square = squares.each_mut()] |i: Item| *square = i.id()[0].pow(2));
    /// let code = Device::select(cpu_selector)?.cpu_code(&kernel);
    /// println!("{code:?}");
    /// # assert!(code.is_some());
    /// # sycl::Result::Ok(())
    /// ```
    pub fn cpu_code(&self, kernel: &impl Kernel) -> Option<CpuCode> {
        let Format::Host(sets) = self.0.driver.format() else { return None };
        if self.0.driver.check_seed().is_some() {
            return Some(CpuCode::PlainRust { reason: "SYCL_CHECK is on".into() });
        }
        Some(match images::find_on_host(&kernel.__descriptor(), sets) {
            Ok((instruction_set, code)) => match code.most_lanes() {
                1 => CpuCode::Scalar { reason: code.why_scalar.into() },
                lanes => CpuCode::Vectorized { instruction_set, lanes },
            },
            Err(reason) => CpuCode::PlainRust { reason },
        })
    }
}
