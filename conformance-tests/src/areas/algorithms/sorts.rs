//! Sorting.

use super::*;

/// The keys repeat, and some are the greatest, as a GPU's padding is.
#[apply(case)]
fn pairs_with_equal_keys_keep_their_order(queue: &Queue) -> Outcome {
    let edges = by_device(queue, &[32_768][..], &[32, 768, 6144, 2 * 6144]);
    for length in lengths_around(edges).chain([by_device(queue, 300, 3_000_001)]) {
        let key = |x: u32| if x.is_multiple_of(9) { i32::MAX } else { (x & 0x8103_0181) as i32 };
        let keys = Vec::from_iter(random(length).into_iter().map(key));
        let mut order = Vec::from_iter(0..length as u32);
        let (sorted, values) = (Fenced::new(&keys, 5)?, Fenced::new(&order, 6)?);
        sort_by_key(queue, &sorted.window, &values.window)?;
        order.sort_by_key(|&at| keys[at as usize]);
        values.expect(&order)?;
        sorted.expect(&Vec::from_iter(order.iter().map(|&at| keys[at as usize])))?;
    }
    Ok(())
}

/// Any bits, and the special values, with both signs.
#[apply(case)]
fn floats_go_by_total_cmp(queue: &Queue) -> Outcome {
    let special = [0.0, 1e-45, f32::MAX, f32::INFINITY, f32::NAN, f32::from_bits(u32::MAX)];
    for length in by_device(queue, &[3000][..], &[8191, 8192, 8193, 2_000_000]) {
        let mut bits = random(*length);
        bits.splice(..12, special.into_iter().flat_map(|x| [x.to_bits(), (-x).to_bits()]));
        let keys = Buffer::from(&bits[..]);
        sort(queue, &*keys.reinterpret::<f32, 1>(*length)?)?;
        bits.sort_by(|&a, &b| f32::from_bits(a).total_cmp(&f32::from_bits(b)));
        expect(&keys, bits)?;
    }
    Ok(())
}

/// One pass leaves the keys in the second copy, and sixteen use every mark.
#[apply(case)]
fn the_narrowest_and_the_widest_keys(queue: &Queue) -> Outcome {
    let words = random(by_device(queue, 2000, 100_000));
    let mut narrow = Vec::from_iter(words.iter().map(|&x| x as u8));
    let keys = Fenced::new(&narrow, 9)?;
    sort(queue, &keys.window)?.wait()?;
    narrow.sort_unstable();
    keys.expect(&narrow)?;

    let mut wide = Vec::from_iter(words.iter().map(|&x| i128::from(x as i32) << (x % 97)));
    let keys = Fenced::new(&wide, 9)?;
    sort(queue, &keys.window)?;
    wide.sort_unstable();
    keys.expect(&wide)
}
