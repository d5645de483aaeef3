//! `SYCL_DEVICE_SELECTOR`, which has `ONEAPI_DEVICE_SELECTOR`'s grammar.
//!
//! Terms are joined by `;`, and each is `[!]backend:device[,device...]`.

use std::fmt;

use crate::value::error::{Result, error};
use crate::value::properties::{Backend, DeviceType, Mechanism};

/// Which devices exist. The default accepts them all.
#[derive(Debug, Default)]
pub(super) struct Filter {
    /// `NAME=text`, for messages.
    setting: Option<String>,
    accepted: Vec<Term>,
    rejected: Vec<Term>,
}

/// One backend with one device; a term with several devices makes several.
#[derive(Clone, Copy, Debug)]
struct Term {
    backend: BackendPattern,
    device: DevicePattern,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum BackendPattern {
    Any,
    One(Backend),
    /// Unified Runtime's name for whatever liboffload reaches.
    Offload,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum DevicePattern {
    Any,
    Type(DeviceType),
    Index(usize),
    /// Affinity domains of a device. No device here has any, so it matches nothing.
    SubDevices,
}

impl Filter {
    pub(super) fn parse(variable: &str, text: &str) -> Result<Self> {
        let mut filter = Self { setting: Some(format!("{variable}={text}")), ..Self::default() };
        for written in text.split(';').map(str::trim).filter(|term| !term.is_empty()) {
            filter.add(&written.to_ascii_lowercase()).map_err(|problem| {
                error!(
                    Invalid,
                    "{variable}: bad term `{written}`: {problem}. A term is \
                     `[!]backend:device[,device...]`, and terms are joined by `;`. \
                     Backends: *, cuda, hip, level_zero, opencl, native_cpu, offload. \
                     Devices: *, cpu, gpu, fpga, or a number such as 0, 0.1 or 0.*"
                )
            })?;
        }
        Ok(filter)
    }

    fn add(&mut self, term: &str) -> Result<(), String> {
        let (list, term) = match term.strip_prefix('!') {
            Some(rest) => (&mut self.rejected, rest),
            None if self.rejected.is_empty() => (&mut self.accepted, term),
            None => return Err("it follows a term with `!`, and those must come last".into()),
        };
        let [backend, devices] = term.split(':').collect::<Vec<_>>()[..] else {
            return Err("it needs exactly one colon".into());
        };
        let backend = BackendPattern::parse(backend.trim())?;
        let before = list.len();
        for device in devices.split(',').map(str::trim).filter(|device| !device.is_empty()) {
            list.push(Term { backend, device: DevicePattern::parse(device)? });
        }
        if list.len() == before { Err("it names no device".into()) } else { Ok(()) }
    }

    pub(super) fn accepts(
        &self,
        backend: Backend,
        mechanism: Mechanism,
        device_type: DeviceType,
        index: usize,
    ) -> bool {
        let matches = |term: &Term| {
            term.backend.matches(backend, mechanism)
                && [
                    DevicePattern::Any,
                    DevicePattern::Type(device_type),
                    DevicePattern::Index(index),
                ]
                .contains(&term.device)
        };
        (self.accepted.is_empty() || self.accepted.iter().any(matches))
            && !self.rejected.iter().any(matches)
    }

    /// Whether any device of this backend could be accepted; if not, its driver is left alone.
    pub(super) fn may_accept(&self, backend: Backend, mechanism: Mechanism) -> bool {
        let applies = |term: &Term| term.backend.matches(backend, mechanism);
        (self.accepted.is_empty() || self.accepted.iter().any(applies))
            && !self.rejected.iter().any(|term| applies(term) && term.device == DevicePattern::Any)
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.setting.as_deref().unwrap_or_default())
    }
}

impl BackendPattern {
    fn parse(word: &str) -> Result<Self, String> {
        match word {
            "" => Err("it names no backend".into()),
            "*" => Ok(Self::Any),
            "offload" => Ok(Self::Offload),
            _ => (Backend::ALL.iter().find(|backend| backend.word() == word))
                .map(|&backend| Self::One(backend))
                .ok_or_else(|| format!("`{word}` is not a backend")),
        }
    }

