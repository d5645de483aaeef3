//! What each accessor gives a work-item (4.7.6).

use crate::support::*;

/// 4.7.6.9 (ACC3): in one dimension `read` gives an ordinary slice, of the window alone.
#[apply(case)]
fn read_gives_a_slice(queue: &Queue) -> Outcome {
    let (from, out) = (numbered([100]).slice(10..30)?, filled([20], [0; 4]));
    let inspect = kernel!([from = from.read(), out = out.each_mut()] |i: Item| {
        let at = i.linear_id();
        *out = [from[i], from.len(), from[..at].iter().sum(), *from.get(at + 10).unwrap_or(&0)];
    });
    queue.parallel_for(20, inspect)?;
    expect(&out, (10..30).map(|x| [x, 20, (10..x).sum(), if x < 20 { x + 10 } else { 0 }]))
}

/// 4.7.6.9 (ACC3): a 2-D view follows its window, whose rows are slices.
#[apply(case)]
fn read_gives_a_view_in_two_dimensions(queue: &Queue) -> Outcome {
    let (from, out) = (numbered([8, 10]).slice([2..5, 3..7])?, filled([3, 4], [0; 6]));
    let inspect = kernel!([from = from.read(), out = out.each_mut()] |i: Item<2>| {
        let [y, x] = i.id().into();
        let right = *from.get([y, x + 1]).unwrap_or(&0);
        // SAFETY: the launch has the view's range.
        let unchecked = unsafe { *from.get_unchecked(i) };
        *out = [from[i], from[y][x], unchecked, right, from.row(y).iter().sum(), from.range()[1]];
    });
    queue.parallel_for(from.range(), inspect)?;
    let expected = ids([3, 4]).map(|[y, x]| {
        let (first, own) = (23 + 10 * y, 23 + 10 * y + x);
        [own, own, own, if x < 3 { own + 1 } else { 0 }, 4 * first + 6, 4]
    });
    expect(&out, expected)
}

/// 4.7.6.9 (ACC3): so does a 3-D view, and `rows` visits the window in linear order.
#[apply(case)]
fn read_gives_a_view_in_three_dimensions(queue: &Queue) -> Outcome {
    let (range, bounds) = ([4, 6, 8], [1..3, 2..5, 3..7]);
    let (from, out) = (numbered(range).slice(bounds.clone())?, filled([2, 3, 4], [0; 3]));
    let inspect = kernel!([from = from.read(), out = out.each_mut()] |i: Item<3>| {
        let [z, y, x] = i.id().into();
        let in_order = from.rows().flatten().nth(i.linear_id()).unwrap();
        *out = [from[[z, y, x]], from.row([z, y])[x], *in_order];
    });
    queue.parallel_for(from.range(), inspect)?;
    expect(&out, ranks_inside(range, &bounds).into_iter().map(|value| [value; 3]))
}

/// 3.8.1 (ACC1): elements that no work-item owns keep their contents.
#[apply(case)]
fn each_mut_reaches_only_the_launched_ids(queue: &Queue) -> Outcome {
    let data = numbered([8]);
    let window = data.slice(1..7)?;
    let bump = kernel!([x = window.each_mut()] |_: Item| *x += 100);
    queue.parallel_for(2, &bump)?;
    queue.parallel_for(4..6, &bump)?;
    refused(queue.parallel_for(7, &bump), Errc::Invalid);
    refused(queue.parallel_for(6..7, &bump), Errc::Invalid);
    expect(&data, [0, 101, 102, 3, 4, 105, 106, 7])
}

/// 3.11.1: a 1-D buffer goes by linear id under a larger launch; other mixtures are refused.
#[apply(case)]
fn each_mut_across_dimensions(queue: &Queue) -> Outcome {
    let flat = filled([6], [0; 2]);
    let record = kernel!([x = flat.each_mut()] |i: Item<2>| *x = i.id().into());
    queue.parallel_for([1..3, 4..7], &record)?;
    refused(queue.parallel_for([7, 1], &record), Errc::Invalid);
    let grid = numbered([2, 3]);
    refused(queue.parallel_for(2, kernel!([x = grid.each_mut()] |_: Item| *x = 0)), Errc::Invalid);
    expect(&flat, ids([2, 3]).map(|[y, x]| [y + 1, x + 4]))
}

