//! Reads dumped PTX.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::flow::Flow;

pub(crate) struct Images(Vec<Image>);

impl Images {
    pub(super) fn read(folder: &Path) -> Self {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let paths = paths.filter(|path| path.extension() == Some("ptx".as_ref()));
        Self(paths.map(|path| Image { text: fs::read_to_string(&path).unwrap(), path }).collect())
    }

    pub(crate) fn all(&self) -> &[Image] {
        &self.0
    }

    /// The one image that has this entry point, or whose kernel has this name.
    #[track_caller]
    pub(crate) fn get(&self, name: &str) -> &Image {
        let is_named = |image: &&Image| image.symbol() == name || image.kernel() == name;
        let found: Vec<_> = self.0.iter().filter(is_named).collect();
        assert_eq!(found.len(), 1, "images of `{name}`");
        found[0]
    }
}

/// It is displayed as its file's path.
pub(crate) struct Image {
    pub(super) path: PathBuf,
    pub(crate) text: String,
}

impl Image {
    fn symbol(&self) -> &str {
        self.path.file_stem().unwrap().to_str().unwrap()
    }

    pub(crate) fn kernel(&self) -> &str {
        self.symbol().rsplit_once('_').unwrap().0
    }

    /// The entry point's labels, directives and instructions, with single spaces.
    fn statements(&self) -> Vec<String> {
        let (_, entry) = self.text.split_once(".entry ").unwrap();
        let lines = entry.lines().skip_while(|&line| line != "{").take_while(|&line| line != "}");
        let code = lines.map(|line| line.split("//").next().unwrap().trim());
        let code: Vec<_> = code.filter(|line| !["{", "}"].contains(line)).collect();
        (code.join(" ").split_inclusive([';', ':']))
            .map(|text| text.trim_end_matches(';').split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    }

    /// The opcodes in the entry point that start with one of `prefixes`, in order.
    pub(crate) fn opcodes(&self, prefixes: &[&str]) -> Vec<String> {
        let statements = self.statements();
        (own_code(&statements, &Flow::of(&statements)).map(|at| opcode(&statements[at]).to_owned()))
            .filter(|opcode| prefixes.iter().any(|prefix| opcode.starts_with(prefix)))
            .collect()
    }

    /// How many loops surround each instruction that starts with `prefix`, from fewest to most.
    #[track_caller]
    pub(crate) fn loop_depths(&self, prefix: &str) -> Vec<usize> {
        let statements = self.statements();
        let flow = Flow::of(&statements);
        let mut depths: Vec<_> = own_code(&statements, &flow)
            .filter(|&at| opcode(&statements[at]).starts_with(prefix))
            .map(|at| flow.depth(at).unwrap_or_else(|| panic!("{self}: a loop has two entries")))
            .collect();
        depths.sort();
        depths
    }

    /// Whether `number` is an operand in the entry point.
    pub(crate) fn has_operand(&self, number: u32) -> bool {
        let number = number.to_string();
        self.statements().iter().any(|text| text.split([' ', ',']).any(|word| word == number))
    }

    /// Whether `text` is among the constants.
    pub(crate) fn has_string(&self, text: &str) -> bool {
        let bytes: Vec<_> = text.bytes().map(|byte| byte.to_string()).collect();
        self.text.contains(&bytes.join(", "))
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

/// The positions of all statements but those of the inlined report, which a panic enters by a `nanosleep`.
fn own_code(statements: &[String], flow: &Flow) -> impl Iterator<Item = usize> + use<> {
    let reached = flow.reached_avoiding(|at| statements[at] == "nanosleep.u32 0");
    let any = flow.reached_avoiding(|_| false);
    (0..statements.len()).filter(move |at| reached.contains(at) || !any.contains(at))
}

fn opcode(statement: &str) -> &str {
    statement.split(' ').find(|word| !word.starts_with('@')).unwrap_or_default()
}
