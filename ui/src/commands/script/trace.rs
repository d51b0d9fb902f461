//! `--trace-ic` and its kin: prints the engine's events as they happen.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use rustc_hash::FxHashMap;
use tickscope_events::{
    Address, CodeCreated, CodeKind, Collection, CollectionKind, Deoptimized, Event, EventSink,
    Function, FunctionId, IcChanged, InliningId, Script, ScriptId, ShapeChange, ShapeChanged,
};
use tickscope_tick_processor::text::{bytes, duration, printable};

use super::options::Traces;

/// Prints what was asked for, and passes every event on.
pub(super) struct Tracer {
    wanted: Traces,
    next: Option<Box<dyn EventSink>>,
    /// With where each of its lines starts.
    scripts: FxHashMap<ScriptId, (Script, Vec<usize>)>,
    functions: FxHashMap<FunctionId, Function>,
    code: BTreeMap<Address, CodeCreated>,
}

impl EventSink for Tracer {
    fn emit(&mut self, event: Event) {
        self.learn(&event);
        if let Some(line) = self.describe(&event) {
            let _ = io::stderr().write_all(format!("{}\n", printable(&line)).as_bytes());
        }
        if let Some(next) = &mut self.next {
            next.emit(event);
        }
    }

    fn emit_past(&mut self, age: Duration, event: Event) {
        if let Some(next) = &mut self.next {
            next.emit_past(age, event);
        }
    }
}

impl Tracer {
    pub(super) fn new(wanted: Traces, next: Option<Box<dyn EventSink>>) -> Self {
        Self {
            wanted,
            next,
            scripts: FxHashMap::default(),
            functions: FxHashMap::default(),
            code: BTreeMap::new(),
        }
    }

    fn learn(&mut self, event: &Event) {
        match event {
            // Nothing is said of the host's own code.
            Event::Script(script) if !script.url.starts_with("node:") => {
                let ends = script
                    .source
                    .iter()
                    .flat_map(|source| source.match_indices('\n'));
                let starts = std::iter::once(0)
                    .chain(ends.map(|(end, _)| end + 1))
                    .collect();
                self.scripts.insert(script.id, (script.clone(), starts));
            }
            Event::Function(function) => _ = self.functions.insert(function.id, function.clone()),
            Event::CodeCreated(code) => {
                let end = Address(code.start.0 + u64::from(code.size));
                self.code
                    .extract_if(code.start..end, |_, _| true)
                    .for_each(drop);
                self.code.insert(code.start, code.clone());
            }
            _ => {}
        }
    }

    fn describe(&self, event: &Event) -> Option<String> {
        let Traces {
            trace_opt,
            trace_deopt,
            trace_ic,
            trace_gc,
        } = self.wanted;
        Some(match event {
            Event::Collection(collection) if trace_gc => describe_collection(collection),
            Event::IcChanged(IcChanged {
                site,
                kind,
                from,
                to,
                key,
                ..
            }) if trace_ic => {
                let states = format!("{from:?} -> {to:?}").to_lowercase();
                let key = if key.is_empty() {
                    String::new()
                } else {
                    format!(" '{key}'")
                };
                format!(
                    "[ic] {kind:?}IC{key}: {states} in {}",
                    self.place_of(site.address)?
                )
            }
            Event::ShapeChanged(ShapeChanged {
                kind, site, name, ..
            }) if trace_ic => {
                let change = match kind {
                    ShapeChange::AddProperty => format!("added '{name}'"),
                    ShapeChange::DictionaryByDelete => format!("dictionary, by deleting '{name}'"),
                    ShapeChange::Dictionary => "dictionary".to_owned(),
                    _ => return None,
                };
                format!(
                    "[shape] {change} in {}",
                    self.place_of(site.as_ref()?.address)?
                )
            }
            Event::ElementsChanged(change) if trace_ic => {
                format!(
                    "[elements] {:?} -> {:?} in {}",
                    change.from,
                    change.to,
                    self.place_of(change.site.address)?
                )
            }
            Event::Optimized(done) if trace_opt => {
                let how = if done.on_stack_replacement {
                    ", entering at a loop (OSR)"
                } else {
                    ""
                };
                format!(
                    "[opt] optimized {}, in {}{how}",
                    self.place(done.function, None)?,
                    duration(done.duration.as_nanos() as f64)
                )
            }
            Event::NotOptimized(refused) if trace_opt => {
                format!(
                    "[opt] left {} unoptimized: {}",
                    self.place(refused.function, None)?,
                    refused.reason
                )
            }
            Event::Deoptimized(deopt) if trace_deopt => self.describe_deopt(deopt)?,
            _ => return None,
        })
    }

    fn describe_deopt(&self, deopt: &Deoptimized) -> Option<String> {
        let function = function_in(self.code_at(deopt.code)?, deopt.inlining)?;
        let kind = format!("{:?}", deopt.kind).to_lowercase();
        let mut line = format!(
            "[deopt] {kind} in {}: {}",
            self.place(function, deopt.script_offset)?,
            deopt.reason
        );
        if let (Some(expected), Some(arrived)) = (&deopt.expected, &deopt.arrived) {
            line += &format!(" (expected {expected}, got {arrived})");
        }
        Some(line)
    }

    fn code_at(&self, address: Address) -> Option<&CodeCreated> {
        Some(self.code.range(..=address).next_back()?.1)
    }

    fn place_of(&self, address: Address) -> Option<String> {
        let code = self.code_at(address)?;
        let offset = address.0 - code.start.0;
        let passed = code
            .positions
            .partition_point(|position| u64::from(position.code_offset) <= offset);
        let position = code.positions[..passed].last();
        let function = function_in(code, position.and_then(|position| position.inlining))?;
        self.place(function, position.map(|position| position.script_offset))
    }

    /// `name (file:line:column)`, at the function's start unless an offset is given.
    fn place(&self, function: FunctionId, offset: Option<u32>) -> Option<String> {
        let function = self.functions.get(&function)?;
        let (script, line_starts) = self.scripts.get(&function.script?)?;
        let offset = offset.or(function.span.as_ref().map(|span| span.start))? as usize;
        let line = line_starts.partition_point(|&start| start <= offset);
        let before = script.source.as_ref()?.get(line_starts[line - 1]..offset)?;
        let column = 1 + if before.is_ascii() {
            before.len()
        } else {
            before.encode_utf16().count()
        };
        let name = match function.name.as_str() {
            "" if function.top_level => "(top level)",
            "" => "(anonymous)",
            name => name,
        };
        Some(format!("{name} ({}:{line}:{column})", script.url))
    }
}

fn function_in(code: &CodeCreated, inlining: Option<InliningId>) -> Option<FunctionId> {
    match (inlining, &code.kind) {
        (Some(inlining), _) => code.inlinings.get(inlining.0 as usize)?.function,
        (None, CodeKind::JavaScript { function, .. }) => Some(*function),
        (None, _) => None,
    }
}

fn describe_collection(collection: &Collection) -> String {
    let kind = match collection.kind {
        CollectionKind::Minor => "minor",
        CollectionKind::Major => "major",
        CollectionKind::Step => "marking step",
    };
    let size = |used: Option<u64>| bytes(used.unwrap_or(0) as f64);
    let pause = collection.duration.as_secs_f64() * 1e3;
    format!(
        "[gc] {kind}: {} -> {}, {pause:.2} ms",
        size(collection.used_before),
        size(collection.used_after)
    )
}
