//! Destructors and interior mutability.

use std::cell::{Cell, OnceCell, RefCell};

use super::*;

/// Appends its digit to a decimal number when it is dropped.
struct Noisy<'a>(&'a Cell<u64>, u64);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() * 10 + self.1);
    }
}

/// The orders are those of the Rust Reference, and drop flags depend on the input.
#[apply(case)]
fn drop_order(queue: &Queue) -> Outcome {
    fn locals(log: &Cell<u64>, choice: u64) {
        let (first, _second) = (Noisy(log, 1), Noisy(log, 2));
        let mut late;
        match choice {
            0 => return,
            1 => drop(first),
            2 => std::mem::forget(first),
            _ => {
                late = Noisy(log, 3);
                late = Noisy(log, late.1 + 1);
                _ = Noisy(log, late.1 + 1);
            }
        }
        let _last = Noisy(log, 7);
    }

    fn fields(log: &Cell<u64>, choice: u64) {
        let whole = (Noisy(log, 1), (choice > 1).then(|| Noisy(log, 2)), Noisy(log, 3));
        if choice % 2 == 1 {
            drop(whole.2);
        }
    }

    fn elements(log: &Cell<u64>, choice: u64) {
        for element in [1, 2, 3, 4].map(|digit| Noisy(log, digit)).into_iter().rev() {
            if element.1 == choice {
                break;
            }
        }
    }

    fn logged(scenario: impl Fn(&Cell<u64>, u64), choice: u64) -> u64 {
        let log = Cell::new(0);
        scenario(&log, choice);
        log.get()
    }

    let choices = inputs(|dice| dice.below(4));
    let found = results(queue, &choices, |choice| {
        [logged(locals, choice), logged(fields, choice), logged(elements, choice)]
    })?;
    let orders = [[21, 13, 4321], [172, 31, 4321], [72, 123, 4321], [357421, 312, 4312]];
    assert_same(&found, &Vec::from_iter(choices.iter().map(|&at| orders[at as usize])), "");
    Ok(())
}

/// Shared references may alias, and a `RefCell` counts its borrows.
#[apply(case)]
fn cells(queue: &Queue) -> Outcome {
    #[inline(never)]
    fn add_twice(to: &Cell<u64>, from: &Cell<u64>) {
        to.set(to.get() + from.get());
        to.set(to.get() + from.get());
    }

    agree(queue, |dice| {
        let mut words = dice.array::<3>(100);
        let cells = Cell::from_mut(&mut words[..]).as_slice_of_cells();
        add_twice(&cells[dice.index(3)], &cells[dice.index(3)]);
        cells[dice.index(3)].swap(&cells[dice.index(3)]);

        let rows = [0; 3].map(|_| RefCell::new(dice.array::<2>(100)));
        let reader = rows[dice.index(3)].borrow();
        let mut writer = rows[dice.index(3)].try_borrow_mut();
        if let Ok(row) = &mut writer {
            row[dice.index(2)] += reader[0];
        }
        let states = |row: &RefCell<_>| {
            let may_read = row.try_borrow().is_ok();
            2 * u64::from(may_read) + u64::from(row.try_borrow_mut().is_ok())
        };
        let both_held = digest(rows.iter().map(states));
        drop(reader);
        let one_held = digest(rows.iter().map(states));
        drop(writer);

        let once = OnceCell::new();
        for _ in 0..dice.below(3) {
            once.get_or_init(|| dice.roll());
        }
        let rows = digest(rows.iter().flat_map(RefCell::take));
        [digest(words), both_held, one_held, rows, once.into_inner().unwrap_or(0)]
    })
}
