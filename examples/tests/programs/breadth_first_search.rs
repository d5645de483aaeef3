//! Breadth-first search.

use crate::harness::Example;

#[test]
fn agrees_with_a_serial_search() {
    let example = Example::new("breadth_first_search");
    for printed in example.passes_everywhere(&["--vertices", "5003", "--source", "5002"]) {
        // With eight neighbours each, about one vertex in e⁸ has none.
        let reached = printed.split_once("Reached ").unwrap().1.split_once(' ').unwrap().0;
        assert!((4990..=5003).contains(&reached.parse::<u32>().unwrap()), "{printed}");
    }
}

#[test]
fn searches_graphs_with_no_edges_or_only_loops() {
    let example = Example::new("breadth_first_search");
    for arguments in [&["--vertices", "9", "--degree", "0"][..], &["--vertices", "1"]] {
        assert!(example.passes(arguments).contains("at each distance: [1]\n"));
    }
}

#[test]
fn refuses_a_graph_that_cannot_be() {
    let example = Example::new("breadth_first_search");
    assert!(example.refuses(&["--vertices", "10", "--source", "10"]).contains("from 0 to 9"));
    assert!(example.refuses(&["--degree", "NaN"]).contains("a number from 0 to 64"));
}
