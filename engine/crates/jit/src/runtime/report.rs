//! The events of optimising and deoptimising.

use std::time::Duration;

use tickscope_events::{
    Address, CodeCreated, CodeFreed, CodeKind, DeoptKind, Deoptimized, Event, Inlining, InliningId,
    Location, NotOptimized, Optimized, SourcePosition, Tier,
};
use tickscope_vm::{FunctionInfo, Unpacked, Value, Vm};

use super::code::Code;
use crate::build::Position;
use crate::graph::{PositionId, Reason};
use crate::lower::MachineCode;

fn script_offset(vm: &Vm, position: Position) -> u32 {
    position
        .info
        .template(vm)
        .source_position(position.offset)
        .unwrap_or(position.info.start())
}

fn inlining_id(position: Position) -> Option<InliningId> {
    position.inlining.map(|index| InliningId(index as u32))
}

pub(super) fn optimized(
    vm: &mut Vm,
    code: &Code,
    start: usize,
    machine: &MachineCode,
    duration: Duration,
) {
    vm.if_observed(|vm| {
        let description = code.description();
        let offsets: Vec<u32> = (0..description.positions.len() as u32)
            .map(|id| script_offset(vm, description.in_source(PositionId(id))))
            .collect();
        let stretches = machine
            .stretches
            .iter()
            .map(|&(start, _, position)| (start, position));
        let mut positions: Vec<SourcePosition> = (std::iter::once((0, PositionId(0)))
            .chain(stretches))
        .map(|(code_offset, id)| SourcePosition {
            code_offset,
            script_offset: offsets[id.index()],
            inlining: inlining_id(description.in_source(id)),
        })
        .collect();
        positions.dedup_by_key(|position| (position.script_offset, position.inlining));
        let inlinings = description.inlinings.iter().map(|inlining| Inlining {
            function: Some(inlining.callee.event_id()),
            call_offset: offsets[inlining.call.index()],
            parent: inlining_id(description.in_source(inlining.call)),
        });
        let (function, tier) = (code.info.event_id(), Tier::Optimized);
        vm.emit(Event::CodeCreated(CodeCreated {
            start: Address(start as u64),
            size: machine.bytes.len() as u32,
            kind: CodeKind::JavaScript { function, tier },
            positions,
            inlinings: inlinings.collect(),
        }));
        vm.emit(Event::Optimized(Optimized {
            function,
            tier,
            on_stack_replacement: code.start.is_some(),
            duration,
        }));
    });
}

pub(super) fn declined(vm: &mut Vm, info: FunctionInfo, reason: &str) {
    vm.emit(Event::NotOptimized(NotOptimized {
        function: info.event_id(),
        reason: reason.to_owned(),
    }));
}

/// `at` is where the exit is, if one was taken.
pub(super) fn deoptimized(
    vm: &mut Vm,
    code: &Code,
    reason: Reason,
    at: Option<PositionId>,
    witness: Option<Value>,
) {
    let Some(installed) = code.installed.get() else {
        return;
    };
    vm.if_observed(|vm| {
        let position = at.map(|id| code.description().in_source(id));
        let offset = position.map(|position| script_offset(vm, position));
        let script = position
            .and_then(|position| position.info.script())
            .map(|script| script.data(vm));
        let (words, expected) = reason.words();
        vm.emit(Event::Deoptimized(Box::new(Deoptimized {
            code: Address(installed.place.start as u64),
            kind: match reason {
                Reason::NeverRan => DeoptKind::Soft,
                Reason::Invalidated => DeoptKind::Dependency,
                _ => DeoptKind::Eager,
            },
            inlining: position.and_then(inlining_id),
            script_offset: offset,
            location: script.zip(offset).map(|(script, offset)| Location {
                url: script.url.clone(),
                at: script.line_column(offset),
            }),
            reason: words.to_owned(),
            expected: expected.map(str::to_owned),
            arrived: witness.map(describe),
        })));
    });
}

pub(super) fn freed(vm: &mut Vm, start: usize) {
    vm.emit(Event::CodeFreed(CodeFreed {
        start: Address(start as u64),
    }));
}

/// A value's type and shape. Strings may be the program's secrets, so their text is left out.
fn describe(value: Value) -> String {
    const MOST_KEYS: usize = 8;
    match value.unpack() {
        Unpacked::Number(_) => format!("the number {value:?}"),
        Unpacked::String(_) => "a string".to_owned(),
        Unpacked::BigInt(_) => "a BigInt".to_owned(),
        Unpacked::Object(object) if value.cast::<tickscope_vm::Array>().is_some() => {
            format!("an array of kind {:?}", object.elements_kind())
        }
        Unpacked::Object(object) if !value.is_callable() && !object.shape().is_dictionary() => {
            let keys: Vec<String> = object
                .shape()
                .properties()
                .take(MOST_KEYS)
                .map(|(key, _)| key.to_string())
                .collect();
            let more = if object.shape().count() as usize > MOST_KEYS {
                ", …"
            } else {
                ""
            };
            format!(
                "{} {{{}{more}}}",
                object.shape().constructor_name(),
                keys.join(", ")
            )
        }
        _ => value.describe(),
    }
}
