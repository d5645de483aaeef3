//! `dyn` and function pointers, whose target depends on the input.

use std::any::Any;
use std::cell::Cell;
use std::mem::ManuallyDrop;

use super::*;

trait Named {
    fn name(&self) -> &'static str;
}

trait Weighed {
    fn weight(&self) -> f32;
}

/// Three methods have one signature, so only their place in the table tells them apart.
trait Shape: Named + Weighed + Any {
    fn area(&self) -> u64;
    fn perimeter(&self) -> u64;

    fn corners(&self) -> u64 {
        0
    }

    fn grow(&mut self, by: u64);
}

struct Point;
struct Square(u8);
#[repr(align(32))]
struct Polygon([u64; 5]);

impl Shape for Point {
    fn area(&self) -> u64 {
        0
    }

    fn perimeter(&self) -> u64 {
        1
    }

    fn grow(&mut self, _: u64) {}
}

impl Shape for Square {
    fn area(&self) -> u64 {
        u64::from(self.0).pow(2)
    }

    fn perimeter(&self) -> u64 {
        4 * u64::from(self.0)
    }

    fn corners(&self) -> u64 {
        4
    }

    fn grow(&mut self, by: u64) {
        self.0 = self.0.wrapping_add(by as u8);
    }
}

impl Shape for Polygon {
    fn area(&self) -> u64 {
        digest(self.0)
    }

    fn perimeter(&self) -> u64 {
        self.0.iter().sum()
    }

    fn corners(&self) -> u64 {
        self.0.iter().filter(|&&side| side > 20).count() as u64
    }

    fn grow(&mut self, by: u64) {
        self.0[by as usize % 5] += by;
    }
}

macro_rules! supertraits {
    ($($shape:ident: $density:literal),*) => {$(
        impl Named for $shape {
            fn name(&self) -> &'static str {
                stringify!($shape)
            }
        }

        impl Weighed for $shape {
            fn weight(&self) -> f32 {
                self.perimeter() as f32 * $density
            }
        }
    )*};
}
supertraits!(Point: 0.1, Square: 0.3, Polygon: 0.7);

/// The objects are in a static and on the stack, and the table also holds their size and alignment.
fn trait_objects(dice: &mut Dice) -> [u64; 7] {
    static FIXED: [&(dyn Shape + Sync); 3] = [&Square(9), &Polygon([1, 2, 30, 4, 50]), &Point];

    /// Where its last field lies depends on that field's alignment.
    struct Tagged<T: ?Sized>(u8, T);

    let (mut square, mut polygon) = (Square(dice.roll() as u8), Polygon(dice.array(50)));
    let mutable: [&mut dyn Shape; 3] = [&mut Point, &mut square, &mut polygon];
    for _ in 0..dice.below(4) {
        mutable[dice.index(3)].grow(dice.below(50));
    }
    let shapes: [&dyn Shape; 4] = [&Point, &square, &polygon, FIXED[dice.index(3)]];
    let shape = dice.pick(&shapes);

    let (small, large) = (Tagged(1, Square(square.0 / 2)), Tagged(2, Polygon(dice.array(9))));
    let tagged = dice.pick::<&Tagged<dyn Shape>>(&[&small, &large]);
    [
        shape.area(),
        shape.perimeter(),
        shape.corners(),
        digest(shapes[dice.index(4)..].iter().map(|shape| shape.area())),
        size_of_val(shape) as u64,
        align_of_val(shape) as u64,
        digest([tagged.0.into(), tagged.1.area(), size_of_val(tagged) as u64]),
    ]
}

