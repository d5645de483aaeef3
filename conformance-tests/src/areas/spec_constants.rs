//! Specialization constants (4.9.5).

use sycl::bundle_state::Input;

use crate::support::*;

static ONES: SpecializationId<usize> = SpecializationId::new(1);
static TENS: SpecializationId<usize> = SpecializationId::new(1);
static PAIR: SpecializationId<(u8, f64)> = SpecializationId::new((2, 0.5));
static UNUSED: SpecializationId<usize> = SpecializationId::new(1);

fn digits(out: &Buffer<usize>) -> impl Kernel<Space = sycl::SingleTask> {
    kernel!(
        [ones = &ONES, tens = &TENS, pair = &PAIR, out = out.each_mut()] || {
            *out = ones + 10 * tens + 100 * (f64::from(pair.0) * pair.1) as usize
        }
    )
}

fn input(queue: &Queue, out: &Buffer<usize>) -> sycl::Result<KernelBundle<Input>> {
    KernelBundle::input(queue.context(), &[queue.device().clone()], &[KernelId::of(&digits(out))])
}

/// 4.9.5.2 (SC1): the last value set wins, for that command group only.
#[apply(case)]
fn values_belong_to_one_group(queue: &Queue) -> Outcome {
    let out = numbered([1]);
    queue.submit(|h| {
        h.set_specialization_constant(&TENS, 9)?;
        h.set_specialization_constant(&TENS, 2)?;
        h.set_specialization_constant(&PAIR, (2, 1.5))?;
        h.set_specialization_constant(&UNUSED, 7)?;
        assert_eq!([h.specialization_constant(&ONES)?, h.specialization_constant(&TENS)?], [1, 2]);
        h.single_task(digits(&out));
        refused(h.set_specialization_constant(&ONES, 5), Errc::Invalid);
        Ok(())
    })?;
    expect(&out, [321])?;
    queue.single_task(digits(&out))?;
    expect(&out, [111])
}

/// A named kernel takes a constant where its parameter's type is an alias.
#[apply(case)]
fn a_named_kernel_takes_one(queue: &Queue) -> Outcome {
    type Tens = usize;
    #[sycl::kernel]
    fn add_tens(_: Item, tens: Tens, out: &mut usize) {
        *out += 10 * tens;
    }

    let out = Buffer::from([1, 2]);
    queue.submit(|h| {
        h.set_specialization_constant(&TENS, 4)?;
        h.parallel_for(2, add_tens(&TENS, out.each_mut()));
        Ok(())
    })?;
    expect(&out, [41, 42])
}

/// 4.9.4.4 (SC2): a group has its own values or a bundle's, never both.
#[apply(case)]
fn a_bundle_excludes_the_handlers_values(queue: &Queue) -> Outcome {
    let bundle = input(queue, &numbered([1]))?.build(&[queue.device().clone()])?;
    queue.submit(|h| {
        h.use_kernel_bundle(&bundle).unwrap();
        refused(h.set_specialization_constant(&ONES, 2), Errc::Invalid);
        refused(h.specialization_constant(&ONES), Errc::Invalid);
    })?;
    let late = queue.submit(|h| {
        h.set_specialization_constant(&ONES, 2).unwrap();
        h.use_kernel_bundle(&bundle)
    });
    assert_mentions(&refused(late, Errc::Invalid), "input bundle");
    Ok(())
}

/// 4.11.12.2 (SC3): an input bundle's values survive compile, link, build and join.
#[apply(case)]
fn values_survive_every_step(queue: &Queue) -> Outcome {
    let (out, devices) = (numbered([1]), [queue.device().clone()]);
    let [mut a, mut b] = [input(queue, &out)?, input(queue, &out)?];
    let untouched = a.clone();
    a.set_specialization_constant(&ONES, 4);
    b.set_specialization_constant(&ONES, 5);
    b.set_specialization_constant(&TENS, 6);
    let objects = [a.compile(&devices)?, b.compile(&devices)?];
    for (bundle, expected) in [
        (a.build(&devices)?, 114),
        (untouched.build(&devices)?, 111),
        (KernelBundle::link(&objects, &devices)?, 164),
        (KernelBundle::join(&[b, a])?.build(&devices)?, 165),
    ] {
        assert_eq!(bundle.specialization_constant(&ONES), expected % 10);
        queue.submit(|h| h.use_kernel_bundle(&bundle).map(|()| h.single_task(digits(&out))))?;
        expect(&out, [expected])?;
    }
    Ok(())
}
