//! The two lists of numbers that end a `.cpuprofile`, and are nearly all of a long run's.
//!
//! They hold no bracket, so they can be found from the file's end and parsed side by side, in a
//! third of the time that serde takes. Whatever else a file has there is left to serde.

use std::thread;

use atoi::FromRadix10SignedChecked;

pub(super) struct FinalLists {
    pub(super) samples: Vec<i64>,
    pub(super) deltas: Vec<f64>,
}

impl FinalLists {
    /// Takes them out of the object. If it ends in any other way, it stays as it is.
    pub(super) fn split_off(json: &mut Vec<u8>) -> Option<Self> {
        let fields = json.trim_ascii_end().strip_suffix(b"}")?;
        let (fields, deltas) = last_list(fields, b"\"timeDeltas\"")?;
        let (fields, samples) = last_list(fields, b"\"samples\"")?;
        let lists = thread::scope(|scope| {
            let parse_deltas = || integers(deltas, |delta| delta as f64);
            let deltas = thread::Builder::new().spawn_scoped(scope, parse_deltas);
            Some(Self {
                samples: integers(samples, |id| id)?,
                deltas: deltas.ok()?.join().ok()??,
            })
        })?;
        json.truncate(fields.len());
        json.push(b'}');
        json.shrink_to_fit();
        Some(lists)
    }
}

/// Splits `…, "key": […]` into what precedes the comma, and the list.
fn last_list<'a>(fields: &'a [u8], key: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let (before, list) = fields.split_at(memchr::memrchr(b'[', fields)?);
    let before = [b":", key, b","]
        .into_iter()
        .try_fold(before, |rest, token| {
            rest.trim_ascii_end().strip_suffix(token)
        })?;
    Some((before, list))
}

/// `None` unless it is a list of one or more integers.
fn integers<T>(list: &[u8], convert: impl Fn(i64) -> T) -> Option<Vec<T>> {
    let mut numbers = Vec::with_capacity(memchr::memchr_iter(b',', list).count() + 1);
    let mut rest = list.trim_ascii_end().strip_prefix(b"[")?;
    loop {
        while let Some((number, after)) = short_item(rest) {
            numbers.push(convert(number));
            rest = after;
        }
        rest = rest.trim_ascii_start();
        let (number, length) = i64::from_radix_10_signed_checked(rest);
        let (digits, after) = rest.split_at(length);
        numbers.push(convert(
            number.filter(|_| matches!(digits, [.., b'0'..=b'9']))?,
        ));
        rest = match after.trim_ascii_start() {
            [b',', rest @ ..] => rest,
            b"]" => return Some(numbers),
            _ => return None,
        };
    }
}

/// Up to seven digits and a comma, and what follows them. They are read as one word, because a
/// loop over digits would mostly guess their count wrong.
fn short_item(text: &[u8]) -> Option<(i64, &[u8])> {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    let values = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH_BYTE * u64::from(b'0'));
    let above_nine = (values.wrapping_add(EACH_BYTE * (0x80 - 10)) | values) & (EACH_BYTE * 0x80);
    let length = above_nine.trailing_zeros() as usize / 8;
    if !(1..8).contains(&length) || text[length] != b',' {
        return None;
    }
    // Zeroes lead, and then neighbours are joined into twos, fours and eights of digits.
    let ones = values << (64 - 8 * length);
    let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    let number = (fours & 0xffff) * 10_000 + (fours >> 32);
    Some((number as i64, &text[length + 1..]))
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn the_lists_leave_a_whole_object_behind() {
        let mut json =
            b"{\"nodes\":[] ,\r\n \"samples\": [1, 2],\"timeDeltas\":[3,-4]\n}\n".to_vec();
        let lists = FinalLists::split_off(&mut json).unwrap();
        assert_eq!((lists.samples, lists.deltas), (vec![1, 2], vec![3.0, -4.0]));
        assert_eq!(json, b"{\"nodes\":[] }");
    }

    proptest::proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn numbers_of_every_length_are_read(parts: Vec<(i64, u8)>, last: i64) {
            let shortened = parts.iter().map(|&(number, shift)| number >> (shift % 64));
            let numbers: Vec<i64> = shortened.chain([last]).collect();
            let json = serde_json::to_vec(&numbers).unwrap();
            assert_eq!(integers(&json, |number| number), Some(numbers));
        }
    }

    #[test]
    fn any_other_ending_is_left_alone() {
        for json in [
            r#"{"nodes":[],"samples":[1],"timeDeltas":[3"#,
            r#"{"nodes":[],"samples":["1"],"timeDeltas":[3]}"#,
            r#"{"nodes":[],"samples":[1],"timeDeltas":[3],"endTime":9}"#,
            r#"{"nodes":[],"samples":[1],"endTime":9,"timeDeltas":[3]}"#,
            r#"{"nodes":[],"samples":[1],"timeDeltas":[3.5]}"#,
            r#"{"nodes":[],"samples":[1,,2],"timeDeltas":[3]}"#,
            r#"{"nodes":[],"samples":[1],"timeDeltas":[-]}"#,
            r#"{"other":{"nodes":[],"samples":[1],"timeDeltas":[3]}}"#,
        ] {
            let mut bytes = json.as_bytes().to_vec();
            assert!(FinalLists::split_off(&mut bytes).is_none(), "{json}");
            assert_eq!(bytes, json.as_bytes());
        }
    }
}
