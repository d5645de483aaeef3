//! The variables that choose devices and mechanisms.

use offload_double::{Device, Script};

use crate::harness::{CPU, NO_UR, Printed, SyclLs, three_gpus};

const OURS: &str = "SYCL_DEVICE_SELECTOR";
const ONEAPI: &str = "ONEAPI_DEVICE_SELECTOR";
const MECHANISM: &str = "SYCL_MECHANISM";

const EVERYTHING: &[&str] = &["cuda:0=A cuda:1=B", "hip:0=C", CPU];

fn with(name: &str, value: &str) -> SyclLs {
    SyclLs::on(three_gpus()).env(name, value)
}

#[test]
fn terms_select_devices_which_keep_their_numbers() {
    let cases: &[(&str, &[&str])] = &[
        ("", EVERYTHING),
        (";", EVERYTHING),
        ("*:*", EVERYTHING),
        ("cuda:*", &["cuda:0=A cuda:1=B"]),
        ("cuda:1", &["cuda:1=B"]),
        ("cuda:1,,0;", &["cuda:0=A cuda:1=B"]),
        ("native_cpu:*;hip:gpu", &["hip:0=C", CPU]),
        ("*:0", &["cuda:0=A", "hip:0=C", CPU]),
        ("*:gpu", &["cuda:0=A cuda:1=B", "hip:0=C"]),
        ("offload:*", &["cuda:0=A cuda:1=B", "hip:0=C"]),
        ("*:cpu", &[CPU]),
        ("*:*;!*:gpu", &[CPU]),
        ("!cuda:0;!hip:*", &["cuda:1=B", CPU]),
        ("cuda:*;!cuda:1", &["cuda:0=A"]),
        ("cuda:2", &[]),
        ("*:fpga;opencl:*;level_zero:*", &[]),
        ("cuda:0.1,0.*,*.*,0.0.0", &[]),
        (" CUDA : 1 ;\tNative_Cpu:CPU ; ! Hip : * ", &["cuda:1=B", CPU]),
    ];
    for variable in [OURS, ONEAPI] {
        for &(selector, expected) in cases {
            assert_eq!(
                with(variable, selector).json().devices(),
                expected,
                "{variable}={selector}"
            );
        }
    }
}

#[test]
fn a_skipped_device_takes_no_number() {
    let script = (Script::new().device(Device::cuda().failing_platform()))
        .device(Device::cuda().name("A"))
        .device(Device::cuda().name("B").platform(1));
    assert_eq!(SyclLs::on(script).env(OURS, "cuda:1").json().devices(), ["cuda:1=B"]);
}

#[track_caller]
fn assert_refused(variable: &str, value: &str, words: &[&str]) {
    for arguments in [&[][..], &["--json"]] {
        let Printed { code, stdout, stderr } = with(variable, value).run(arguments);
        assert_eq!((code, &*stdout), (Some(1), ""), "{variable}={value}");
        assert!(stderr.contains(variable), "{stderr}");
        assert!(words.iter().all(|word| stderr.contains(word)), "{words:?} are not in: {stderr}");
    }
}

#[test]
fn a_bad_term_is_quoted_with_the_valid_words() {
    for term in ["*:acc", "XCuda:gpu", "cuda:", "cuda", "cuda:0:1", "cuda:gpu.0", "cuda:0.0.0.0"] {
        for variable in [OURS, ONEAPI] {
            let words = [&format!("`{term}`"), "native_cpu", "fpga"];
            assert_refused(variable, &format!("*:cpu; {term}"), &words);
        }
    }
    assert_refused(OURS, "!cuda:0;*:*", &["`*:*`", "must come last"]);
}

#[test]
fn oneapis_variable_is_read_only_when_ours_says_nothing() {
    for blank in ["", " \t"] {
        assert_eq!(with(ONEAPI, "hip:*").env(OURS, blank).json().devices(), ["hip:0=C"]);
    }
    for ignored in ["hip:*", "nonsense"] {
        assert_eq!(with(ONEAPI, ignored).env(OURS, "cuda:0").json().devices(), ["cuda:0=A"]);
    }
}

#[test]
fn the_variables_in_force_are_noted() {
    let note = |sycl_ls: SyclLs| sycl_ls.run(&[]).stderr;
    let both = note(with(ONEAPI, "hip:*").env(OURS, "cuda:0"));
    assert!(both.contains("SYCL_DEVICE_SELECTOR=cuda:0") && !both.contains(ONEAPI), "{both}");
    assert!(note(with(ONEAPI, "hip:*").env(OURS, " ")).contains("ONEAPI_DEVICE_SELECTOR=hip:*"));
    assert!(note(with(MECHANISM, "ur")).contains("SYCL_MECHANISM=ur"));
    assert_eq!(note(with(OURS, " ").env(MECHANISM, "")), "");
}

#[test]
fn a_selector_that_wants_no_gpu_leaves_the_driver_alone() {
    let failing = || SyclLs::on(three_gpus().init_fails_after(0));
    assert_eq!(failing().env(OURS, "native_cpu:*").json().reasons(), [""; 0]);
    failing().env(OURS, "cuda:*").json().assert_one_skipped(&["olInit"]);
}

#[test]
fn mechanisms_are_a_list_in_any_case_and_spacing() {
    for list in ["", " ", ",", "liboffload", " LibOffload ", "UR , direct,liboffload,,liboffload"] {
        assert_eq!(with(MECHANISM, list).json().devices(), EVERYTHING, "{list}");
    }
}

#[test]
fn no_mechanism_hides_the_cpu() {
    for list in ["ur", " Direct ", "builtin"] {
        let listing = with(MECHANISM, list).json();
        assert_eq!(listing.devices(), [CPU], "{list}");
        assert_eq!(listing.0["platforms"][0]["mechanism"], "builtin");
    }
    let listing = with(MECHANISM, "ur").json();
    let [reason] = listing.all_reasons()[..] else { panic!("{listing:?}") };
    assert!(reason.contains(NO_UR) && reason.contains("SYCL_UR_PATH"), "{reason}");
}

#[test]
fn a_bad_mechanism_is_quoted_with_the_valid_words() {
    assert_refused(MECHANISM, "liboffload, Cuda", &["`Cuda`", "liboffload", "direct", "ur"]);
}
