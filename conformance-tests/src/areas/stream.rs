//! Printing, which stands in for `stream` (4.16).

use crate::program::{program, run_on};
use crate::support::*;

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Sample {
    count: i64,
    weight: f32,
    mark: Option<char>,
}

const SAMPLE: Sample = Sample { count: -1_234_567_890_123, weight: 2.5e-3, mark: Some('é') };

/// The same calls for the host's macros and the kernel's.
macro_rules! show {
    ($line:path, $part:path, $sample:ident) => {{
        let Sample { count, weight, .. } = $sample;
        $line!("{count} {count:#x} {:+08} [{:<5}] [{:^7.3}] {weight:e}", count % 100, true, weight);
        $part!("{:?}, ", $sample);
        $part!("{0:>1$}", "right", (count % 10).unsigned_abs() as usize + 5);
        $line!();
    }};
}

#[apply(program)]
fn prints_values() -> sycl::Result<()> {
    let show = kernel!([sample = SAMPLE] || show!(sycl::println, sycl::print, sample));
    Queue::new()?.single_task(show)?.wait()
}

/// 4.16.1: every kind of value, here with Rust's format syntax.
#[apply(case)]
fn text_is_what_the_host_would_print(queue: &Queue) -> Outcome {
    let expected = "-1234567890123 0xfffffee08e04fb35 -0000023 [true ] [ 0.002 ] 2.5e-3\n\
                    Sample { count: -1234567890123, weight: 0.0025, mark: Some('é') },    right\n";
    assert_eq!(run_on(queue, "prints_values").output, expected);
    Ok(())
}

#[apply(program)]
fn measures_a_float() -> sycl::Result<()> {
    struct Counter(usize);
    impl std::fmt::Write for Counter {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0 += text.len();
            Ok(())
        }
    }
    let measure = kernel!(
        [x = 0.25f32] || {
            let mut counter = Counter(0);
            std::fmt::write(&mut counter, format_args!("{x}")).unwrap();
            sycl::println!("{x} has {}", counter.0);
        }
    );
    Queue::new()?.single_task(measure)?.wait()
}

/// A GPU leaves printed floats to the host, which a kernel that reads its own text must not notice.
#[apply(case)]
fn a_kernel_that_prints_can_still_format(queue: &Queue) -> Outcome {
    assert_eq!(run_on(queue, "measures_a_float").output, "0.25 has 4\n");
    Ok(())
}

/// Each work-item prints `label`, its id and `width` dashes, and the one at `failing` then panics.
fn print_lines(
    queue: &Queue,
    items: usize,
    label: u32,
    width: usize,
    failing: usize,
) -> sycl::Result<Event> {
    let print = kernel!([label, width, failing] |i: Item| {
        sycl::println!("{label} {} {:-<width$}", i.linear_id(), "");
        assert!(i.linear_id() != failing, "{} failed", label as f32 + 0.5);
    });
    queue.parallel_for(items, print)
}

fn line(label: u32, id: usize, width: usize) -> String {
    format!("{label} {id} {}", "-".repeat(width))
}

#[apply(program)]
fn prints_between_the_hosts_lines() -> sycl::Result<()> {
    let queue = Queue::builder().in_order().build()?;
    print_lines(&queue, 1000, 0, 1000, usize::MAX)?.wait()?;
    println!("complete");
    // More than a GPU's stream holds memory for at once.
    (1..=20).try_for_each(|label| print_lines(&queue, 1, label, 0, usize::MAX).map(drop))?;
    print_lines(&queue, 1, 21, 5000, usize::MAX)?;
    assert_mentions(
        &refused(print_lines(&queue, 1, 22, 0, 0)?.wait(), Errc::Kernel),
        "22.5 failed",
    );
    println!("failed");
    Ok(())
}

/// 4.16.2 (ST2, ST3): lines never interleave, and have appeared when the event is complete. Those of
/// later launches follow, a long one whole, and a panic loses none.
#[apply(case)]
fn lines_stay_whole_and_in_order_with_their_launches(queue: &Queue) -> Outcome {
    let ending = run_on(queue, "prints_between_the_hosts_lines");
    let mut lines: Vec<_> = ending.output.lines().map(str::to_owned).collect();
    let mut expected: Vec<_> = (0..1000).map(|id| line(0, id, 1000)).collect();
    lines[..1000].sort();
    expected.sort();
    expected.push("complete".into());
    expected.extend((1..=20).map(|label| line(label, 0, 0)));
    expected.extend([line(21, 0, 5000), line(22, 0, 0), "failed".into()]);
    assert_same(&lines, &expected, "");
    assert_eq!(ending.errors, "");
    Ok(())
}

#[apply(program)]
fn prints_too_much() -> sycl::Result<()> {
    let queue = Queue::builder().in_order().build()?;
    print_lines(&queue, 3000, 0, 1000, usize::MAX)?;
    print_lines(&queue, 1, 1, 0, usize::MAX)?.wait()
}

/// 4.16.1 (ST1): too much text is harmless. What is shown is whole lines, and a loss is reported.
#[apply(case)]
fn overflow_loses_only_text(queue: &Queue) -> Outcome {
    let ending = run_on(queue, "prints_too_much");
    let mut lines: Vec<_> = ending.output.lines().collect();
    assert_eq!(lines.pop(), Some(&*line(1, 0, 0)));
    let mut unseen: std::collections::HashSet<_> = (0..3000).map(|id| line(0, id, 1000)).collect();
    assert!(lines.iter().all(|&line| unseen.remove(line)), "a line is torn or repeated");
    assert!(lines.len() >= 1000, "a mebibyte holds more than {} lines", lines.len());
    assert_eq!(ending.errors.contains("keeps 1048576"), !unseen.is_empty(), "{}", ending.errors);
    Ok(())
}