/// Each work-item gets the chunk at its id. The last is short, and stops at the window's end.
#[apply(case)]
fn chunks_mut(queue: &Queue) -> Outcome {
    let data = filled([1010], (0, 0));
    let window = data.slice(5..1005)?;
    let label = |length| {
        kernel!([chunk = window.chunks_mut(length)] |i: Item| {
            let length = chunk.len();
            chunk.fill((i.id()[0], length));
        })
    };
    for length in [1, 7, 1000, usize::MAX] {
        let chunks = 1000usize.div_ceil(length);
        refused(queue.parallel_for(chunks + 1, label(length)), Errc::Invalid);
        queue.parallel_for(chunks, label(length))?;
        let inner = (0..1000).map(|at| (at / length, length.min(1000 - at / length * length)));
        expect(&data, [(0, 0); 5].into_iter().chain(inner).chain([(0, 0); 5]))?;
    }
    refused(queue.parallel_for(1, label(0)), Errc::Invalid);
    Ok(())
}

fn check_tiles<const D: usize>(queue: &Queue, range: [usize; D], tile: [usize; D]) -> Outcome {
    let outer = filled(range.map(|extent| extent + 2), None);
    let bounds = range.map(|extent| 1..extent + 1);
    let window = outer.slice(bounds.clone())?;
    let label = kernel!([tile = window.tiles_mut(tile)] |i: Item<D>| {
        let range = tile.range();
        tile.rows_mut().for_each(|row| row.fill(Some((i.id(), range, false))));
        tile[[0; D]] = Some((i.id(), range, true));
    });
    let tiles: [usize; D] = std::array::from_fn(|d| range[d].div_ceil(tile[d]));
    refused(queue.parallel_for(tiles.map(|count| count + 1), &label), Errc::Invalid);
    queue.parallel_for(tiles, &label)?;
    let expected = ids(outer.range().into()).map(|id| {
        is_inside(id, &bounds).then(|| {
            let owner = std::array::from_fn(|d| (id[d] - 1) / tile[d]);
            let extent = std::array::from_fn(|d| tile[d].min(range[d] - owner[d] * tile[d]));
            (Id::new(owner), Range::new(extent), (0..D).all(|d| id[d] - 1 == owner[d] * tile[d]))
        })
    });
    expect(&outer, expected)
}

/// Each work-item gets the tile at its id, indexed from zero and clipped at the window's edges.
#[apply(case)]
fn tiles_mut(queue: &Queue) -> Outcome {
    check_tiles(queue, [8, 12], [4, 3])?;
    check_tiles(queue, [11, 29], [4, 3])?;
    check_tiles(queue, [2, 3], [100, 100])?;
    check_tiles(queue, [5, 7, 9], [2, 3, 4])
}

/// Work-items past the edge in any dimension get `None`, though the buffer goes on there.
#[apply(case)]
fn padded(queue: &Queue) -> Outcome {
    let (data, bounds, outside) = (numbered([20, 30]), [1..11, 2..21], numbered([1]));
    let window = data.slice(bounds.clone())?;
    let x = window.each_mut().padded();
    let bump = kernel!([x, outside = outside.read_write()] |_: NdItem<2>| {
        match x {
            Some(x) => *x += 1000,
            None => _ = outside.atomic(0).fetch_add(1, Relaxed),
        }
    });
    queue.parallel_for(NdRange::covering(window.range(), [4, 8]), bump)?;
    expect(&outside, [12 * 24 - 10 * 19])?;
    let bumped = |id| rank(id, [20, 30]) + 1000 * usize::from(is_inside(id, &bounds));
    expect(&data, ids([20, 30]).map(bumped))
}

