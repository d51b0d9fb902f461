//! From an address to the frames that it stands for, inlined ones included.

use std::ops::Range;

use tickscope_events::{self as events, CodeKind};

use super::code_map::{Code, Found};
use super::declarations::Declarations;
use super::{Resolver, Shared};
use crate::builtins;
use crate::profile::*;

define_id!(pub(super) LocationId);

/// How a stack treats the code at a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// JavaScript or WebAssembly.
    Program,
    /// A builtin that the program calls by name, or a regular expression.
    Library,
    /// Engine code whose time belongs to the function that it works for.
    Helper,
    /// The interpreter itself, which the frame's tier already names.
    Interpreter,
    Callback,
    Native,
}

/// Whose JavaScript some frames hold. Where they hold several, the last of these counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Author {
    #[default]
    Runtime,
    Profiler,
    Program,
}

/// One place in one piece of code.
pub(super) struct Location {
    pub(super) role: Role,
    pub(super) author: Author,
    frames: Range<u32>,
    /// A function that a tick showed being called from here.
    pub(super) callee: Option<LocationId>,
}

#[derive(Default)]
pub(super) struct Locations {
    pub(super) table: Table<LocationId, Location>,
    frames: Vec<FrameId>,
}

impl Locations {
    /// Outermost first, and never empty.
    pub(super) fn frames(&self, id: LocationId) -> &[FrameId] {
        let range = &self.table[id].frames;
        &self.frames[range.start as usize..range.end as usize]
    }

    pub(super) fn innermost(&self, id: LocationId) -> FrameId {
        self.frames[self.table[id].frames.end as usize - 1]
    }

    pub(super) fn role(&self, id: LocationId) -> Role {
        self.table[id].role
    }
}

impl Resolver<'_> {
    pub(super) fn locate(&mut self, address: u64) -> Option<LocationId> {
        let shared = &mut *self.shared;
        Some(match self.thread.code.find(address)? {
            Found::Code(code, offset) => {
                let offset = place_in(code, offset);
                if let Some(&known) = code.locations.get(&offset) {
                    return Some(known);
                }
                let (role, frames) = shared.code_frames(&self.thread.declared, code, offset)?;
                let location = shared.add_location(role, frames);
                code.locations.insert(offset, location);
                location
            }
            Found::Symbol(symbol) => *symbol.location.get_or_insert_with(|| {
                let frames = shared.symbol_frames(&symbol.description);
                shared.add_location(Role::Native, frames)
            }),
            Found::Library(library) => *library.location.get_or_insert_with(|| {
                let frame = shared.library_frame(&library.description);
                shared.add_location(Role::Native, vec![frame])
            }),
        })
    }

    /// Locates a caller's frame. A return address lies just past its call, which may be the last
    /// instruction of its line or of the code; an address in bytecode lies within the call.
    pub(super) fn locate_caller(&mut self, address: u64) -> Option<LocationId> {
        let in_bytecode = matches!(
            self.thread.code.find(address),
            Some(Found::Code(
                Code {
                    kind: CodeKind::JavaScript {
                        tier: events::Tier::Interpreted,
                        ..
                    },
                    ..
                },
                _
            ))
        );
        self.locate(if in_bytecode {
            address
        } else {
            address.checked_sub(1)?
        })
    }

    /// The innermost JavaScript frame at an address.
    pub(super) fn frame_at(&mut self, address: u64) -> Option<Frame> {
        let location = self.locate_caller(address)?;
        let locations = &self.shared.locations;
        (locations.role(location) == Role::Program)
            .then(|| self.shared.builder.profile.frames[locations.innermost(location)])
    }

    pub(super) fn site_at(&mut self, address: u64) -> Option<Site> {
        self.frame_at(address).map(|frame| frame.site())
    }
}

/// The offset under which a place is cached. Only JavaScript has places that differ.
fn place_in(code: &Code, offset: u32) -> u32 {
    match code.kind {
        CodeKind::JavaScript { .. } => offset,
        _ => 0,
    }
}

impl Shared {
    fn add_location(&mut self, role: Role, frames: Vec<Frame>) -> LocationId {
        let profile = &self.builder.profile;
        let authors = frames
            .iter()
            .map(|frame| match profile.script_of(frame.function) {
                Some(script) if script.is_profilers() => Author::Profiler,
                Some(script) if script.origin != Origin::Runtime => Author::Program,
                _ => Author::Runtime,
            });
        let author = authors.max().unwrap_or_default();
        let all = &mut self.locations.frames;
        let start = all.len() as u32;
        all.extend(frames.into_iter().map(|frame| self.builder.frame(frame)));
        let frames = start..all.len() as u32;
        self.locations.table.push(Location {
            role,
            author,
            frames,
            callee: None,
        })
    }

