//! Transfers, fills and copies, which need no image.

use sycl::prelude::*;

use crate::harness::on_each;

#[test]
fn windows_are_filled_and_copied_on_the_device() {
    on_each(|queue| {
        let from = Buffer::from_vec(Vec::from_iter(0..12u16), [3, 4])?;
        let to = Buffer::<u16, 2>::zeroed([3, 4])?;
        queue.copy(&from, &to)?;
        queue.fill(&to.slice([1..3, 1..3])?, 99)?;
        assert_eq!(to.to_vec()?, [0, 1, 2, 3, 4, 99, 99, 7, 8, 99, 99, 11]);

        let odd = Buffer::<[u8; 3]>::zeroed(1000)?;
        queue.fill(&odd, [1, 2, 3])?;
        assert_eq!(odd.to_vec()?, [[1, 2, 3]; 1000]);
        Ok(())
    });
}

#[test]
fn a_large_buffer_goes_there_and_back() {
    on_each(|queue| {
        let data = Vec::from_iter(0..3_000_001u64);
        let (from, to) = (Buffer::from(data.clone()), Buffer::<u64>::zeroed(data.len())?);
        queue.copy(&from, &to)?;
        assert!(*to.host_read()? == data[..]);
        Ok(())
    });
}

#[test]
fn a_queue_follows_another_and_polling_sees_the_end() {
    on_each(|first| {
        let second = Queue::with_device(first.device())?;
        let (from, to) = (Buffer::<u32>::zeroed(1 << 20)?, Buffer::<u32>::zeroed(1 << 20)?);
        for round in 1..=50 {
            first.fill(&from, round)?;
            let copy = second.copy(&from, &to)?;
            while round % 10 == 0 && !copy.is_complete() {
                std::thread::yield_now();
            }
        }
        assert!(to.host_read()?.iter().all(|&value| value == 50));
        Ok(())
    });
}

#[test]
fn times_come_from_the_drivers_events() {
    use info::event_profiling::{CommandEnd, CommandStart, CommandSubmit};
    on_each(|queue| {
        let queue =
            Queue::builder().device(queue.device()).in_order().enable_profiling().build()?;
        let data = Buffer::<u32>::zeroed(1 << 22)?;
        let mut latest = 0;
        for fill in [queue.fill(&data, 1)?, queue.fill(&data, 2)?] {
            let submitted = fill.get_profiling_info::<CommandSubmit>()?;
            let (start, end) = (
                fill.get_profiling_info::<CommandStart>()?,
                fill.get_profiling_info::<CommandEnd>()?,
            );
            assert!(
                submitted.max(latest) <= start && start < end,
                "{submitted} {latest} {start} {end}"
            );
            latest = end;
        }
        Ok(())
    });
}

#[test]
fn each_kind_of_allocation_works_or_lacks_its_aspect() {
    on_each(|queue| {
        for (kind, aspect) in [
            (UsmKind::Device, Aspect::UsmDeviceAllocations),
            (UsmKind::Host, Aspect::UsmHostAllocations),
            (UsmKind::Shared, Aspect::UsmSharedAllocations),
        ] {
            let usm = Usm::<u32>::aligned(kind, 4096, 100, queue);
            if !queue.device().has(aspect) {
                assert_eq!(usm.unwrap_err().code(), Errc::FeatureNotSupported);
                continue;
            }
            let usm = usm?;
            assert_eq!(usm.address().as_ptr().addr() % 4096, 0);
            queue.fill(&usm, 7)?;
            assert_eq!(usm.to_vec()?, [7; 100]);
        }
        Ok(())
    });
}
