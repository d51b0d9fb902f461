//! Between strings and bytes.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD, URL_SAFE_NO_PAD};
use encoding_rs::mem;
use tickscope_vm::{Args, ArrayBuffer, JsResult, JsString, Native, Units, Value, Vm, copy_bytes};

use super::bytes::{cells, range_of, with_bytes, with_bytes_mut};
use super::{Arguments, ToValue};

pub(super) static NATIVES: &[Native] = &[
    Native::method("encode", 2, |vm, args| {
        let bytes = encoded_argument(vm, args)?;
        ArrayBuffer::from_bytes(vm, &bytes).map(Value::from)
    }),
    Native::method("encodedLength", 2, |vm, args| {
        Ok(encoded_argument(vm, args)?.len().into())
    }),
    Native::method("encodeInto", 5, encode_into),
    Native::method("decode", 4, |vm, args| {
        with_bytes(args.get(0), |bytes| {
            Encoding::of(args.get(1)).decode(vm, &bytes[range_of(args, 0, 2)])
        })
    }),
    Native::method("encodingName", 1, |vm, args| {
        labelled(&args.text(vm, 0)?)
            .map(|encoding| encoding.name().to_lowercase())
            .to_value(vm)
    }),
    Native::method("decodeLabelled", 3, decode_labelled),
    Native::method("compareBytes", 2, |_, args| {
        let order = with_bytes(args.get(0), |first| {
            with_bytes(args.get(1), |second| first.cmp(second))
        });
        Ok(Value::smi(order as i32))
    }),
    Native::method("findBytes", 5, find_bytes),
    Native::method("copyBytes", 5, |_, args| {
        let target = cells(args.get(0))
            .get(args.number(1) as usize..)
            .unwrap_or_default();
        let source = &cells(args.get(2))[range_of(args, 2, 3)];
        let count = source.len().min(target.len());
        copy_bytes(&target[..count], &source[..count]);
        Ok(count.into())
    }),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
    Latin1,
    Ascii,
    Base64,
    Base64Url,
    Hex,
}

impl Encoding {
    /// By its place in the list of `js/internal/buffer/encodings.js`.
    pub(super) fn of(number: Value) -> Self {
        match number.as_number().unwrap_or(0.0) as u8 {
            1 => Self::Utf16,
            2 => Self::Latin1,
            3 => Self::Ascii,
            4 => Self::Base64,
            5 => Self::Base64Url,
            6 => Self::Hex,
            _ => Self::Utf8,
        }
    }

    pub(super) fn encode(self, units: Units<'_>) -> Cow<'_, [u8]> {
        let low_bytes = || units.iter().map(|unit| unit as u8);
        match (self, units) {
            (Self::Utf8, Units::Latin1(bytes)) if bytes.is_ascii() => Cow::Borrowed(bytes),
            (Self::Utf8, Units::Latin1(bytes)) => {
                mem::decode_latin1(bytes).into_owned().into_bytes().into()
            }
            (Self::Utf8, Units::Utf16(units)) => {
                let mut bytes = vec![0; 3 * units.len()];
                let length = mem::convert_utf16_to_utf8(units, &mut bytes);
                bytes.truncate(length);
                bytes.into()
            }
            (Self::Utf16, _) => units.iter().flat_map(u16::to_le_bytes).collect(),
            (Self::Latin1 | Self::Ascii, Units::Latin1(bytes)) => Cow::Borrowed(bytes),
            (Self::Latin1 | Self::Ascii, _) => low_bytes().collect(),
            (Self::Base64, Units::Latin1(text)) if let Ok(bytes) = STANDARD.decode(text) => {
                bytes.into()
            }
            (Self::Base64 | Self::Base64Url, _) => parse_base64(low_bytes()).into(),
            (Self::Hex, _) => {
                let digit = |index| char::from(units.get(index)? as u8).to_digit(16);
                (0..)
                    .map_while(|pair| Some((digit(2 * pair)? << 4 | digit(2 * pair + 1)?) as u8))
                    .collect()
            }
        }
    }

    pub(super) fn decode(self, vm: &mut Vm, bytes: &[u8]) -> JsResult {
        let mut string = |units: Units<'_>| {
            vm.check_string_length(units.len())?;
            Ok(JsString::new(vm, units).into())
        };
        match self {
            Self::Utf8 => encoding_rs::UTF_8
                .decode_without_bom_handling(bytes)
                .0
                .to_value(vm),
            Self::Utf16 => {
                let units: Vec<u16> = bytes
                    .as_chunks()
                    .0
                    .iter()
                    .copied()
                    .map(u16::from_le_bytes)
                    .collect();
                string(Units::Utf16(&units))
            }
            Self::Latin1 => string(Units::Latin1(bytes)),
            Self::Ascii => string(Units::Latin1(
                &bytes.iter().map(|byte| byte & 0x7f).collect::<Vec<_>>(),
            )),
            Self::Base64 => STANDARD.encode(bytes).to_value(vm),
            Self::Base64Url => URL_SAFE_NO_PAD.encode(bytes).to_value(vm),
            Self::Hex => {
                let nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
                let digits: Vec<u8> = nibbles
                    .map(|nibble| b"0123456789abcdef"[usize::from(nibble)])
                    .collect();
                string(Units::Latin1(&digits))
            }
        }
    }
}

