//! The kinds of finding, and the exemptions from them.

use std::str::FromStr;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Checks: u8 {
        const RACE = 1;
        const DIVERGENCE = 2;
        const UNINITIALIZED = 4;
        const PERMISSION = 8;
    }
}

impl Checks {
    pub fn without_exemptions(exemptions: &[Exemption], kernel_name: &str) -> Self {
        let applicable = exemptions.iter().filter(|it| it.kernel_name.as_ref().is_none_or(|name| name == kernel_name));
        applicable.fold(Self::all(), |checks, exemption| checks - exemption.checks)
    }

    pub(crate) fn list_names(self) -> String {
        Vec::from_iter(self.iter_names().map(|(name, _)| name.to_lowercase())).join(", ")
    }

    fn parse_name(name: &str) -> Option<Self> {
        Self::all().iter().find(|check| check.list_names() == name).or((name == "all").then(Self::all))
    }
}

/// `KIND`, `KERNEL` or `KERNEL:KIND`.
#[derive(Clone, Debug)]
pub struct Exemption {
    kernel_name: Option<String>,
    checks: Checks,
}

impl FromStr for Exemption {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kernel_name, kind) = match text.split_once(':') {
            Some((kernel_name, kind)) => (Some(kernel_name), kind),
            None if Checks::parse_name(text).is_some() => (None, text),
            None => (Some(text), "all"),
        };
        if kernel_name == Some("") {
            return Err("each exemption must name a kernel or a kind of finding".into());
        }
        let checks = Checks::parse_name(kind)
            .ok_or_else(|| format!("the kind '{kind}' is not one of {}, all", Checks::all().list_names()))?;
        Ok(Self { kernel_name: kernel_name.map(String::from), checks })
    }
}
