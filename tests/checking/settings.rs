//! `SYCL_CHECK`, `SYCL_CHECK_SEED` and `SYCL_CHECK_LIMITS`.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::harness::*;

/// The order in which a range's work-items run, and then that of some groups'.
fn orders() -> sycl::Result<String> {
    let (queue, turns, next) = (Queue::new()?, zeros(600), zeros(1));
    let of_range = kernel!([turn = turns.each_mut(), next = next.read_write()] |_: Item| {
        *turn = next.atomic(0).fetch_add(1, Relaxed);
    });
    queue.parallel_for(600, of_range)?;
    let first = turns.to_vec()?;
    let of_groups = kernel!([turn = turns.each_mut(), next = next.read_write()] |_: NdItem| {
        *turn = next.atomic(0).fetch_add(1, Relaxed);
    });
    queue.parallel_for(NdRange::new(600, 6), of_groups)?;
    Ok(format!("{first:?};{:?}", turns.to_vec()?))
}

#[test]
fn the_seed_decides_the_order() {
    let Some(parent) = parent_of(|| println!("[[{}]]", orders().unwrap())) else { return };
    let [one, same, other] =
        ["1", " 1\n", "2"].map(|seed| parent.run(&[("SYCL_CHECK_SEED", seed)]));
    assert_eq!(one, same);
    assert_eq!(one.split(';').zip(other.split(';')).filter(|(a, b)| a != b).count(), 2);
}

#[test]
fn words_turn_it_on_and_off() {
    let race = || {
        let cell = zeros(1);
        Queue::new()?
            .parallel_for(2, kernel!([cell = cell.read_write()] |_: Item| cell.set(0, 1)))?
            .wait()
    };
    let Some(parent) = parent_of(|| println!("[[{:?}]]", race())) else { return };
    let outcome = |word| parent.run(&[("SYCL_CHECK", word)]);
    assert!(["1", " On ", "TRUE"].map(outcome).iter().all(|it| it.contains("data race")));
    assert_eq!(["0", "", "Off"].map(outcome), ["Ok(())"; 3]);
    assert!(outcome("2").contains("SYCL_CHECK: `2` is neither on nor off; write 1 or 0"));
    assert!(
        parent.run(&[("SYCL_CHECK_SEED", "-1")]).contains("SYCL_CHECK_SEED: `-1` is not a seed")
    );
}

fn refusals() -> sycl::Result<String> {
    let queue = Queue::new()?;
    let launch = |group: [usize; 3], local: usize, bytes: usize| {
        let data = Buffer::<u8>::zeroed(bytes)?;
        let kernel =
            kernel!([_data = data.read(), _tile = Local::<u8>::new(local)] |_: NdItem<3>| {});
        let device = queue.device();
        assert!(
            local > 49_152
                || device.max_work_group_size(&kernel)?
                    == device.get_info::<info::device::MaxWorkGroupSize>()?
        );
        queue.parallel_for(NdRange::new(group, group), kernel)?.wait()
    };
    launch([64, 1, 4], 49_152, 1 << 20)?;
    let narrow = kernel!(#[reqd_sub_group_size(8)] [] |_: NdItem| {});
    let outcomes = [
        launch([1, 1, 257], 1, 1),
        launch([65, 1, 1], 1, 1),
        launch([1, 1, 1], 49_153, 1),
        launch([1, 1, 1], 1, (1 << 20) + 1),
        queue.parallel_for(two_groups(), narrow).map(drop),
        Usm::<u8>::shared(1, &queue).map(drop),
    ];
    Ok(outcomes.map(|outcome| outcome.err().map_or("ran".into(), |it| it.to_string())).join("\n"))
}

#[test]
fn the_cpu_takes_the_tightest_limits_of_a_listing() {
    let child = || println!("[[{}]]", refusals().unwrap_or_else(|error| error.to_string()));
    let Some(parent) = parent_of(child) else { return };
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("limits.json");
    let with = |text: &str| {
        fs::write(&file, text).unwrap();
        parent.run(&[("SYCL_CHECK_LIMITS", file.to_str().unwrap())])
    };
    let device = |id: &str, group: u32, local: u32| {
        json!({
            "id": id, "aspects": ["gpu", "fp64", "usm_device_allocations"], "sub_group_sizes": [32],
            "max_work_group_size": group, "max_work_item_sizes": [64, 1024, 1024], "local_mem_size": local,
            "max_mem_alloc_size": 1 << 20, "max_parameter_size": 4000,
        })
    };
    let devices = [device("cuda:0", 1024, 49_152), device("hip:0", 256, 65_536)];
    let listing = format!("{:#}", json!({ "platforms": [{ "devices": devices }] }));

    assert_eq!(parent.run(&[]), ["ran"; 6].join("\n"));
    let refused = with(&listing);
    let limits = [
        "at most 256",
        "[64, 1024, 1024]",
        "has 49152",
        "limit is 1048576",
        "has [32]",
        "usm_shared_allocations",
    ];
    assert_eq!(refused.lines().count(), limits.len(), "{refused}");
    for (refusal, limit) in refused.lines().zip(limits) {
        assert!(
            refusal.contains(limit) && refusal.contains("limits of cuda:0 and hip:0"),
            "{refusal}"
        );
    }
    assert_eq!(with(&format!("\u{feff}{}\r\n", listing.replace('\n', "\r\n"))), refused);

    let flawed = [
        ("[cuda:0] NVIDIA", "line:1"),
        (r#"{"platforms": []}"#, "it lists no device"),
        (&listing.replace("local_mem_size", "local"), "`local_mem_size` is missing"),
        (&listing.replace("256", "0"), "`max_work_group_size` is not a whole number of at least 1"),
    ];
    for (text, cause) in flawed {
        let error = with(text);
        assert!(error.contains(cause) && error.contains("sycl-ls --json"), "{error}");
    }
}

/// Users keep these files, so this one is never rewritten.
#[test]
fn a_listing_that_version_0_1_printed_on_an_h100_is_read() {
    let child = || {
        use info::device::{LocalMemSize, MaxWorkItemSizes, Name, SubGroupSizes};
        let queue = Queue::new().unwrap();
        let device = queue.device();
        assert!(device.get_info::<Name>().unwrap().ends_with("with the limits of cuda:0"));
        println!(
            "[[{:?} {:?} {}]]",
            device.get_info::<MaxWorkItemSizes<3>>().unwrap(),
            device.get_info::<SubGroupSizes>().unwrap(),
            device.get_info::<LocalMemSize>().unwrap(),
        );
    };
    let Some(parent) = parent_of(child) else { return };
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/checking/h100-0.1.json");
    assert_eq!(parent.run(&[("SYCL_CHECK_LIMITS", file)]), "Range([64, 1024, 1024]) [32] 232448");
}
