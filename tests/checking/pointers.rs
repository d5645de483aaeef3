//! A `DevicePtr` that leads astray. The checker stops each access before it is made.

use crate::harness::*;

#[test]
fn one_element_past_the_end() {
    let phrases = ["outside its allocation: to 4 bytes at offset 400, of 400", "work-item [99]"];
    planted(&phrases, |queue, is_mended| {
        let data = Usm::<u32>::device(100, queue)?;
        let kernel = kernel!([is_mended, data = data.ptr()] |i: Item| {
            // SAFETY: the element is in the allocation, or else is never reached.
            unsafe { data.write(i.id()[0] + usize::from(!is_mended), 1) }; // here
        });
        queue.parallel_for(100, kernel)
    });
}

#[test]
fn one_element_before_the_start() {
    planted(&["at offset -8, of 80"], |queue, is_mended| {
        let data = Usm::<u64>::shared(10, queue)?;
        let kernel = kernel!(
            [is_mended, data = data.ptr()] || {
                // SAFETY: as above.
                unsafe { data.offset(if is_mended { 9 } else { -1 }).atomic(0) }.load(Relaxed); // here
            }
        );
        queue.single_task(kernel)
    });
}

#[test]
fn an_index_that_lands_in_another_allocation() {
    planted(&["outside its allocation"], |queue, is_mended| {
        let mut both = [Usm::<u8>::device(10, queue)?, Usm::device(10, queue)?];
        both.sort_by_key(|it| it.address().as_ptr());
        let kernel = kernel!(
            [is_mended, first = both[0].ptr(), second = both[1].ptr()] || {
                let distance = second.as_ptr().addr() - first.as_ptr().addr();
                // SAFETY: as above.
                unsafe { first.read(if is_mended { 0 } else { distance }) }; // here
            }
        );
        queue.single_task(kernel)
    });
}

#[test]
fn an_allocation_that_the_launch_was_not_given() {
    planted(
        &["none of the launch's allocations", "work-item [41]", "`ptr()`"],
        |queue, is_mended| {
            let data = Usm::<u32>::device(1, queue)?;
            let kernel = kernel!([address = data.address(), given = is_mended.then(|| data.ptr())] |i: Item| {
                if i.id()[0] == 41 {
                    // SAFETY: as above.
                    unsafe { given.unwrap_or(address).read(0) }; // here
                }
            });
            queue.parallel_for(100, kernel)
        },
    );
}

#[test]
fn a_word_at_an_odd_address() {
    planted(&["not aligned to 4 bytes"], |queue, is_mended| {
        let bytes = Usm::<u8>::device(16, queue)?;
        let kernel = kernel!(
            [is_mended, bytes = bytes.ptr()] || {
                let word = DevicePtr::<u32>::new(
                    bytes.offset(if is_mended { 4 } else { 3 }).as_ptr().cast(),
                );
                // SAFETY: as above.
                unsafe { word.read(0) }; // here
            }
        );
        queue.single_task(kernel)
    });
}

#[test]
fn a_byte_of_a_word_that_another_work_item_writes() {
    planted(&["data race"], |queue, is_mended| {
        let words = Usm::<u32>::device(2, queue)?;
        let kernel = kernel!([is_mended, words = words.ptr()] |i: Item| {
            let (me, bytes) = (i.id()[0], DevicePtr::<u8>::new(words.as_ptr().cast()));
            // SAFETY: both are in the allocation, and the second of two that race is never reached.
            unsafe {
                if me == 4 {
                    words.write(usize::from(is_mended), 1); // here
                } else {
                    bytes.write(me, 1); // here
                }
            }
        });
        queue.parallel_for(5, kernel)
    });
}
