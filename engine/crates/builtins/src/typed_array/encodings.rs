//! `Uint8Array` to and from base64 and hex.

use std::cell::Cell;

use tickscope_vm::{
    Args, ElementType, JsResult, JsString, Name, Native, Object, TypedArray, Units, Value, Vm, name,
};

use super::validated_length;
use crate::buffer::require_mutable;

pub(super) static STATICS: [Native; 2] = [
    Native::method("fromBase64", 1, |vm, args| {
        decode_to_new(vm, args, Encoding::base64_from_options)
    }),
    Native::method("fromHex", 1, |vm, args| {
        decode_to_new(vm, args, Encoding::hex)
    }),
];

pub(super) static METHODS: [Native; 4] = [
    Native::method("toBase64", 0, to_base64),
    Native::method("setFromBase64", 1, |vm, args| {
        decode_into_this(vm, args, Encoding::base64_from_options)
    }),
    Native::method("toHex", 0, to_hex),
    Native::method("setFromHex", 1, |vm, args| {
        decode_into_this(vm, args, Encoding::hex)
    }),
];

type Alphabet = [u8; 64];

const BASE64: &Alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const BASE64_URL: &Alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

#[derive(Clone, Copy, PartialEq, Eq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

#[derive(Clone, Copy)]
enum Encoding {
    Base64(&'static Alphabet, LastChunk),
    Hex,
}

fn option(vm: &mut Vm, options: Value, name: &'static Name) -> JsResult {
    match options.as_object() {
        Some(options) => options.get(vm, name),
        None if options.is_undefined() => Ok(options),
        None => Err(vm.type_error("options must be an object")),
    }
}

/// The choice that an option names. The first is the default.
fn choose<T: Copy>(
    vm: &mut Vm,
    options: Value,
    name: &'static Name,
    choices: &[(&str, T)],
) -> JsResult<T> {
    let value = option(vm, options, name)?;
    let text = value.as_string().map(|text| text.units(vm));
    let chosen = choices
        .iter()
        .find(|(choice, _)| value.is_undefined() || text == Some(Units::Latin1(choice.as_bytes())));
    chosen
        .map(|&(_, choice)| choice)
        .ok_or_else(|| vm.type_error(format!("invalid option {value:?}")))
}

fn alphabet(vm: &mut Vm, options: Value) -> JsResult<&'static Alphabet> {
    choose(
        vm,
        options,
        name!("alphabet"),
        &[("base64", BASE64), ("base64url", BASE64_URL)],
    )
}

impl Encoding {
    fn hex(_: &mut Vm, _: Value) -> JsResult<Self> {
        Ok(Self::Hex)
    }

    fn base64_from_options(vm: &mut Vm, options: Value) -> JsResult<Self> {
        let alphabet = alphabet(vm, options)?;
        let choices = [
            ("loose", LastChunk::Loose),
            ("strict", LastChunk::Strict),
            ("stop-before-partial", LastChunk::StopBeforePartial),
        ];
        Ok(Self::Base64(
            alphabet,
            choose(vm, options, name!("lastChunkHandling"), &choices)?,
        ))
    }

    /// Decodes until `room` bytes would be exceeded.
    fn decode(self, text: Units<'_>, room: usize) -> Decoded {
        let mut decoded = Decoded::default();
        let outcome = match self {
            Self::Base64(alphabet, last_chunk) => {
                decoded.read_base64(text, room, alphabet, last_chunk)
            }
            Self::Hex => decoded.read_hex(text, room),
        };
        decoded.error = outcome.err();
        decoded
    }
}

/// What was decoded, up to any error.
#[derive(Default)]
struct Decoded {
    read: usize,
    bytes: Vec<u8>,
    error: Option<&'static str>,
}

