//! Which images an AMD device can run, by their names in `SYCL_TARGETS`.

/// AMD's families, whose images run on each of their processors.
const FAMILIES: [(&str, &[&str]); 6] = [
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx942", "gfx950"]),
    ("gfx10-1-generic", &["gfx1010", "gfx1011", "gfx1012", "gfx1013"]),
    (
        "gfx10-3-generic",
        &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"],
    ),
    (
        "gfx11-generic",
        &["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"],
    ),
    ("gfx12-generic", &["gfx1200", "gfx1201"]),
];

/// The best first. Devices live as long as the process, and so does this.
pub(in crate::backend) fn targets(processor: &str) -> &'static [&'static str] {
    let family = FAMILIES.iter().find(|(_, members)| members.contains(&processor));
    let own: &str = processor.to_owned().leak();
    [own].into_iter().chain(family.map(|&(name, _)| name)).collect::<Vec<_>>().leak()
}

/// The one size of wave that its images use.
pub(in crate::backend) fn sub_group_sizes(processor: &str) -> &'static [usize] {
    if processor.starts_with("gfx9") { &[64] } else { &[32] }
}