/// The first supertrait shares the object's table, and the others are reached through it.
fn upcasts_and_downcasts(dice: &mut Dice) -> [u64; 7] {
    let (square, polygon) = (Square(dice.roll() as u8), Polygon(dice.array(50)));
    let shape = dice.pick::<&dyn Shape>(&[&Point, &square, &polygon]);
    let (named, weighed, any): (&dyn Named, &dyn Weighed, &dyn Any) = (shape, shape, shape);

    let (mut unsigned, mut signed, mut pair) = (dice.roll() as u32, -7i32, (1u8, 2u16));
    let values: [&mut dyn Any; 3] = [&mut unsigned, &mut signed, &mut pair];
    let value = &mut *values[dice.index(3)];
    if let Some(n) = value.downcast_mut::<i32>() {
        *n *= dice.below(9) as i32;
    } else if let Some((_, n)) = value.downcast_mut::<(u8, u16)>() {
        *n += 5;
    }
    [
        mix(digest(shape.name().bytes()), shape.weight().to_bits().into()),
        digest(named.name().bytes()),
        weighed.weight().to_bits().into(),
        any.is::<Point>().into(),
        any.downcast_ref::<Polygon>().map_or(99, |polygon| polygon.0[3]),
        value.downcast_ref::<u32>().map_or(0, |&n| n.into()),
        mix(signed as u64, pair.1.into()),
    ]
}

#[apply(case)]
fn trait_objects_and_casts(queue: &Queue) -> Outcome {
    agree(queue, |dice| join::<14>(&[&trait_objects(dice), &upcasts_and_downcasts(dice)]))
}

/// A wrapper's method may call itself, as far as its type says, and so may its destructor.
#[apply(case)]
fn objects_that_wrap_objects(queue: &Queue) -> Outcome {
    trait Filter {
        fn filter(&self, x: u64) -> u64;
    }

    struct Add(u64);
    struct Salted<'a>(&'a dyn Filter, u64);
    struct Both<'a>(&'a dyn Filter, &'a dyn Filter);
    struct Logged<'a>(&'a dyn Filter, &'a Cell<u64>);

    impl Filter for Add {
        fn filter(&self, x: u64) -> u64 {
            x.wrapping_add(self.0)
        }
    }

    impl Filter for Salted<'_> {
        fn filter(&self, x: u64) -> u64 {
            mix(self.0.filter(x), self.1)
        }
    }

    impl Filter for Both<'_> {
        fn filter(&self, x: u64) -> u64 {
            mix(self.0.filter(x), self.1.filter(!x))
        }
    }

    impl Filter for Logged<'_> {
        fn filter(&self, x: u64) -> u64 {
            self.0.filter(self.1.replace(x))
        }
    }

    impl Drop for Logged<'_> {
        fn drop(&mut self) {
            self.1.set(self.0.filter(self.1.get()));
        }
    }

    agree(queue, |dice| {
        let (add, log) = (Add(dice.roll()), Cell::new(0));
        let inner = Salted(&add, dice.roll());
        let outer = Salted(dice.pick::<&dyn Filter>(&[&add, &inner]), dice.roll());
        let logged = Logged(dice.pick::<&dyn Filter>(&[&inner, &outer]), &log);
        let layers: [&dyn Filter; 4] = [&add, &inner, &outer, &logged];
        let both = Both(dice.pick(&layers), dice.pick(&layers));
        let filtered = dice.pick::<&dyn Filter>(&[&both, &outer]).filter(dice.roll());

        // One table has a destructor, and the other has none.
        let (mut loud, mut quiet) =
            (ManuallyDrop::new(Logged(&both, &log)), ManuallyDrop::new(Add(1)));
        let doomed: [&mut ManuallyDrop<dyn Filter>; 2] = [&mut loud, &mut quiet];
        // SAFETY: neither value has been dropped, and neither is used again.
        unsafe { ManuallyDrop::drop(doomed[dice.index(2)]) };
        [filtered, log.get()]
    })
}

#[apply(case)]
fn dyn_closures_and_iterators(queue: &Queue) -> Outcome {
    agree(queue, |dice| {
        let (mut sum, mut last, words) = (0, [0; 3], dice.array::<8>(100));
        let mut add = |x: u64| {
            sum += x;
            sum
        };
        let mut delay = |x: u64| std::mem::replace(&mut last[x as usize % 3], x);
        let sinks: [&mut dyn FnMut(u64) -> u64; 3] = [&mut add, &mut delay, &mut |x| x / 2];
        let echoes = digest(words.map(|word| sinks[dice.index(3)](word)));

        let mut range = words[0]..words[0] + dice.below(9);
        let mut odd = words.iter().copied().filter(|word| word % 2 == 1);
        let mut mapped = words.into_iter().rev().map(&mut *sinks[dice.index(3)]);
        let sources: [&mut dyn Iterator<Item = u64>; 3] = [&mut range, &mut odd, &mut mapped];
        let skipped = sources[dice.index(3)].nth(dice.index(3)).unwrap_or(999);
        let source = &mut *sources[dice.index(3)];
        let (least, most) = source.size_hint();
        let rest = digest(source);
        [echoes, skipped, mix(least as u64, most.unwrap_or(99) as u64), rest, sum, digest(last)]
    })
}

