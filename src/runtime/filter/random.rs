//! Random settings, against what their terms say.

use fastrand::Rng;

use super::*;
use crate::value::error::Errc;

type Found = (Backend, Mechanism, DeviceType, usize);
/// What is written, and which devices it means.
type Word = (&'static str, fn(Found) -> bool);

const BACKENDS: [Word; 7] = [
    ("*", |_| true),
    ("cuda", |it| it.0 == Backend::Cuda),
    ("hip", |it| it.0 == Backend::Hip),
    ("level_zero", |it| it.0 == Backend::LevelZero),
    ("opencl", |it| it.0 == Backend::OpenCl),
    ("native_cpu", |it| it.0 == Backend::NativeCpu),
    ("offload", |it| it.1 == Mechanism::Liboffload),
];

const DEVICES: [Word; 8] = [
    ("*", |_| true),
    ("cpu", |it| it.2 == DeviceType::Cpu),
    ("gpu", |it| it.2 == DeviceType::Gpu),
    ("fpga", |it| it.2 == DeviceType::Accelerator),
    ("0", |it| it.3 == 0),
    ("1", |it| it.3 == 1),
    ("0.1", |_| false),
    ("*.*.*", |_| false),
];

struct Written {
    rejects: bool,
    backend: Word,
    devices: Vec<Word>,
}

/// Terms, and their text in any case and with any spacing.
fn setting(random: &mut Rng) -> (Vec<Written>, String) {
    let (mut terms, mut tokens) = (Vec::new(), Vec::new());
    let accepting = random.usize(0..3);
    for at in 0..accepting + random.usize(0..3) {
        let (rejects, backend) = (at >= accepting, random.choice(BACKENDS).unwrap());
        let devices = Vec::from_iter((0..random.u8(1..4)).flat_map(|_| random.choice(DEVICES)));
        tokens.extend([if rejects { "!" } else { "" }, backend.0, ":"]);
        tokens.extend(devices.iter().flat_map(|device| [device.0, ","]));
        *tokens.last_mut().unwrap() = ";";
        terms.push(Written { rejects, backend, devices });
    }
    let dress = |token: &str| {
        let token = if random.bool() { token.to_uppercase() } else { token.into() };
        token + random.choice(["", "", " ", "\t"]).unwrap()
    };
    (terms, tokens.into_iter().map(dress).collect())
}

fn any_device(random: &mut Rng) -> Found {
    let types = [DeviceType::Cpu, DeviceType::Gpu, DeviceType::Accelerator];
    let mechanism = random.choice([Mechanism::Liboffload, Mechanism::Direct]).unwrap();
    let backend = Backend::ALL[random.usize(0..Backend::ALL.len())];
    (backend, mechanism, random.choice(types).unwrap(), random.usize(0..3))
}

#[test]
fn a_device_exists_if_a_term_accepts_it_and_none_rejects_it() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..2000 {
        let (terms, text) = setting(random);
        let filter = Filter::parse("SELECTOR", &text).unwrap();
        let found @ (backend, mechanism, device_type, index) = any_device(random);
        let means =
            |term: &Written| term.backend.1(found) && term.devices.iter().any(|it| it.1(found));
        let (rejecting, accepting): (Vec<_>, Vec<_>) = terms.iter().partition(|term| term.rejects);
        let exists = (accepting.is_empty() || accepting.into_iter().any(means))
            && !rejecting.into_iter().any(means);
        assert_eq!(filter.accepts(backend, mechanism, device_type, index), exists, "{text}");
        assert!(!exists || filter.may_accept(backend, mechanism), "{text}");
    }
}

#[test]
fn a_mistyped_setting_is_refused_with_one_of_its_terms_or_still_parses() {
    let (random, mut refused) = (&mut Rng::with_seed(2), 0);
    for _ in 0..2000 {
        let mut letters = Vec::from_iter(setting(random).1.chars());
        for _ in 0..random.u8(1..4) {
            let (at, any) = (random.usize(0..=letters.len()), random.char(..));
            let typo = random.choice([any, '!', ':', ';', ',', '.', '*', '-', '9', '\0', 'İ']);
            let end = letters.len().min(at + random.usize(0..3));
            letters.splice(at..end, typo.filter(|_| random.bool()));
        }
        let text = String::from_iter(letters);
        let Err(error) = Filter::parse("SELECTOR", &text) else {
            assert!(text.chars().all(|it| it.is_ascii_graphic() || it.is_whitespace()), "{text:?}");
            continue;
        };
        let quotes =
            |term: &str| error.to_string().contains(&format!("bad term `{}`", term.trim()));
        assert!(error.code() == Errc::Invalid && text.split(';').any(quotes), "{error}");
        refused += 1;
    }
    assert!(refused > 1000, "{refused}");
}
