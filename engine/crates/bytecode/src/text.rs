//! JavaScript string contents, which need not be valid Unicode.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A sequence of UTF-16 code units. It is `Latin1` whenever every unit fits a byte, so equal
/// texts compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Text {
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
}

impl Text {
    pub fn from_units(units: &[u16]) -> Self {
        let bytes: Result<Box<[u8]>, _> = units.iter().map(|&unit| u8::try_from(unit)).collect();
        bytes.map_or_else(|_| Self::Utf16(units.into()), Self::Latin1)
    }

    pub fn to_units(&self) -> Vec<u16> {
        match self {
            Self::Latin1(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
            Self::Utf16(units) => units.to_vec(),
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        if text.is_ascii() {
            return Self::Latin1(text.as_bytes().into());
        }
        Self::from_units(&text.encode_utf16().collect::<Vec<_>>())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from_utf16_lossy(&self.to_units()))
    }
}
