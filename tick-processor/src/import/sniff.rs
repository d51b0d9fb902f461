//! Recognises a format from the start of a file.

use prost::encoding::{WireType, decode_key, decode_varint};

use super::bytes::HEAD_BYTES;
use super::json::comments::starts_remark;
use super::{ImportError, folded, lines, perf};

pub(super) enum TextFormat {
    Json,
    PerfScript,
    Folded,
}

/// Files that people take for profiles, and what to do with each.
const MISTAKEN: [(&[u8], &str); 2] = [
    (
        b"PERFILE2",
        "it is perf's own data, which `perf script` turns into text",
    ),
    (b"PK\x03\x04", "it is a zip archive, so unpack it first"),
];

pub(super) fn refuse_mistaken(head: &[u8]) -> Result<(), ImportError> {
    match MISTAKEN.iter().find(|(magic, _)| head.starts_with(magic)) {
        Some((_, advice)) => Err(ImportError::NotAProfile((*advice).to_owned())),
        None => Ok(()),
    }
}

/// pprof has no magic number. Its start is a run of known fields, with bytes that text lacks.
pub(super) fn is_pprof(head: &[u8]) -> bool {
    let mut rest = head;
    let mut fields = 0;
    while rest.len() > 1 {
        let length = match decode_key(&mut rest) {
            Ok((1..=6 | 11 | 13, WireType::LengthDelimited)) => decode_varint(&mut rest),
            Ok((7..=10 | 12..=15, WireType::Varint)) => decode_varint(&mut rest).map(|_| 0),
            _ => return false,
        };
        let Some(after) = length.ok().and_then(|length| rest.get(length as usize..)) else {
            break;
        };
        rest = after;
        fields += 1;
    }
    fields >= 2 && head.iter().any(|byte| matches!(byte, 0 | 8))
}

pub(super) fn text_format(head: &[u8]) -> Result<TextFormat, ImportError> {
    let is_whole_file = head.len() < HEAD_BYTES;
    let text = String::from_utf8_lossy(head);
    let is_remark = |line: &&str| line.trim_start().bytes().next().is_some_and(starts_remark);
    let unremarked = text.split(['\n', '\r']).filter(|line| !is_remark(line));
    let mut start = unremarked
        .flat_map(str::chars)
        .filter(|c| !c.is_whitespace());
    // A folded stack can start with a bracket too, as in `[unknown];main 1`.
    match (start.next(), start.next()) {
        (Some('{'), None | Some('"' | '}' | '\'')) | (Some('['), None | Some('{' | ']')) => {
            return Ok(TextFormat::Json);
        }
        _ => {}
    }
    if text.trim_end_matches('\0').contains('\0') {
        let cause = "it is binary data, or UTF-16 without a byte-order mark";
        return Err(ImportError::NotAProfile(cause.to_owned()));
    }

    let lines = || {
        text.split(['\n', '\r'])
            .filter(|line| !lines::is_blank_or_comment(line))
    };
    let stacks = lines()
        .filter(|line| folded::is_stack(line) && !is_table_row(line))
        .count();
    let headers = lines().filter(|line| perf::is_header(line)).count();
    // One stack can be longer than the head, and then its count is out of sight.
    let ends_in_stack = !is_whole_file && lines().next_back().is_some_and(|l| l.contains(';'));
    let count = lines().count();
    let frames = lines().filter(|line| perf::is_frame(line)).count();
    if headers > 0 && headers + frames >= stacks && 3 * (headers + frames) >= count {
        Ok(TextFormat::PerfScript)
    } else if count == 0 && is_whole_file {
        Err(ImportError::Empty)
    } else if 2 * (stacks + usize::from(ends_in_stack)) >= count {
        Ok(TextFormat::Folded)
    } else {
        let first = lines().next().unwrap_or_default();
        let first: String = first.chars().take(40).collect();
        Err(ImportError::NotAProfile(format!(
            "it starts with {first:?}"
        )))
    }
}

/// A table's rows end in a number too, but it follows another, padded into a column.
fn is_table_row(line: &str) -> bool {
    let cells = line.trim().rsplit("  ").filter(|cell| !cell.is_empty());
    let is_number = |cell: &&str| cell.trim().parse::<f64>().is_ok();
    cells.take_while(is_number).count() >= 2
}
