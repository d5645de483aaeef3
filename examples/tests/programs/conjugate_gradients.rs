use std::fs;

use crate::harness::Example;

const GENERAL: &str = "%%MatrixMarket matrix coordinate real general\n";
const SYMMETRIC: &str = "%%MatrixMarket matrix coordinate real symmetric\n";

fn with_file(banner: &str, rest: &str) -> Example {
    let example = Example::new("conjugate_gradients");
    fs::write(example.folder.join("a.mtx"), [banner, rest].concat()).unwrap();
    example
}

#[test]
fn poisson() {
    for printed in Example::new("conjugate_gradients").passes_everywhere(&["--size", "12"]) {
        assert!(
            printed.contains("144 rows, 672 entries") && printed.contains("Checked"),
            "{printed}"
        );
    }
}

#[test]
fn each_form_of_a_matrix_takes_as_many_iterations_as_it_has_rows() {
    for (banner, rest) in [
        (GENERAL, "3 3 7\n1 1 4\n2 1 -1\n1 2 -1\n2 2 5e0\n3 2 2\n2 3 2.0\n3 3 30\n"),
        (SYMMETRIC, "% A comment\n3 3 5\n1 1 4\n2 1 -1\n2 2 5\n3 2 2\n3 3 30\n"),
        (
            "\u{feff}%%MATRIXMARKET  Matrix\tcoordinate integer Symmetric \r\n\r\n",
            " 3 3 5\r\n3\t3\t30\r\n\r\n1 2 -1 \r\n% A comment\r\n2 2 5\r2 3 +2\r\n1 1 4",
        ),
    ] {
        let printed = with_file(banner, rest).passes(&["a.mtx"]);
        assert!(printed.contains("3 rows, 7 entries\nSolved: 3 iterations"), "{printed}");
        assert!(!printed.contains("singular"), "{printed}");
    }
}

#[test]
fn a_singular_matrix_is_pointed_out() {
    let printed = with_file(SYMMETRIC, "2 2 3\n1 1 1\n2 1 -1\n2 2 1\n").passes(&["a.mtx"]);
    assert!(printed.contains("singular"), "{printed}");
}

#[test]
fn a_bad_file_is_explained() {
    for (banner, rest, expected) in [
        ("", "", "the file is empty"),
        ("%%MatrixMarket matrix array real general\n", "1 1\n1\n", "line 1 is"),
        (GENERAL, "% Nothing else\n", "ends before"),
        (GENERAL, "2 2\n", "three whole numbers"),
        (GENERAL, "2 3 2\n1 1 1\n2 2 1\n", "must be square"),
        (GENERAL, "2 2 3\n1 1 1\n2 2 1\n", "2 entries follow, not 3"),
        (GENERAL, "9999999999 9999999999 1\n1 1 1\n", "for the diagonal"),
        (GENERAL, "2 2 2\n\n1 1 1,5\n2 2 1\n", "line 4 is \"1 1 1,5\""),
        (GENERAL, "2 2 2\n1 1 1\n0 0 1\n", "line 4 is \"0 0 1\""),
        (GENERAL, "2 2 2\n1 1 1\n3 2 1\n", "entry (3, 2) is outside"),
        (GENERAL, "1 1 1\n18446744073709551615 1 1\n", "is outside"),
        (GENERAL, "1 1 1\n1 1 nan\n", "must be finite"),
        (GENERAL, "1 1 1\n1 1 1e200\n", "needs scaling"),
        (SYMMETRIC, "2 2 4\n1 1 4\n2 1 1\n1 2 1\n2 2 4\n", "given twice"),
        (GENERAL, "2 2 3\n1 1 4\n2 1 1\n2 2 4\n", "entry (2, 1) is 1, but entry (1, 2) is 0"),
        (GENERAL, "2 2 2\n1 1 1\n2 2 -3\n", "entry (2, 2) is -3"),
        (SYMMETRIC, "2 2 3\n1 1 1\n2 1 2\n2 2 1\n", "not positive definite: after"),
    ] {
        let message = with_file(banner, rest).refuses(&["a.mtx"]);
        assert!(message.contains(expected), "{rest:?}: {message}");
    }
}

#[test]
fn running_out_of_iterations_fails() {
    let message = Example::new("conjugate_gradients").refuses(&["--size=12", "--iterations=7"]);
    assert!(message.contains("no convergence in 7 iterations"), "{message}");
}