type Operator = fn(u64, u64) -> u64;

#[apply(case)]
fn function_pointers(queue: &Queue) -> Outcome {
    fn shift<const BY: u32>(a: u64, b: u64) -> u64 {
        a << BY ^ b
    }

    static OPERATORS: [(u8, Option<Operator>); 5] = [
        (1, Some(mix)),
        (2, Some(u64::wrapping_sub)),
        (3, None),
        (4, Some(shift::<3>)),
        (5, Some(|a, b| a / (b >> 40 | 1))),
    ];

    #[inline(never)]
    fn choose(n: u64) -> Operator {
        match n % 3 {
            0 => shift::<9>,
            1 => u64::min,
            _ => |a, b| a & !b,
        }
    }

    #[inline(never)]
    fn look_up(n: u64) -> Operator {
        OPERATORS[n as usize % 5].1.unwrap_or(u64::max)
    }

    agree(queue, |dice| {
        let [a, b] = dice.array(u64::MAX);
        let (tag, operator) = dice.pick(&OPERATORS);
        let mut local: [Operator; 3] = [u64::wrapping_mul, shift::<5>, |a, b| a | b];
        local[dice.index(3)] = choose(a);
        let chooser = dice.pick::<fn(u64) -> Operator>(&[choose, look_up]);
        // Other signatures: floats, results that go through memory, and a constructor.
        let round = dice.pick::<fn(f64) -> f64>(&[f64::floor, f64::sqrt, |x| x / 3.0]);
        let wide = dice.pick::<fn(u128, u8) -> [u128; 2]>(&[
            |n, by| [n.wrapping_mul(n), n << (by % 128)],
            |n, by| [n / (u128::from(by) + 1), n >> (by % 128)],
        ]);
        let wrap = dice.pick::<fn(u64) -> Option<u64>>(&[Some, |n| n.checked_mul(2)]);
        let wide = wide(u128::from(a) << 64 | u128::from(b), b as u8);
        [
            operator.map_or(tag.into(), |operator| operator(a, b)),
            local.iter().skip(dice.index(3)).fold(a, |a, operator| operator(a, b)),
            choose(b)(a, b),
            chooser(b)(a, b),
            round(a as f64 / 1e15).to_bits(),
            digest(wide.into_iter().flat_map(|n| [n as u64, (n >> 64) as u64])),
            wrap(a).unwrap_or(0),
        ]
    })
}

/// Only the object that the input selects panics.
#[apply(case)]
fn a_panic_behind_dyn(queue: &Queue) -> Outcome {
    trait Account {
        fn withdraw(&self, amount: u64) -> u64;
    }

    struct Credit(u64);
    struct Debit(u64);

    impl Account for Credit {
        fn withdraw(&self, amount: u64) -> u64 {
            self.0.wrapping_sub(amount)
        }
    }

    let line = line!() + 3;
    impl Account for Debit {
        fn withdraw(&self, amount: u64) -> u64 {
            assert!(amount <= self.0, "{amount} is more than {}", self.0);
            self.0 - amount
        }
    }

    let withdraw = |(kind, balance, amount): (usize, u64, u64)| {
        let accounts: [&dyn Account; 2] = [&Credit(balance), &Debit(balance)];
        [accounts[kind].withdraw(amount)]
    };
    let harmless = inputs(|dice| {
        let kind = dice.index(2);
        (kind, 50 + dice.below(50), dice.below([500, 50][kind]))
    });
    assert_panics(queue, (&harmless, (1, 70, 71)), withdraw, ("71 is more than 70", line))?;
    agree_on(queue, &harmless, withdraw)
}
