//! Every rule in `docs/rules.md` is cited by a test, or has a row in `docs/differences.md`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

type Ids = BTreeSet<String>;

/// Capitals, then digits.
fn is_id(word: &str) -> bool {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    (1..word.len()).contains(&letters.len()) && letters.bytes().all(|c| c.is_ascii_uppercase())
}

/// The ids of a list such as `R1, R3`, or none if it holds anything else.
fn listed(list: &str) -> Vec<String> {
    let words: Vec<_> = list.split(',').map(|word| word.trim().to_owned()).collect();
    if words.iter().all(|word| is_id(word)) { words } else { Vec::new() }
}

/// The ids in the first column of a page's tables.
fn in_first_column(page: &str) -> Vec<String> {
    let cells = page.lines().filter_map(|line| line.strip_prefix('|')?.split_once('|'));
    cells.flat_map(|(first, _)| listed(first)).collect()
}

/// The doc comment of each test, on one line. A helper's comment checks nothing, so it is left out.
fn test_comments(source: &str) -> Vec<String> {
    let (mut comments, mut comment) = (Vec::new(), Vec::new());
    for line in source.lines().map(str::trim) {
        if let Some(text) = line.strip_prefix("///") {
            comment.push(text.trim());
        } else if line.starts_with("#[apply(case") {
            comments.push(comment.join(" "));
            comment.clear();
        } else if !line.starts_with("#[") {
            comment.clear();
        }
    }
    comments
}

/// The ids that a file's tests cite in parentheses.
fn cited(source: &str) -> Ids {
    let comments = test_comments(source);
    let lists = comments.iter().flat_map(|comment| comment.split('(').skip(1));
    lists.filter_map(|rest| rest.split_once(')')).flat_map(|(list, _)| listed(list)).collect()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn cited_under(path: &Path) -> Ids {
    if path.is_dir() {
        fs::read_dir(path).unwrap().flat_map(|entry| cited_under(&entry.unwrap().path())).collect()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        cited(&read(path))
    } else {
        Ids::new()
    }
}

/// A line for each way in which the three disagree.
fn faults(index: &[String], tested: &Ids, differing: &[String]) -> Vec<String> {
    let is_uncovered = |id: &&String| !tested.contains(*id) && !differing.contains(id);
    let is_unknown = |id: &&String| !index.contains(id);
    let repeated = index.iter().enumerate().filter(|(at, id)| index[..*at].contains(id));
    let kinds: [(_, Vec<_>); 4] = [
        ("in no test and not in differences.md", index.iter().filter(is_uncovered).collect()),
        ("cited by a test but not in rules.md", tested.iter().filter(is_unknown).collect()),
        ("in differences.md but not in rules.md", differing.iter().filter(is_unknown).collect()),
        ("twice in rules.md", repeated.map(|(_, id)| id).collect()),
    ];
    let found = kinds.into_iter().filter(|(_, ids)| !ids.is_empty());
    found.map(|(fault, ids)| format!("{fault}: {ids:?}")).collect()
}

fn here() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn every_rule_is_tested_or_listed_as_a_difference() {
    let [index, differing] = ["../docs/rules.md", "../docs/differences.md"]
        .map(|page| in_first_column(&read(&here().join(page))));
    let faults = faults(&index, &cited_under(&here().join("src/areas")), &differing);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// A row whose id is mistyped would otherwise be no rule, and need no test.
#[test]
fn every_row_of_the_index_is_one_rule() {
    let page = read(&here().join("../docs/rules.md"));
    let tables = page.split("\n|---|---|---|\n").skip(1);
    let rows: Vec<_> =
        tables.flat_map(|table| table.lines().take_while(|line| !line.is_empty())).collect();
    assert!(rows.len() > 100, "only {} rows were found", rows.len());
    let ids: Vec<_> = rows.iter().map(|row| row.split('|').nth(1).unwrap().trim()).collect();
    assert_eq!(in_first_column(&page), ids);
}

#[test]
fn only_a_first_column_of_ids_counts() {
    let page = "\
        | Rules | Here |\n\
        |---|---|\n\
        | V1, USM12 | unlike K2 |\n\
        |Q7| (K3) |\n\
        | as in K4 | K5 |\n\
        | K6, or so | |\n\
        | 12 | |\n\
        | K | |\n\
        K7 | outside a table |\n";
    assert_eq!(in_first_column(page), ["V1", "USM12", "Q7"]);
}

#[test]
fn only_a_list_in_the_comment_of_a_test_counts() {
    let source = "
        //! 4.1 (A1): a module.

        /// 4.9.2 (R1,
        /// R3), 4.17.2
        /// (G1): wrapped, unlike A2 (or A3), for (x, y) and (f32).
        #[cfg(unix)]
        #[apply(case)]
        fn first() {
            // 4.1 (A4): a plain comment.
        }

        /// 4.1 (A5): a helper.
        #[inline]
        fn helper() {}

        #[apply(case)]
        fn second() {}

        // /// 4.1 (A6): commented out.
        // #[apply(case)]

        mod nested {
            /// `sycl_khr_queue_flush` (X3): indented.
            #[apply(case)]
            fn third() {}
        }";
    assert_eq!(Vec::from_iter(cited(source)), ["G1", "R1", "R3", "X3"]);
}

#[test]
fn each_disagreement_is_reported_with_its_ids() {
    let tested = |list| Ids::from_iter(listed(list));
    assert_eq!(faults(&listed("A1, A2, A3"), &tested("A1, A3"), &listed("A2, A3")), [""; 0]);
    assert_eq!(
        faults(&listed("A1, A10, A2, B1, A2"), &tested("A10, C1"), &listed("A2, D1")),
        [
            r#"in no test and not in differences.md: ["A1", "B1"]"#,
            r#"cited by a test but not in rules.md: ["C1"]"#,
            r#"in differences.md but not in rules.md: ["D1"]"#,
            r#"twice in rules.md: ["A2"]"#,
        ]
    );
}
