//! Which host images this processor can run.

use crate::value::error::{Result, error};

/// The names of all that there are.
const KNOWN: [&str; 3] = ["avx2", "avx512", "neon"];

/// Those that the processor has, the best first.
pub(super) fn supported() -> &'static [&'static str] {
    cfg_select! {
        target_arch = "x86_64" => {
            macro_rules! has {
                ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
            }
            // Every feature of the levels x86-64-v3 and x86-64-v4.
            let has_v3 = has!("sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "cmpxchg16b")
                && has!("avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "xsave");
            match (has_v3, has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl")) {
                (true, true) => &["avx512", "avx2"],
                (true, false) => &["avx2"],
                (false, _) => &[],
            }
        }
        all(target_arch = "aarch64", target_feature = "neon") => &["neon"],
        _ => &[],
    }
}

/// Those of `supported` that `SYCL_CPU_IMAGES` leaves, if it has the value `highest`.
pub(super) fn allowed(
    supported: &'static [&'static str],
    highest: Option<&str>,
) -> Result<&'static [&'static str]> {
    let Some(highest) = highest else { return Ok(supported) };
    let is_named = |name: &&str| name.eq_ignore_ascii_case(highest);
    let choices = || supported.iter().map(|name| format!("`{name}`, ")).collect::<String>();
    match supported.iter().position(is_named) {
        Some(at) => Ok(&supported[at..]),
        None if is_named(&"none") => Ok(&[]),
        None => {
            let problem = match KNOWN.iter().any(is_named) {
                true => "this processor lacks",
                false => "there is no instruction set",
            };
            Err(error!(
                Invalid,
                "SYCL_CPU_IMAGES: {problem} `{highest}`; write {}`none`, or nothing",
                choices()
            ))
        }
    }
}

/// The size of a vector register in the best of `sets`, or else in plain Rust.
pub(super) fn vector_bytes(sets: &[&str]) -> u32 {
    match sets.first() {
        Some(&"avx512") => 64,
        Some(&"avx2") => 32,
        _ => cfg_select! {
            target_feature = "avx512f" => 64,
            target_feature = "avx2" => 32,
            any(target_feature = "sse2", target_feature = "neon") => 16,
            _ => 0,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::allowed;

    #[test]
    fn the_variable_only_lowers_the_choice() {
        let both = &["avx512", "avx2"];
        assert_eq!(allowed(both, None).unwrap(), both);
        assert_eq!(allowed(both, Some("AVX2")).unwrap(), ["avx2"]);
        assert!(allowed(both, Some("None")).unwrap().is_empty());
        let refusal = |name| allowed(&["avx2"], Some(name)).unwrap_err().to_string();
        assert!(refusal("avx512").contains("this processor lacks `avx512`; write `avx2`, `none`"));
        assert!(refusal("sse").contains("there is no instruction set `sse`"));
    }
}
