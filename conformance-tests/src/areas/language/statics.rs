//! Constants and immutable statics, and the pointers inside them.

use super::*;

fn constant_tables(dice: &mut Dice) -> [u64; 6] {
    const CRC: [u32; 256] = {
        let (mut table, mut step) = ([0; 256], 0);
        while step < 256 * 8 {
            let bits = if step % 8 == 0 { step as u32 / 8 } else { table[step / 8] };
            table[step / 8] = (bits >> 1) ^ (0xedb8_8320 * (bits & 1));
            step += 1;
        }
        table
    };
    const PADDED: [(u8, f64, Option<i16>); 3] =
        [(1, -0.0, None), (2, 1e-310, Some(-2)), (255, 0.1, Some(0))];
    const RAGGED: &[&[u16]] = &[&[], &[1], &[2, 3, 65535], &[5, 8]];
    static NAMES: [&str; 5] = ["", "one", "twö", "with a \0 inside", "one more"];

    let crc = |crc: u32, byte: u8| CRC[usize::from(crc as u8 ^ byte)] ^ crc >> 8;
    let (small, float, option) = dice.pick(&PADDED);
    let name = dice.pick(&NAMES);
    // The optimiser makes tables of its own from these.
    let (word, weight) = match dice.below(6) {
        0 => ("zero", 17),
        1 => ("one", 4),
        2 => ("two", 99),
        3 => ("three", 23),
        4 => ("", 5),
        _ => ("many", 61),
    };
    [
        dice.roll().to_le_bytes().into_iter().fold(!0, crc).into(),
        digest([small.into(), float.to_bits(), option.map_or(7, |n| n as u64)]),
        digest(dice.pick(RAGGED).iter().copied()),
        digest(name.bytes()),
        mix(digest(word.bytes()), weight),
        NAMES.iter().position(|&name| name == word).map_or(9, |at| at as u64),
    ]
}

/// A pointer may lead into the middle of another static, and each static has one address.
fn statics_point_to_statics(dice: &mut Dice) -> [u64; 5] {
    struct Shelf {
        tag: u8,
        best: &'static u32,
        all: &'static [u32],
        below: Option<&'static Shelf>,
    }

    /// Its pointer is not aligned.
    #[repr(C, packed)]
    struct Packed(u8, &'static u32);

    static ODD: [u32; 4] = [1, 3, 5, 7];
    static EVEN: [u32; 3] = [2, 4, 6];
    static LOW: Shelf = Shelf { tag: 1, best: &ODD[2], all: &EVEN, below: None };
    static HIGH: Shelf =
        Shelf { tag: 2, best: &EVEN[1], all: ODD.split_at(1).1, below: Some(&LOW) };
    static SHELVES: [&Shelf; 3] = [&HIGH, &LOW, &HIGH];
    static PACKED: [Packed; 2] = [Packed(8, &ODD[3]), Packed(9, &EVEN[0])];

    let (shelf, packed) = (dice.pick(&SHELVES), &PACKED[dice.index(2)]);
    let chain = std::iter::successors(Some(shelf), |shelf| shelf.below);
    [
        (*shelf.best).into(),
        dice.pick(shelf.all).into(),
        digest(chain.map(|shelf| shelf.tag)),
        std::ptr::eq(shelf.best, &ODD[dice.index(4)]).into(),
        digest([packed.0.into(), *packed.1]),
    ]
}

#[apply(case)]
fn tables_and_pointers(queue: &Queue) -> Outcome {
    agree(queue, |dice| join::<11>(&[&constant_tables(dice), &statics_point_to_statics(dice)]))
}

/// The machine reads a number from its top bit down, and its state is the remainder by 3.
#[apply(case)]
fn statics_in_a_cycle(queue: &Queue) -> Outcome {
    struct State {
        remainder: u64,
        next: [&'static State; 2],
    }

    static ZERO: State = State { remainder: 0, next: [&ZERO, &ONE] };
    static ONE: State = State { remainder: 1, next: [&TWO, &ZERO] };
    static TWO: State = State { remainder: 2, next: [&ONE, &TWO] };
    /// The same machine, in one static that points into itself.
    static ALL: [State; 3] = [
        State { remainder: 0, next: [&ALL[0], &ALL[1]] },
        State { remainder: 1, next: [&ALL[2], &ALL[0]] },
        State { remainder: 2, next: [&ALL[1], &ALL[2]] },
    ];

    let numbers = inputs(|dice| dice.roll() >> dice.below(64));
    let found = results(queue, &numbers, |number: u64| {
        let bits = (0..64 - number.leading_zeros()).rev().map(|at| (number >> at & 1) as usize);
        let walk = |start: &'static State| bits.clone().fold(start, |state, bit| state.next[bit]);
        let end = walk(&ZERO);
        [end.remainder, walk(&ALL[0]).remainder, std::ptr::eq(end, &TWO).into()]
    })?;
    let expected = numbers.iter().map(|n| [n % 3, n % 3, (n % 3 == 2).into()]);
    assert_same(&found, &Vec::from_iter(expected), "");
    Ok(())
}
