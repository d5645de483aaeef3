//! What the jobs share: the stopwatch, and the reply to the benchmarks' `peers/library.rs`.

use std::convert::Infallible;
use std::sync::Mutex;

use crate::batches::median_of_batches;

/// How much work to time.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Request {
    /// Only a GPU's peer has a choice of devices.
    pub device: u32,
    /// The job's own measure of its problem.
    pub size: u32,
    /// The launches in a batch.
    pub launches: u32,
    /// With none, the job launches just once.
    pub batches: u32,
}

/// What a job reports.
#[derive(Debug)]
pub struct Outcome {
    /// For one launch.
    pub microseconds: f64,
    /// The output's bits.
    pub words: Vec<u32>,
}

/// Makes the inputs, and times the work.
pub type Job = fn(Request) -> Outcome;

impl Request {
    pub(crate) fn size(self) -> usize {
        self.size as usize
    }

    /// Times `launch`, which writes an output of `length` elements that starts as zeros.
    pub(crate) fn time<T: bytemuck::Pod>(
        self,
        length: usize,
        mut launch: impl FnMut(&mut [T]),
    ) -> Outcome {
        let mut words = vec![0; length * size_of::<T>() / size_of::<u32>()];
        let output = bytemuck::cast_slice_mut(&mut words);
        let Ok(microseconds) =
            median_of_batches(self.batches as usize, self.launches as usize, |launches| {
                // Otherwise all launches but the last could be optimised away.
                (0..launches).for_each(|_| launch(std::hint::black_box(&mut *output)));
                Ok::<_, Infallible>(())
            });
        Outcome { microseconds, words }
    }
}

#[repr(C)]
pub(crate) struct Reply {
    microseconds: f64,
    output: *mut u8,
    bytes: usize,
}

/// What the last reply points to.
static OUTPUT: Mutex<Vec<u32>> = Mutex::new(Vec::new());

impl From<Outcome> for Reply {
    fn from(Outcome { microseconds, words }: Outcome) -> Self {
        let mut output = OUTPUT.lock().unwrap();
        *output = words;
        Self { microseconds, output: output.as_mut_ptr().cast(), bytes: size_of_val(&output[..]) }
    }
}

// SAFETY: nothing else in this library, or in a program that links it, has this name.
#[unsafe(no_mangle)]
extern "C" fn free_output(_: *mut u8) {
    *OUTPUT.lock().unwrap() = Vec::new();
}
