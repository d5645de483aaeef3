//! The cache of what drivers have compiled, seen through the spans `compile` and `load_cached`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use sycl::prelude::*;
use tracing::span::{Attributes, Id};
use tracing_subscriber::layer::{self, Layer, SubscriberExt};

use crate::harness::{Child, Folder, NO_USM, as_child, each_queue, has_opencl, has_ur, increment};

struct Spans;

impl<S: tracing::Subscriber> Layer<S> for Spans {
    fn on_new_span(&self, span: &Attributes<'_>, _: &Id, _: layer::Context<'_, S>) {
        println!("span {};", span.metadata().name());
    }
}

/// A start of the program, which runs a kernel on each device.
fn start(folder: impl AsRef<Path>) -> Child {
    Child::of("cache::a_second_start_compiles_nothing").env("SYCL_CACHE_DIR", folder.as_ref())
}

/// How many programs it compiles, and how many it finds.
fn counts(child: Child) -> [usize; 2] {
    let printed = child.run();
    ["span compile;", "span load_cached;"].map(|span| printed.matches(span).count())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// A cache that one start has filled, and how many entries it has.
fn warm() -> (Folder, usize) {
    let folder = Folder::new();
    let [compiled, found] = counts(start(&folder.0));
    assert!(compiled > 0 && found == 0 && entries(&folder.0).len() == compiled);
    (folder, compiled)
}

#[test]
fn a_second_start_compiles_nothing() {
    let is_child = as_child(|| {
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Spans))
            .unwrap();
        each_queue(|queue| {
            let data = Buffer::from([1, 2]);
            increment(queue, &data)?;
            assert_eq!(data.to_vec()?, [2, 3]);
            Ok(())
        })
    });
    if !is_child && has_opencl() {
        let twice = |adjust: fn(Child) -> Child| {
            let folder = Folder::new();
            let [compiled, _] = counts(adjust(start(&folder.0)));
            assert!(compiled > 0);
            assert_eq!(counts(adjust(start(&folder.0))), [0, compiled]);
        };
        twice(|child| child);
        twice(|child| child.fault(NO_USM));
        if has_ur() {
            twice(|child| child.env("SYCL_MECHANISM", "ur"));
        }
    }
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    if has_opencl() {
        let (folder, count) = warm();
        let damages: [fn(&mut Vec<u8>); 3] = [
            |bytes| *bytes.last_mut().unwrap() ^= 1,
            |bytes| bytes.truncate(bytes.len() - 9),
            Vec::clear,
        ];
        for damage in damages {
            for entry in entries(&folder.0) {
                let mut bytes = fs::read(&entry).unwrap();
                damage(&mut bytes);
                fs::write(entry, bytes).unwrap();
            }
            assert_eq!(counts(start(&folder.0)), [count, 0]);
        }
        assert_eq!(counts(start(&folder.0)), [0, count]);
    }
}

#[test]
fn an_entry_serves_only_the_driver_that_made_it_and_takes_it() {
    if has_opencl() {
        let (folder, count) = warm();
        assert_eq!(counts(start(&folder.0).fault("other-version")), [count, 0]);
        assert_eq!(counts(start(&folder.0).fault("binaries-refused")), [count, count]);
    }
}

#[test]
fn a_folder_that_cannot_be_written_only_costs_time() {
    if has_opencl() {
        let folder = Folder::new();
        fs::write(folder.0.join("file"), "").unwrap();
        let [first, second] = [(); 2].map(|()| counts(start(folder.0.join("file/cache"))));
        assert!(first == second && first[0] > 0 && first[1] == 0, "{first:?} {second:?}");
    }
}

#[test]
fn it_is_among_the_users_caches_unless_it_is_off() {
    if has_opencl() {
        let home = Folder::new();
        let own = home.0.join("sycl-rs");
        counts(start(" OFF ").env("XDG_CACHE_HOME", &home.0));
        assert!(!own.exists());
        let [compiled, _] = counts(start("").env("XDG_CACHE_HOME", &home.0));
        assert_eq!(entries(&own).len(), compiled);
    }
}

#[test]
fn processes_fill_it_together() {
    if has_opencl() {
        let folder = Folder::new();
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| counts(start(&folder.0)))));
        assert_eq!(counts(start(&folder.0)), [0, entries(&folder.0).len()]);
    }
}

#[test]
fn the_oldest_entries_go_when_it_is_full() {
    if has_opencl() {
        let folder = Folder::new();
        let names = ["a.syclbin", "b.syclbin", "c.syclbin", "d.syclbin", "foreign.bin"];
        for (name, age) in names.into_iter().zip(1..) {
            let file = File::create(folder.0.join(name)).unwrap();
            file.set_len(100 << 20).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(60 * age)).unwrap();
        }
        let [compiled, _] = counts(start(&folder.0));
        assert_eq!(
            names.map(|name| folder.0.join(name).exists()),
            [true, true, false, false, true]
        );
        assert_eq!(counts(start(&folder.0)), [0, compiled]);
    }
}