/// As Node does it: either alphabet, other characters skipped, and an end at the first `=`.
fn parse_base64(text: impl Iterator<Item = u8>) -> Vec<u8> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        NO_PAD.with_decode_allow_trailing_bits(true),
    );
    let digits = text
        .take_while(|&byte| byte != b'=')
        .filter_map(|byte| match byte {
            b'-' | b'+' => Some(b'+'),
            b'_' | b'/' => Some(b'/'),
            _ => byte.is_ascii_alphanumeric().then_some(byte),
        });
    let mut digits: Vec<u8> = digits.collect();
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    LENIENT.decode(digits).unwrap_or_default()
}

fn encoded_argument<'a>(vm: &mut Vm, args: &Args<'_>) -> JsResult<Cow<'a, [u8]>> {
    Ok(Encoding::of(args.get(1)).encode(args.get(0).to_js_string(vm)?.units(vm)))
}

/// Writes as many whole characters as fit, and returns the count of bytes.
fn encode_into(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let bytes = encoded_argument(vm, args)?;
    let splits_character = |at: usize| match Encoding::of(args.get(1)) {
        Encoding::Utf8 => bytes.get(at).is_some_and(|byte| byte >> 6 == 2),
        Encoding::Utf16 => at % 2 == 1,
        _ => false,
    };
    let range = range_of(args, 2, 3);
    with_bytes_mut(args.get(2), |target| {
        let target = &mut target[range];
        let fitting = (0..=bytes.len().min(target.len()))
            .rfind(|&at| !splits_character(at))
            .unwrap_or(0);
        target[..fitting].copy_from_slice(&bytes[..fitting]);
        Ok(fitting.into())
    })
}

/// Takes a byte or bytes, whether to search backwards, and where to search.
fn find_bytes(_: &mut Vm, args: &Args<'_>) -> JsResult {
    let range = range_of(args, 2, 3);
    let find = |pattern: &[u8]| {
        with_bytes(args.get(2), |bytes| match args.get(1).is_truthy() {
            true => memchr::memmem::rfind(&bytes[range.clone()], pattern),
            false if pattern.len() == 1 => memchr::memchr(pattern[0], &bytes[range.clone()]),
            false => memchr::memmem::find(&bytes[range.clone()], pattern),
        })
    };
    let found = match args.get(0).as_number() {
        Some(number) => find(&[number as i64 as u8]),
        None => with_bytes(args.get(0), find),
    };
    Ok(found.map_or(Value::smi(-1), |at| (range.start + at).into()))
}

fn labelled(label: &str) -> Option<&'static encoding_rs::Encoding> {
    encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
}

/// Undefined if the bytes are malformed, and the third argument says that this is fatal.
fn decode_labelled(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let encoding = labelled(&args.text(vm, 1)?).unwrap_or(encoding_rs::UTF_8);
    with_bytes(args.get(0), |bytes| {
        let (text, is_malformed) = encoding.decode_without_bom_handling(bytes);
        (!is_malformed || !args.get(2).is_truthy())
            .then_some(&*text)
            .to_value(vm)
    })
}