/// 4.9.1.7: only the leader, whose local id is zero, gets the group's element.
#[apply(case)]
fn per_group_mut(queue: &Queue) -> Outcome {
    let (groups, leaders) = (filled([2, 3], [9, 9]), filled([8, 15], false));
    let (slot, leads) = (groups.per_group_mut(), leaders.each_mut().padded());
    let claim = kernel!([slot, leads] |it: NdItem<2>| {
        if let (Some(slot), Some(leads)) = (slot, leads) {
            (*slot, *leads) = (it.global_id().into(), true);
        }
    });
    refused(queue.parallel_for(NdRange::new([12, 15], [4, 5]), &claim), Errc::Invalid);
    queue.parallel_for(NdRange::new([8, 15], [4, 5]), &claim)?;
    let ungrouped = kernel!([_slot = groups.per_group_mut()] |_: Item<2>| ());
    refused(queue.parallel_for([2, 3], ungrouped), Errc::KernelArgument);
    expect(&groups, ids([2, 3]).map(|[y, x]| [4 * y, 5 * x]))?;
    expect(&leaders, ids([8, 15]).map(|[y, x]| y % 4 == 0 && x % 5 == 0))
}

/// 4.7.6.9 (ACC3): with `read_write`, any work-item reaches any element of the window.
#[apply(case)]
fn read_write_transposes_in_place(queue: &Queue) -> Outcome {
    let data = numbered([12, 14]);
    let transpose = kernel!([m = data.slice([1..11, 3..13])?.read_write()] |i: Item<2>| {
        let [y, x] = i.id().into();
        if y < x && m.len() == 100 {
            let above = m.get(i);
            // SAFETY: the window is square, and the launch has its range.
            unsafe { m.set_unchecked(i, m.get_unchecked([x, y])) };
            m.set([x, y], above);
        }
    });
    queue.parallel_for([10, 10], transpose)?;
    let source = |[y, x]: [usize; 2]| match is_inside([y, x], &[1..11, 3..13]) {
        true => [x - 2, y + 2],
        false => [y, x],
    };
    expect(&data, ids([12, 14]).map(|id| rank(source(id), [12, 14])))
}

/// 4.7.2.1 (BUF6): vector loads and stores need only the element's alignment.
#[apply(case)]
fn read_write_loads_and_stores_neighbours(queue: &Queue) -> Outcome {
    for start in 0..4 {
        let data = Buffer::from_iter((0..404u16).map(f32::from));
        let reverse = kernel!([data = data.slice(start..start + 400)?.read_write()] |i: Item| {
            let [a, b, c, d] = data.load(4 * i.linear_id());
            data.store(4 * i.linear_id(), [d, c, b, a]);
        });
        let mut expected = data.to_vec()?;
        expected[start..start + 400].chunks_mut(4).for_each(<[f32]>::reverse);
        queue.parallel_for(100, reverse)?;
        expect(&data, expected)?;
    }
    Ok(())
}

/// 3.8.3.1: writing one byte does not disturb its neighbours.
#[apply(case)]
fn neighbouring_bytes_are_separate(queue: &Queue) -> Outcome {
    let (own, shared) = (filled([4099], 0u8), filled([4099], 0u8));
    let write = kernel!([own = own.each_mut(), shared = shared.read_write()] |i: Item| {
        *own = i.linear_id() as u8;
        shared.set(4098 - i.linear_id(), *own);
    });
    queue.parallel_for(4099, write)?;
    expect(&own, (0..4099).map(|at| at as u8))?;
    expect(&shared, (0..4099).rev().map(|at| at as u8))
}

/// 4.7.6.4 (ACC2): `no_init` discards only the elements that the launch can reach.
#[apply(case)]
fn no_init_keeps_the_rest(queue: &Queue) -> Outcome {
    for peer in peers()? {
        let data = numbered([14]);
        add(&peer, &data, 100)?;
        let each = data.slice(1..4)?.each_mut().no_init();
        let chunk = data.slice(4..10)?.chunks_mut(2).no_init();
        let shared = data.slice(11..13)?.read_write().no_init();
        let overwrite = kernel!([each, chunk, shared] |i: Item| {
            *each = 1;
            chunk.fill(2);
            shared.set(i, 3);
        });
        queue.parallel_for(2, overwrite)?;
        expect(&data, [100, 1, 1, 103, 2, 2, 2, 2, 108, 109, 110, 3, 3, 113])?;
    }
    Ok(())
}