impl Decoded {
    /// FromHex.
    fn read_hex(&mut self, text: Units<'_>, room: usize) -> Result<(), &'static str> {
        const ERROR: &str = "Input string must contain hex characters in even length";
        if !text.len().is_multiple_of(2) {
            return Err(ERROR);
        }
        let digit = |index: usize| {
            char::from_u32(text.at(index).into())
                .and_then(|digit| digit.to_digit(16))
                .ok_or(ERROR)
        };
        while self.read < text.len() && self.bytes.len() < room {
            self.bytes
                .push((digit(self.read)? << 4 | digit(self.read + 1)?) as u8);
            self.read += 2;
        }
        Ok(())
    }

    /// FromBase64.
    fn read_base64(
        &mut self,
        text: Units<'_>,
        room: usize,
        alphabet: &Alphabet,
        last_chunk: LastChunk,
    ) -> Result<(), &'static str> {
        const INVALID: &str = "Found a character that cannot be part of a valid base64 string.";
        const INCOMPLETE: &str = "The base64 input terminates with an incomplete chunk.";
        const EXTRA_BITS: &str = "The base64 input terminates with non-zero padding bits.";
        const PADDING: u16 = b'=' as u16;
        let mut values = [None; 128];
        for (value, &character) in (0u32..).zip(alphabet) {
            values[usize::from(character)] = Some(value);
        }
        let is_space = |unit: u16| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_whitespace());
        let mut units = text.iter().enumerate().filter(|&(_, unit)| !is_space(unit));
        // The digits of a chunk, and how many there are.
        let (mut chunk, mut count) = (0u32, 0);
        let is_padded = loop {
            if self.bytes.len() == room {
                return Ok(());
            }
            let (index, unit) = match units.next() {
                None => break false,
                Some((_, PADDING)) => break true,
                Some(found) => found,
            };
            let value = values
                .get(usize::from(unit))
                .copied()
                .flatten()
                .ok_or(INVALID)?;
            if count > room - self.bytes.len() {
                return Ok(());
            }
            (chunk, count) = (chunk << 6 | value, count + 1);
            if count == 4 {
                self.bytes.extend(&chunk.to_be_bytes()[1..]);
                (self.read, chunk, count) = (index + 1, 0, 0);
            }
        };
        let may_stop = last_chunk == LastChunk::StopBeforePartial;
        if is_padded {
            let rest = [units.next(), units.next()].map(|found| found.map(|(_, unit)| unit));
            match (count, rest) {
                (2, [None, _]) if may_stop => return Ok(()),
                (2, [Some(PADDING), None]) | (3, [None, _]) => {}
                _ => return Err(INVALID),
            }
        } else if count > 0 && may_stop {
            return Ok(());
        } else if count == 1 || count > 0 && last_chunk == LastChunk::Strict {
            return Err(INCOMPLETE);
        }
        if count > 0 {
            let bytes = (chunk << (6 * (4 - count))).to_be_bytes();
            if last_chunk == LastChunk::Strict && bytes[count] != 0 {
                return Err(EXTRA_BITS);
            }
            self.bytes.extend(&bytes[1..count]);
        }
        self.read = text.len();
        Ok(())
    }

    /// Stores the bytes, even if it then throws.
    fn write_to(&self, vm: &mut Vm, view: TypedArray) -> JsResult<()> {
        for (cell, &byte) in view.bytes().iter().zip(&self.bytes) {
            cell.set(byte);
        }
        self.error
            .map_or(Ok(()), |message| Err(vm.syntax_error(message)))
    }
}

/// ValidateUint8Array.
fn this_bytes(vm: &mut Vm, args: &Args<'_>) -> JsResult<TypedArray> {
    let view = args
        .this
        .cast::<TypedArray>()
        .filter(|view| view.element_type() == ElementType::Uint8);
    view.ok_or_else(|| args.wrong_receiver(vm))
}

fn input(vm: &mut Vm, args: &Args<'_>) -> JsResult<JsString> {
    args.get(0)
        .as_string()
        .ok_or_else(|| vm.type_error("input argument must be a string"))
}

type EncodingFromOptions = fn(&mut Vm, Value) -> JsResult<Encoding>;

fn decode_to_new(vm: &mut Vm, args: &Args<'_>, encoding: EncodingFromOptions) -> JsResult {
    let text = input(vm, args)?;
    let decoded = encoding(vm, args.get(1))?.decode(text.units(vm), usize::MAX);
    let view = TypedArray::allocate(vm, ElementType::Uint8, decoded.bytes.len() as u64)?;
    decoded.write_to(vm, view)?;
    Ok(view.into())
}

fn decode_into_this(vm: &mut Vm, args: &Args<'_>, encoding: EncodingFromOptions) -> JsResult {
    let view = this_bytes(vm, args)?;
    require_mutable(vm, args, view.buffer())?;
    let text = input(vm, args)?;
    let encoding = encoding(vm, args.get(1))?;
    let room = validated_length(vm, args, view)?;
    let decoded = encoding.decode(text.units(vm), room);
    decoded.write_to(vm, view)?;
    let result = Object::new(vm);
    result.create_data_property(vm, name!("read"), decoded.read)?;
    result.create_data_property(vm, name!("written"), decoded.bytes.len())?;
    Ok(result.into())
}

fn to_base64(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let view = this_bytes(vm, args)?;
    let alphabet = alphabet(vm, args.get(0))?;
    let omits_padding = option(vm, args.get(0), name!("omitPadding"))?.is_truthy();
    let length = validated_length(vm, args, view)?;
    let (digits, padded) = ((4 * length).div_ceil(3), 4 * length.div_ceil(3));
    vm.check_string_length(padded)?;
    let mut text = Vec::with_capacity(padded);
    for chunk in view.bytes().chunks(3) {
        let bits = (0..3).fold(0, |bits, index| {
            bits << 8 | usize::from(chunk.get(index).map_or(0, Cell::get))
        });
        text.extend([18, 12, 6, 0].map(|shift| alphabet[bits >> shift & 63]));
    }
    text[digits..].fill(b'=');
    let end = if omits_padding { digits } else { padded };
    Ok(JsString::new(vm, Units::Latin1(&text[..end])).into())
}

fn to_hex(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let view = this_bytes(vm, args)?;
    let length = validated_length(vm, args, view)?;
    vm.check_string_length(2 * length)?;
    let digits_of = |byte: &Cell<u8>| {
        [byte.get() >> 4, byte.get() & 15].map(|digit| DIGITS[usize::from(digit)])
    };
    let text: Vec<u8> = view.bytes().iter().flat_map(digits_of).collect();
    Ok(JsString::new(vm, Units::Latin1(&text)).into())
}
