//! Builds a string from pieces.

use super::{JsString, Units};
use crate::{JsResult, Vm};

/// It stays Latin-1 until a wider unit arrives. Past the length limit it drops what it is given,
/// and `finish` throws.
#[derive(Default)]
pub struct StringBuilder {
    narrow: Vec<u8>,
    /// Once this is in use, it holds everything.
    wide: Option<Vec<u16>>,
    too_long: bool,
}

impl StringBuilder {
    pub fn new() -> Self {
        Self::default()
    }

    /// With room for this many Latin-1 units.
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            narrow: Vec::with_capacity(capacity),
            ..Self::default()
        }
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        match &self.wide {
            Some(units) => Units::Utf16(units),
            None => Units::Latin1(&self.narrow),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.units().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn truncate(&mut self, length: usize) {
        match &mut self.wide {
            Some(units) => units.truncate(length),
            None => self.narrow.truncate(length),
        }
    }

    #[inline(always)]
    pub fn push_units(&mut self, units: Units<'_>) {
        match units {
            Units::Latin1(bytes)
                if self.wide.is_none()
                    && self.narrow.len() + bytes.len() <= JsString::MAX_LENGTH =>
            {
                self.narrow.extend_from_slice(bytes);
            }
            _ => self.push_any(units),
        }
    }

    #[inline(never)]
    fn push_any(&mut self, units: Units<'_>) {
        if self.len() + units.len() > JsString::MAX_LENGTH {
            self.too_long = true;
            return;
        }
        match (&mut self.wide, units) {
            (None, Units::Latin1(bytes)) => self.narrow.extend_from_slice(bytes),
            (Some(wide), Units::Latin1(bytes)) => wide.extend(bytes.iter().map(|&b| u16::from(b))),
            (Some(wide), Units::Utf16(units)) => wide.extend_from_slice(units),
            (None, Units::Utf16(narrowable)) if units.fits_latin1() => {
                self.narrow
                    .extend(narrowable.iter().map(|&unit| unit as u8));
            }
            (None, Units::Utf16(units)) => {
                let narrow = std::mem::take(&mut self.narrow);
                let mut wide =
                    Vec::with_capacity(narrow.capacity().max(narrow.len() + units.len()));
                wide.extend(narrow.into_iter().map(u16::from));
                wide.extend_from_slice(units);
                self.wide = Some(wide);
            }
        }
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) => self.push_units(Units::Latin1(&[byte])),
            Err(_) => self.push_units(Units::Utf16(&[unit])),
        }
    }

    /// Takes surrogates too.
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point) {
            Some(character) => self.push_units(Units::Utf16(character.encode_utf16(&mut [0; 2]))),
            None => self.push_unit(code_point as u16),
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.push_units(Units::Latin1(text.as_bytes()));
        } else {
            text.encode_utf16().for_each(|unit| self.push_unit(unit));
        }
    }

    #[inline]
    pub fn push_string(&mut self, vm: &mut Vm, string: JsString) {
        self.push_units(string.units(vm));
    }

    /// Throws if the string has become too long. Long loops call it to stop early.
    #[inline]
    pub fn check(&self, vm: &mut Vm) -> JsResult<()> {
        vm.check_string_length(if self.too_long { usize::MAX } else { 0 })
    }

    pub fn finish(&self, vm: &mut Vm) -> JsResult<JsString> {
        self.check(vm)?;
        Ok(JsString::new(vm, self.units()))
    }
}