    fn code_frames(
        &mut self,
        declared: &Declarations,
        code: &Code,
        offset: u32,
    ) -> Option<(Role, Vec<Frame>)> {
        let mut named =
            |name: &str, kind| Frame::of(self.builder.function(Function::named(name, kind)));
        let (role, frame) = match &code.kind {
            CodeKind::JavaScript { .. } => {
                let entry = code.positions[..code
                    .positions
                    .partition_point(|entry| entry.code_offset <= offset)]
                    .last();
                let script_offset = entry.map(|entry| entry.script_offset);
                let frames = self.inlined_frames(
                    declared,
                    code,
                    entry.and_then(|entry| entry.inlining),
                    script_offset,
                )?;
                return Some((Role::Program, frames));
            }
            CodeKind::Wasm {
                name,
                tier: wasm_tier,
            } => (
                Role::Program,
                Frame {
                    tier: Some(tier(*wasm_tier)),
                    ..named(name, FunctionKind::Wasm)
                },
            ),
            &CodeKind::Line { function, line } => {
                let frame = Frame::of(declared.function(function)?.id);
                (Role::Program, Frame { line, ..frame })
            }
            CodeKind::RegExp(source) => (
                Role::Library,
                named(&format!("/{source}/"), FunctionKind::RegExp),
            ),
            CodeKind::Callback(name) => (Role::Callback, named(name, FunctionKind::Native)),
            CodeKind::BytecodeHandler(name) => {
                (Role::Interpreter, named(name, FunctionKind::Builtin))
            }
            CodeKind::Builtin(name) => match builtins::public_name(name) {
                Some(name) => (Role::Library, named(&name, FunctionKind::Builtin)),
                None => (Role::Helper, named(name, FunctionKind::Builtin)),
            },
        };
        Some((role, vec![frame]))
    }

    /// The frames, outermost first, of a position in JavaScript code.
    pub(super) fn inlined_frames(
        &mut self,
        declared: &Declarations,
        code: &Code,
        mut inlining: Option<events::InliningId>,
        mut script_offset: Option<u32>,
    ) -> Option<Vec<Frame>> {
        let CodeKind::JavaScript {
            function: outermost,
            tier: code_tier,
        } = code.kind
        else {
            return None;
        };
        let mut frame_of = |function, offset: Option<u32>, inlined| {
            let function = declared.function(function)?;
            let at = function.script.zip(offset).and_then(|(script, offset)| {
                self.sources.position(&self.builder.profile, script, offset)
            });
            Some(Frame {
                line: at.map(|at| at.line),
                column: at.map(|at| at.column),
                tier: Some(tier(code_tier)),
                inlined,
                ..Frame::of(function.id)
            })
        };
        let mut frames = Vec::new();
        // A chain longer than the table would be a cycle.
        for _ in 0..code.inlinings.len() {
            let Some(call) = inlining.and_then(|id| code.inlinings.get(id.0 as usize)) else {
                break;
            };
            frames.extend(
                call.function
                    .and_then(|function| frame_of(function, script_offset, true)),
            );
            (inlining, script_offset) = (call.parent, Some(call.call_offset));
        }
        frames.push(frame_of(
            outermost,
            script_offset.filter(|_| inlining.is_none()),
            false,
        )?);
        frames.reverse();
        Some(frames)
    }

    fn symbol_frames(&mut self, symbol: &events::NativeSymbol) -> Vec<Frame> {
        let mut frames = Vec::new();
        for (depth, native) in symbol.frames.iter().rev().enumerate() {
            let script = self.native_script(native.file.as_ref().unwrap_or(&symbol.library));
            let function = Function {
                script: Some(script),
                ..Function::named(&native.name, FunctionKind::Native)
            };
            frames.push(Frame {
                line: native.line,
                inlined: depth > 0,
                ..Frame::of(self.builder.function(function))
            });
        }
        if frames.is_empty() {
            frames.push(self.library_frame(&symbol.library));
        }
        frames
    }

    fn library_frame(&mut self, path: &str) -> Frame {
        let script = self.native_script(path);
        let name = format!("({})", self.builder.profile.scripts[script].file_name());
        let function = Function {
            script: Some(script),
            ..Function::named(&name, FunctionKind::Native)
        };
        Frame::of(self.builder.function(function))
    }

    fn native_script(&mut self, path: &str) -> ScriptId {
        let id = self.builder.script(path);
        let script = &mut self.builder.profile.scripts[id];
        if script.origin == Origin::Own {
            script.origin = Origin::Runtime;
        }
        id
    }
}

pub(super) fn tier(tier: events::Tier) -> Tier {
    match tier {
        events::Tier::Interpreted => Tier::Interpreted,
        events::Tier::Baseline => Tier::Baseline,
        events::Tier::MidTier => Tier::MidTier,
        events::Tier::Optimized => Tier::Optimized,
    }
}
