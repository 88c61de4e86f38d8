//! The value of a query, with the width that OpenCL specifies.

use crate::{Error, error};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Info {
    /// Also booleans, enumerations and the bits of a status.
    Uint(u32),
    /// Also bit fields.
    Ulong(u64),
    Size(usize),
    Sizes(Vec<usize>),
    Text(String),
    /// Names, each with a packed `cl_version`.
    Versions(Vec<(String, u32)>),
}

impl Info {
    pub fn number(&self) -> Option<u64> {
        match *self {
            Self::Uint(number) => Some(number.into()),
            Self::Ulong(number) => Some(number),
            Self::Size(number) => Some(number as u64),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl From<bool> for Info {
    fn from(value: bool) -> Self {
        Self::Uint(value.into())
    }
}

impl From<&str> for Info {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

pub(crate) fn create_unknown_key_error(object: &str, key: u32) -> Error {
    error!(INVALID_VALUE, "{key:#x} is not a valid info key for {object}")
}
