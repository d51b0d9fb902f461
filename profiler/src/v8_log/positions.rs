//! The tables of a `code-source-info` line.

use tickscope_events::{Address, FunctionId, Inlining, InliningId, SourcePosition};

use super::fields;

/// Parses `C<code offset>O<script offset>[I<inlining>]`, repeated.
pub(super) fn positions(mut text: &[u8]) -> Option<Vec<SourcePosition>> {
    let mut positions = Vec::with_capacity(text.len() / 8);
    while !text.is_empty() {
        // The stack check on entry to a function is at -1, before its first bytecode.
        let code_offset = index(tagged(&mut text, b'C')?).unwrap_or(0);
        let script_offset = index(tagged(&mut text, b'O')?);
        let inlining = index(tagged(&mut text, b'I').flatten()).map(InliningId);
        positions.extend(script_offset.map(|script_offset| SourcePosition {
            code_offset,
            script_offset,
            inlining,
        }));
    }
    Some(positions)
}

/// Parses `F[<function>]O<call offset>[I<parent>]`, repeated. Functions index `callees`, a list
/// of `S<address>`.
pub(super) fn inlinings(
    mut text: &[u8],
    callees: &[u8],
    function_at: impl Fn(Address) -> Option<FunctionId>,
) -> Option<Vec<Inlining>> {
    let callees: Vec<_> = callees
        .split(|&byte| byte == b'S')
        .skip(1)
        .map(|field| fields::address(field).and_then(&function_at))
        .collect();
    let mut inlinings = Vec::new();
    while !text.is_empty() {
        let callee = index(tagged(&mut text, b'F')?);
        inlinings.push(Inlining {
            function: callee.and_then(|callee| *callees.get(callee as usize)?),
            call_offset: index(tagged(&mut text, b'O')?).unwrap_or(0),
            parent: index(tagged(&mut text, b'I').flatten()).map(InliningId),
        });
    }
    Some(inlinings)
}

/// Consumes `tag` and the number after it, if there is one. `None` if the tag is not next.
fn tagged(text: &mut &[u8], tag: u8) -> Option<Option<i64>> {
    let rest = text.strip_prefix(&[tag])?;
    let length = rest.iter().position(u8::is_ascii_uppercase);
    let (digits, rest) = rest.split_at(length.unwrap_or(rest.len()));
    *text = rest;
    Some(fields::decimal(digits))
}

fn index(number: Option<i64>) -> Option<u32> {
    number?.try_into().ok()
}
