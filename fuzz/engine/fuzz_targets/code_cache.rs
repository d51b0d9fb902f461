//! The code in a cache entry, as if its checksum had matched. Each function is decoded and
//! verified, and whatever passes must be fit to list.
#![no_main]

use std::collections::HashSet;
use std::rc::Rc;

use tickscope_bytecode::{CompiledScript, Constant, Goal, SourceInput, disassemble, verify};
use tickscope_engine_fuzz::NoParser;
use tickscope_vm::snapshot::{Blob, SavedCode};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let source = SourceInput::javascript("", Goal::Script);
    let Some(code) = SavedCode::open(Blob::new(input.to_vec()), &source, Rc::new(NoParser)) else {
        return;
    };
    let header = code.header();
    let bindings = header
        .module
        .as_ref()
        .map_or(0, |module| module.bindings.len());
    let mut pending = vec![(header.top_level.id, bindings)];
    let mut seen = HashSet::new();
    while let Some((id, capture_count)) = pending.pop() {
        let Some(template) = seen.insert(id).then(|| code.function(id).ok()).flatten() else {
            continue;
        };
        if verify(&template, capture_count).is_ok() {
            disassemble(&template);
        }
        for constant in &template.constants {
            if let Constant::Closure(closure) = constant {
                pending.push((closure.header.id, closure.captures.len()));
            }
        }
    }
});