/// 3.8.1 (DEP3): two arguments may overlap only if both read.
#[apply(case)]
fn overlapping_arguments_are_invalid(queue: &Queue) -> Outcome {
    let data = numbered([4, 4]);
    let (a, b) = (data.slice([0..2, 0..2])?, data.slice([1..3, 1..3])?);
    fn attempt(queue: &Queue, both: impl KernelArg) -> sycl::Result<Event> {
        queue.parallel_for([2, 2], kernel!([_both = both] |_: Item<2>| ()))
    }
    assert_mentions(&refused(attempt(queue, (a.read(), b.each_mut())), Errc::Invalid), "overlap");
    refused(attempt(queue, (a.read_write(), data.clone().read())), Errc::Invalid);
    refused(attempt(queue, [a.each_mut(), b.each_mut()]), Errc::Invalid);
    refused(attempt(queue, (Some(a.tiles_mut([1, 1])), b.read_write())), Errc::Invalid);
    attempt(queue, [a.read(), b.read()])?.wait()?;
    // These interleave in memory, but share no element.
    attempt(queue, [a.each_mut(), data.slice([0..2, 2..4])?.each_mut()])?.wait()?;
    expect(&data, 0..16)
}

/// 3.8.1 (DEP3): LU reads a row and a column of the very matrix whose lower block it writes.
#[apply(case)]
fn lu_works_on_disjoint_windows(queue: &Queue) -> Outcome {
    let n = 19;
    let entry = |[y, x]: [usize; 2]| ((y * 7 + x * 13) % 11 + if y == x { 200 } else { 0 }) as f64;
    let mut model = Vec::from_iter(ids([n, n]).map(entry));
    let matrix = Buffer::from_vec(model.clone(), [n, n])?;
    for k in 0..n {
        let (row, column) = (matrix.slice([k..k + 1, k..n])?, matrix.slice([k + 1..n, k..k + 1])?);
        let scale = kernel!([row = row.read(), x = column.each_mut()] |_: Item<2>| *x /= row[0][0]);
        queue.parallel_for(column.range(), scale)?;
        let block = matrix.slice([k + 1..n, k + 1..n])?;
        let (row, column) = (row.read(), column.read());
        let update = kernel!([row, column, x = block.each_mut()] |i: Item<2>| {
            *x -= column[i.id()[0]][0] * row[0][i.id()[1] + 1];
        });
        queue.parallel_for(block.range(), update)?;

        for y in k + 1..n {
            model[y * n + k] /= model[k * n + k];
            (k + 1..n).for_each(|x| model[y * n + x] -= model[y * n + k] * model[k * n + x]);
        }
    }
    expect(&matrix, model)
}

/// A linear id counts padding too, so it cannot tell a padded accessor where the edge is.
#[apply(case)]
fn padding_needs_the_buffers_dimensions(queue: &Queue) -> Outcome {
    let kernel = kernel!([_cell = numbered([9]).each_mut().padded()] |_: NdItem<2>| ());
    let launch = queue.parallel_for(NdRange::covering([3, 3], [2, 2]), kernel);
    assert_mentions(&refused(launch, Errc::Invalid), "1-D buffer");
    Ok(())
}

/// 4.7.6.4 (ACC2): `no_init` clears a failure from the elements that it reaches, and from no others.
#[apply(case)]
fn no_init_replaces_failed_elements(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    queue.host_task(data.each_mut(), |_| Err(Error::new(Errc::Event, "no luck")))?;
    let set =
        |x: sycl::accessor::EachMut<usize>| queue.parallel_for(2, kernel!([x] |_: Item| *x = 7));
    refused(set(data.each_mut())?.wait(), Errc::Event);
    set(data.each_mut().no_init())?;
    refused(data.slice(2..3)?.to_vec(), Errc::Event);
    expect(&data.slice(0..2)?, [7; 2])
}