    fn matches(self, backend: Backend, mechanism: Mechanism) -> bool {
        match self {
            Self::Any => true,
            Self::One(one) => one == backend,
            Self::Offload => mechanism == Mechanism::Liboffload,
        }
    }
}

impl DevicePattern {
    fn parse(word: &str) -> Result<Self, String> {
        let levels = word.split('.').map(|level| match level.trim() {
            "*" => Ok(Self::Any),
            "cpu" => Ok(Self::Type(DeviceType::Cpu)),
            "gpu" => Ok(Self::Type(DeviceType::Gpu)),
            "fpga" => Ok(Self::Type(DeviceType::Accelerator)),
            level => {
                level.parse().map(Self::Index).map_err(|_| format!("`{word}` is not a device"))
            }
        });
        let levels = levels.collect::<Result<Vec<_>, _>>()?;
        let numbers_a_wildcard = |pair: &[Self]| matches!(pair, [Self::Any, Self::Index(_)]);
        match levels[..] {
            [device] => Ok(device),
            [_, _, _, _, ..] => Err(format!("`{word}` has more than three levels")),
            _ if levels.iter().any(|level| matches!(level, Self::Type(_))) => {
                Err(format!("`{word}` mixes a device type with sub-devices"))
            }
            _ if levels.windows(2).any(numbers_a_wildcard) => {
                Err(format!("`{word}` has a number after a wildcard"))
            }
            _ => Ok(Self::SubDevices),
        }
    }
}

#[cfg(test)]
mod random;

#[cfg(test)]
mod tests {
    use super::*;

    /// The devices that `text` leaves, from two NVIDIA GPUs, an AMD one and the CPU.
    fn left_by(text: &str) -> String {
        let filter = Filter::parse("SELECTOR", text).unwrap();
        let devices = [
            (Backend::Cuda, Mechanism::Liboffload, DeviceType::Gpu, 0),
            (Backend::Cuda, Mechanism::Liboffload, DeviceType::Gpu, 1),
            (Backend::Hip, Mechanism::Direct, DeviceType::Gpu, 0),
            (Backend::NativeCpu, Mechanism::Builtin, DeviceType::Cpu, 0),
        ];
        let left = devices.into_iter().filter(|&(backend, mechanism, device_type, index)| {
            let accepted = filter.accepts(backend, mechanism, device_type, index);
            assert!(!accepted || filter.may_accept(backend, mechanism), "{text}");
            accepted
        });
        left.map(|(backend, .., index)| format!("{backend}{index}")).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn terms_select_devices() {
        for (text, expected) in [
            ("", "cuda0 cuda1 hip0 native_cpu0"),
            (";;", "cuda0 cuda1 hip0 native_cpu0"),
            ("*:*", "cuda0 cuda1 hip0 native_cpu0"),
            ("cuda:*", "cuda0 cuda1"),
            ("cuda:1", "cuda1"),
            ("cuda:1,,0;", "cuda0 cuda1"),
            ("cuda:1;cuda:0", "cuda0 cuda1"),
            ("*:0", "cuda0 hip0 native_cpu0"),
            ("*:cpu;hip:gpu", "hip0 native_cpu0"),
            ("*:fpga", ""),
            ("opencl:*;level_zero:gpu", ""),
            ("offload:*", "cuda0 cuda1"),
            ("*:*;!*:gpu", "native_cpu0"),
            ("!cuda:0;!hip:*", "cuda1 native_cpu0"),
            ("cuda:0;!cuda:0", ""),
            ("cuda:0.1,0.*,0.0.0;*:*.*,*.*.*", ""),
            ("!cuda:0.*", "cuda0 cuda1 hip0 native_cpu0"),
            (" CUDA : 1 , Cpu ;\tNative_CPU:* ; ! hip : * \r", "cuda1 native_cpu0"),
        ] {
            assert_eq!(left_by(text), expected, "{text}");
        }
    }

    #[test]
    fn a_bad_term_is_quoted_with_the_valid_words() {
        for term in [
            "*:acc",
            "xcuda:gpu",
            "cuda:",
            "cuda:,",
            ":gpu",
            "cuda",
            "cuda:0:1",
            "cuda:gpu.0",
            "cuda:gpu.*",
            "cuda:*.0",
            "cuda:0.*.1",
            "cuda:0.0.0.0",
            "cuda:0.",
            "cuda:1x",
            "cuda:-1",
            "cuda:0 1",
            "!!cuda:*",
            "!",
            "Host:*",
            "cuda:99999999999999999999999",
        ] {
            let message =
                Filter::parse("SELECTOR", &format!("*:cpu;{term}")).unwrap_err().to_string();
            assert!(message.starts_with(&format!("SELECTOR: bad term `{term}`")), "{message}");
            assert!(Backend::ALL.iter().all(|backend| message.contains(backend.word())));
        }
        let message = Filter::parse("SELECTOR", "!cuda:0;*:*").unwrap_err().to_string();
        assert!(message.contains("`*:*`") && message.contains("must come last"), "{message}");
    }
}
