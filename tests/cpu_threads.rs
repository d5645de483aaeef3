//! The CPU device's threads get along with the process's own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use sycl::prelude::*;
use tracing_subscriber::layer::{self, Layer, SubscriberExt};

fn cpu_queue() -> Queue {
    Queue::with_device(&Device::select(cpu_selector).unwrap()).unwrap()
}

/// The sum of the first `count` numbers, once the event is complete.
fn submit_sum(queue: &Queue, count: usize) -> (Event, Buffer<usize>) {
    let sum = Buffer::from([0]);
    let kernel = kernel!([sum = reduction(&sum, Plus)] |i: Item| *sum += i.id()[0]);
    (queue.parallel_for(count, kernel).unwrap(), sum)
}

fn sum(queue: &Queue, count: usize) -> usize {
    submit_sum(queue, count).1.to_vec().unwrap()[0]
}

#[test]
fn every_thread_of_rayon_may_wait_at_once() {
    let (queue, pool) =
        (cpu_queue(), rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap());
    let check = |count: usize| assert_eq!(sum(&queue, count), count * (count - 1) / 2);
    pool.install(|| (1..200).into_par_iter().for_each(|at| check(at * 997)));
}

#[test]
fn the_only_thread_of_tokio_may_await_or_wait() {
    let task = |count: usize, queue: Queue| async move {
        let (event, total) = submit_sum(&queue, count);
        event.await.unwrap();
        assert_eq!([total.to_vec().unwrap()[0], sum(&queue, count)], [count * (count - 1) / 2; 2]);
    };
    let (queue, runtime) =
        (cpu_queue(), tokio::runtime::Builder::new_current_thread().build().unwrap());
    let tasks = Vec::from_iter((1..50).map(|at| runtime.spawn(task(at * 9973, queue.clone()))));
    tasks.into_iter().for_each(|task| runtime.block_on(task).unwrap());
}

#[test]
fn a_subscribers_panic_does_not_hide_a_command_from_its_buffers() {
    struct Strict(Arc<AtomicBool>);
    impl<S: tracing::Subscriber> Layer<S> for Strict {
        fn on_event(&self, event: &tracing::Event<'_>, _: layer::Context<'_, S>) {
            if *event.metadata().level() == tracing::Level::ERROR {
                self.0.store(true, Ordering::Relaxed);
                panic!("an error was logged");
            }
        }
    }
    let (failed, later) = (Buffer::from([0]), Buffer::from([0]));
    let queue = cpu_queue();
    queue.single_task(kernel!([x = failed.each_mut()] || *x = 1 / *x)).unwrap();
    while !queue.is_empty() {}
    drop(queue);

    // Overwriting the element drops its unseen failure, which is logged.
    let (queue, has_panicked) = (cpu_queue(), Arc::new(AtomicBool::new(false)));
    let subscriber = tracing_subscriber::registry().with(Strict(has_panicked.clone()));
    tracing::subscriber::with_default(subscriber, || {
        queue.host_task((failed.each_mut().no_init(), later.each_mut()), |(_, x)| x[0] = 7).unwrap()
    });
    assert!(has_panicked.load(Ordering::Relaxed));
    assert_eq!(later.to_vec().unwrap(), [7]);
}

/// These look at the whole process, so each runs in one of its own.
#[cfg(target_os = "linux")]
mod alone {
    use std::process::Command;
    use std::time::Duration;
    use std::{env, fs, thread};

    use super::*;

    const IS_CHILD: &str = "CPU_THREADS_TEST_IS_CHILD";

    /// Runs `test` in a new process, through `wrapper`.
    fn in_child(wrapper: &[&str], test: impl FnOnce()) {
        if env::var_os(IS_CHILD).is_some() {
            return test();
        }
        let output = (Command::new("env").args(wrapper).arg(env::current_exe().unwrap()))
            .args(["--exact", thread::current().name().unwrap()])
            .env(IS_CHILD, "1")
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    }

    /// For each of the device's threads, these lines of its status.
    fn statuses(keys: &[&str]) -> Vec<Vec<String>> {
        let tasks = fs::read_dir("/proc/self/task").unwrap().map(|task| task.unwrap().path());
        let all = tasks.filter_map(|task| fs::read_to_string(task.join("status")).ok());
        let is_wanted = |line: &&str| keys.iter().any(|key| line.contains(key));
        let own = all.filter(|status| status.starts_with("Name:\tsycl-cpu"));
        own.map(|status| status.lines().filter(is_wanted).map(String::from).collect()).collect()
    }

    #[test]
    fn idle_threads_sleep_and_are_not_woken() {
        in_child(&[], || {
            let queue = cpu_queue();
            assert_eq!(sum(&queue, 100_000), 4_999_950_000);
            let is_undisturbed = || {
                let before = statuses(&["State:", "ctxt_switches"]);
                thread::sleep(Duration::from_millis(200));
                assert!(!before.is_empty());
                before.iter().all(|lines| lines[0].contains("sleeping"))
                    && before == statuses(&["State:", "ctxt_switches"])
            };
            assert!((0..50).any(|_| is_undisturbed()));
        });
    }

    #[test]
    fn a_process_on_one_core_gets_one_thread() {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let allowed =
            status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
        in_child(&["taskset", "-c", allowed.trim().split([',', '-']).next().unwrap()], || {
            let queue = cpu_queue();
            assert_eq!(queue.device().get_info::<info::device::MaxComputeUnits>().unwrap(), 1);
            assert_eq!(sum(&queue, 100_000), 4_999_950_000);
            assert_eq!(statuses(&[]).len(), 1);
        });
    }
}
