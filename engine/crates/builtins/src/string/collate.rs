//! `localeCompare`, in one order for every locale.
//!
//! It follows the Unicode Collation Algorithm: letters decide first, then accents, then case. Its
//! weights agree with the root locale's for ASCII and the common Latin letters; other characters
//! sort by code point. Of the options, it honours `numeric` and `sensitivity`.

use std::cmp::Ordering;

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_normalizer::properties::CanonicalCombiningClassMapBorrowed;
use tickscope_vm::{Args, JsResult, Units, Value, Vm, name};

use super::this_string;

/// In order. Other symbols follow these, then digits, then letters.
const PUNCTUATION: &[u8] = b"\t\n\x0b\x0c\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
const SYMBOLS: u32 = 0x100;
const DIGITS: u32 = 0x20_0000;
const LETTERS: u32 = 0x4000_0000;

/// In order: acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot,
/// stroke, cedilla, ogonek and macron. Other marks follow these.
const ACCENTS: [char; 14] = [
    '\u{301}', '\u{300}', '\u{306}', '\u{302}', '\u{30c}', '\u{30a}', '\u{308}', '\u{30b}',
    '\u{303}', '\u{307}', '\u{338}', '\u{327}', '\u{328}', '\u{304}',
];

/// Zero for the control characters, which are ignored.
static ASCII_WEIGHTS: [u32; 128] = {
    let mut weights = [0; 128];
    let mut index = 0;
    while index < PUNCTUATION.len() {
        weights[PUNCTUATION[index] as usize] = index as u32 + 1;
        index += 1;
    }
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_digit() {
            weights[byte as usize] = DIGITS + (byte - b'0') as u32;
        } else if byte.is_ascii_alphabetic() {
            weights[byte as usize] = LETTERS + byte.to_ascii_lowercase() as u32;
        }
        byte += 1;
    }
    weights
};

#[derive(Clone, Copy, PartialEq)]
struct Options {
    /// Runs of digits compare as numbers.
    numeric: bool,
    accents: bool,
    case: bool,
}

impl Options {
    const DEFAULT: Self = Self {
        numeric: false,
        accents: true,
        case: true,
    };

    fn read(vm: &mut Vm, options: Value) -> JsResult<Self> {
        let Some(options) = options.as_object() else {
            return Ok(Self::DEFAULT);
        };
        let numeric = options.get(vm, name!("numeric"))?.is_truthy();
        let Some(sensitivity) = options.get(vm, name!("sensitivity"))?.defined() else {
            return Ok(Self {
                numeric,
                ..Self::DEFAULT
            });
        };
        let (accents, case) = match sensitivity.to_js_string(vm)?.to_string().as_str() {
            "base" => (false, false),
            "accent" => (true, false),
            "case" => (false, true),
            "variant" => (true, true),
            _ => {
                return Err(vm.range_error(format!(
                    "Value {sensitivity:?} out of range for Intl.Collator options property sensitivity"
                )));
            }
        };
        Ok(Self {
            numeric,
            accents,
            case,
        })
    }
}

/// A string's weights at each level. The derived order compares level by level.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    letters: Vec<u32>,
    accents: Vec<u32>,
    is_upper: Vec<bool>,
}

impl SortKey {
    fn new(units: Units<'_>, options: Options) -> Self {
        let mut key = Self::default();
        let text = units.to_string();
        let decomposed = DecomposingNormalizerBorrowed::new_nfd().normalize(&text);
        let mut rest = &*decomposed;
        while let Some(character) = rest.chars().next() {
            let length = if options.numeric && character.is_ascii_digit() {
                let length = rest.bytes().take_while(u8::is_ascii_digit).count();
                key.push_number(rest[..length].trim_start_matches('0'));
                length
            } else {
                key.push_character(character);
                character.len_utf8()
            };
            rest = &rest[length..];
        }
        if !options.accents {
            key.accents.clear();
        }
        if !options.case {
            key.is_upper.clear();
        }
        key
    }

    /// A longer number is a larger one.
    fn push_number(&mut self, digits: &str) {
        self.push_weight(DIGITS + digits.len() as u32, false);
        self.letters.extend(digits.bytes().map(u32::from));
    }

    fn push_character(&mut self, character: char) {
        let is_upper = character.is_uppercase();
        let lower = character.to_lowercase().next().unwrap_or(character);
        // Letters that sort as others with an accent, though they do not decompose.
        let plain = match lower {
            'ß' => "ss",
            'æ' => "ae",
            'œ' => "oe",
            'ø' => "o",
            'đ' | 'ð' => "d",
            'ħ' => "h",
            'ł' => "l",
            _ => return self.push_simple(lower, is_upper),
        };
        plain
            .chars()
            .for_each(|letter| self.push_simple(letter, is_upper));
        self.push_simple('\u{338}', false);
    }

    fn push_simple(&mut self, character: char, is_upper: bool) {
        let code = u32::from(character);
        match ASCII_WEIGHTS.get(code as usize) {
            Some(0) => {}
            Some(&weight) => self.push_weight(weight, is_upper),
            None if CanonicalCombiningClassMapBorrowed::new().get_u8(character) != 0 => {
                let rank = ACCENTS.iter().position(|&accent| accent == character);
                self.accents.push(rank.map_or(code, |rank| rank as u32 + 1));
            }
            None if character.is_alphanumeric() => self.push_weight(LETTERS + code, is_upper),
            None => self.push_weight(SYMBOLS + code, is_upper),
        }
    }

    fn push_weight(&mut self, weight: u32, is_upper: bool) {
        self.letters.push(weight);
        self.accents.push(0);
        self.is_upper.push(is_upper);
    }
}

/// The default order, without sort keys, if it is settled before anything but ASCII text turns up.
fn compare_ascii(left: Units<'_>, right: Units<'_>) -> Option<Ordering> {
    let weight = |unit: u16| {
        ASCII_WEIGHTS
            .get(usize::from(unit))
            .copied()
            .filter(|&weight| weight != 0)
    };
    let mut by_case = Ordering::Equal;
    for (left, right) in left.iter().zip(right.iter()) {
        let by_letter = weight(left)?.cmp(&weight(right)?);
        if by_letter.is_ne() {
            return Some(by_letter);
        }
        // Lower case comes first, though its codes are higher.
        by_case = by_case.then(right.cmp(&left));
    }
    match left.len().cmp(&right.len()) {
        Ordering::Equal => Some(by_case),
        Ordering::Less => weight(right.at(left.len())).and(Some(Ordering::Less)),
        Ordering::Greater => weight(left.at(right.len())).and(Some(Ordering::Greater)),
    }
}

pub(super) fn locale_compare(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let left = this_string(vm, args)?;
    let right = args.get(0).to_js_string(vm)?;
    let options = Options::read(vm, args.get(2))?;
    let (left, right) = (left.units(vm), right.units(vm));
    let quick = (options == Options::DEFAULT)
        .then(|| compare_ascii(left, right))
        .flatten();
    let order =
        quick.unwrap_or_else(|| SortKey::new(left, options).cmp(&SortKey::new(right, options)));
    Ok(Value::smi(order as i32))
}
