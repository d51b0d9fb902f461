//! Scripts, functions and code: the lines that build the code map.
//!
//! V8 describes a function's code in up to three lines: `code-creation`, `script-source` if the
//! script is new, and `code-source-info`. Only the last says which script it is, and without that
//! a name cannot be told from a path, so the first is held back until the others have come.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tickscope_events::{
    Address, CodeCreated, CodeKind, Event, Function, FunctionId, LineColumn, NotOptimized,
    OffsetUnit, Script, ScriptId, Tier, Time,
};

use super::fields::{self, Fields};
use super::parser::Emit;
use super::positions;
use super::version::Version;

/// A `code-creation` line.
pub(super) struct Creation<'a> {
    pub(super) time: Option<Time>,
    pub(super) start: Address,
    pub(super) size: u32,
    tag: &'a [u8],
    /// The name and all that follows it.
    tail: &'a [u8],
}

impl<'a> Creation<'a> {
    pub(super) fn parse(mut fields: Fields<'a>) -> Option<Self> {
        let tag = fields.raw()?;
        let _kind = fields.raw()?;
        // The first releases of Node 8 give no time.
        let untimed = fields.rest().starts_with(b"0x");
        Some(Self {
            time: if untimed { None } else { Some(fields.time()?) },
            start: fields.address()?,
            size: fields.number()?,
            tag,
            tail: fields.rest(),
        })
    }

    pub(super) fn is_builtin(&self) -> bool {
        matches!(self.tag, b"Builtin" | b"BytecodeHandler")
    }

    /// Whether a line end in the function's name has cut the line short.
    pub(super) fn is_incomplete(&self) -> bool {
        self.tag == b"JS" && self.function_tail().is_none()
    }

    /// The name, the address of the function's `SharedFunctionInfo`, and the tier marker.
    fn function_tail(&self) -> Option<(&'a [u8], Address, &'a [u8])> {
        let (rest, marker) = fields::split_last(self.tail, b',')?;
        let (label, shared) = fields::split_last(rest, b',')?;
        Some((label, fields::address(shared)?, marker))
    }
}

/// A function's code, waiting for its `code-source-info`.
struct Pending {
    time: Time,
    start: Address,
    size: u32,
    tier: Tier,
    shared: Address,
    /// `name url`, as in the log.
    label: Vec<u8>,
    at: Option<LineColumn>,
}

#[derive(Default)]
struct Tables {
    script: Option<LoggedScript>,
    span: Option<Range<u32>>,
    positions: Vec<tickscope_events::SourcePosition>,
    inlinings: Vec<tickscope_events::Inlining>,
}

#[derive(Clone, Copy)]
struct LoggedScript {
    id: ScriptId,
    /// The length of its URL as it stands in a label.
    url_length: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct FunctionKey {
    script: Option<ScriptId>,
    at: Option<LineColumn>,
    name: String,
}

#[derive(Default)]
pub(super) struct CodeLog {
    pending: Option<Pending>,
    script_count: u32,
    scripts_by_v8_id: FxHashMap<i64, LoggedScript>,
    scripts_by_url: FxHashMap<Vec<u8>, ScriptId>,
    functions: FxHashMap<FunctionKey, FunctionId>,
    functions_by_shared: FxHashMap<Address, FunctionId>,
    /// `None` where functions share a name, since V8 gives no more when it disables one.
    functions_by_name: FxHashMap<String, Option<FunctionId>>,
}

impl CodeLog {
    pub(super) fn created(&mut self, line: &Creation, time: Time, version: Version, emit: Emit) {
        let unquote = |text| {
            if version.quotes_text() {
                fields::unquote(text)
            } else {
                text
            }
        };
        let name = || fields::unescape(unquote(line.tail));
        let kind = match (line.tag, line.function_tail()) {
            (b"RegExp", _) => CodeKind::RegExp(name()),
            (b"BytecodeHandler", _) => CodeKind::BytecodeHandler(name()),
            (b"Callback", _) => CodeKind::Callback(name()),
            (_, Some((label, shared, marker))) => match fields::split_position(unquote(label)) {
                Some((label, at)) => {
                    self.pending = Some(Pending {
                        time,
                        start: line.start,
                        size: line.size,
                        tier: tier(marker).unwrap_or(Tier::Interpreted),
                        shared,
                        label: label.to_vec(),
                        at,
                    });
                    return;
                }
                None if line.tag == b"JS" || label.starts_with(b"wasm") => CodeKind::Wasm {
                    name: fields::unescape(label),
                    tier: tier(marker).unwrap_or(Tier::Baseline),
                },
                None => CodeKind::Builtin(fields::unescape(unquote(label))),
            },
            (_, None) => CodeKind::Builtin(name()),
        };
        let code = CodeCreated {
            start: line.start,
            size: line.size,
            kind,
            positions: Vec::new(),
            inlinings: Vec::new(),
        };
        emit(time, Event::CodeCreated(code));
    }

    pub(super) fn script_source(&mut self, mut line: Fields, time: Time, emit: Emit) -> Option<()> {
        let v8_id = line.number()?;
        let url = match line.raw()? {
            b"<unknown>" => &[],
            url => url,
        };
        let source = fields::unescape(line.rest());
        let script = LoggedScript {
            id: self.declare_script(url, Some(source), time, emit),
            url_length: url.len(),
        };
        self.scripts_by_v8_id.insert(v8_id, script);
        Some(())
    }

    pub(super) fn source_info(
        &mut self,
        mut line: Fields,
        version: Version,
        emit: Emit,
    ) -> Option<()> {
        let start = line.address()?;
        if self.pending.as_ref().is_none_or(|code| code.start != start) {
            return Some(());
        }
        let script = self.scripts_by_v8_id.get(&line.number()?).copied();
        let span = (line.number::<i64>()?, line.number::<i64>()?);
        let tables = Tables {
            script,
            span: u32::try_from(span.0)
                .and_then(|start| Ok(start..u32::try_from(span.1)?))
                .ok(),
            positions: positions::positions(line.raw()?)?,
            inlinings: positions::inlinings(line.raw()?, line.raw()?, |shared| {
                self.functions_by_shared.get(&shared).copied()
            })?,
        };
        self.complete(tables, version, emit);
        Some(())
    }

    pub(super) fn shared_moved(&mut self, mut line: Fields) -> Option<()> {
        let (from, to) = (line.address()?, line.address()?);
        match self.functions_by_shared.remove(&from) {
            Some(function) => self.functions_by_shared.insert(to, function),
            None => self.functions_by_shared.remove(&to),
        };
        Some(())
    }

    pub(super) fn disabled(&self, mut line: Fields, time: Time, emit: Emit) -> Option<()> {
        let (name, reason) = (line.text()?, line.text()?);
        if let Some(&Some(function)) = self.functions_by_name.get(&name) {
            emit(time, Event::NotOptimized(NotOptimized { function, reason }));
        }
        Some(())
    }

    /// Whether `address` lies in the code that is being held back.
    pub(super) fn is_pending(&self, address: Address) -> bool {
        self.pending
            .as_ref()
            .is_some_and(|code| address.0.wrapping_sub(code.start.0) <= code.size.into())
    }

    /// Reports the code that is being held back, since no tables are coming for it.
    pub(super) fn flush(&mut self, version: Version, emit: Emit) {
        self.complete(Tables::default(), version, emit);
    }

    fn complete(&mut self, tables: Tables, version: Version, emit: Emit) {
        let Some(code) = self.pending.take() else {
            return;
        };
        let (name, script) = self.name_and_script(&code, tables.script, emit);
        let key = FunctionKey {
            script,
            at: code.at,
            name: if version.escapes_function_names() {
                fields::unescape(name)
            } else {
                String::from_utf8_lossy(name).into_owned()
            },
        };
        let function = self.declare_function(key, tables.span, code.time, emit);
        self.functions_by_shared.insert(code.shared, function);
        let created = CodeCreated {
            start: code.start,
            size: code.size,
            kind: CodeKind::JavaScript {
                function,
                tier: code.tier,
            },
            positions: tables.positions,
            inlinings: tables.inlinings,
        };
        emit(code.time, Event::CodeCreated(created));
    }

    fn name_and_script<'a>(
        &mut self,
        code: &'a Pending,
        script: Option<LoggedScript>,
        emit: Emit,
    ) -> (&'a [u8], Option<ScriptId>) {
        let label = &code.label[..];
        if let Some(script) = script
            && let Some(space) = label.len().checked_sub(script.url_length + 1)
            && label[space] == b' '
        {
            return (&label[..space], Some(script.id));
        }
        let (name, url) = self.split_label(label);
        let script = script
            .map(|script| script.id)
            .or_else(|| self.scripts_by_url.get(url).copied())
            .or_else(|| (!url.is_empty()).then(|| self.declare_script(url, None, code.time, emit)));
        (name, script)
    }

    /// Both halves of `name url` may hold spaces. Prefers a URL that is known, then one that
    /// looks absolute.
    fn split_label<'a>(&self, label: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        let splits = || memchr::memchr_iter(b' ', label).map(|at| (&label[..at], &label[at + 1..]));
        let is_absolute = |url: &[u8]| {
            matches!(url, [b'/', ..] | [_, b':', b'\\', ..]) || url.starts_with(b"file:")
        };
        // Names have few spaces, and the limit keeps the work linear when one has many.
        splits()
            .take(8)
            .find(|(_, url)| self.scripts_by_url.contains_key(*url))
            .or_else(|| splits().find(|(_, url)| is_absolute(url)))
            .or_else(|| splits().next_back())
            .unwrap_or((label, &[]))
    }

    fn declare_script(
        &mut self,
        url: &[u8],
        source: Option<String>,
        time: Time,
        emit: Emit,
    ) -> ScriptId {
        let id = ScriptId(self.script_count);
        self.script_count += 1;
        if !url.is_empty() {
            self.scripts_by_url.insert(url.to_vec(), id);
        }
        let script = Script {
            id,
            url: fields::unescape(url),
            source,
            offsets: OffsetUnit::Utf16,
        };
        emit(time, Event::Script(script));
        id
    }

    fn declare_function(
        &mut self,
        key: FunctionKey,
        span: Option<Range<u32>>,
        time: Time,
        emit: Emit,
    ) -> FunctionId {
        if let Some(&id) = self.functions.get(&key) {
            return id;
        }
        let id = FunctionId(self.functions.len() as u32);
        let function = Function {
            id,
            name: key.name.clone(),
            script: key.script,
            at: key.at,
            span,
            top_level: key.name.is_empty() && key.at == Some(LineColumn { line: 1, column: 1 }),
        };
        emit(time, Event::Function(function));
        self.functions_by_name
            .entry(key.name.clone())
            .and_modify(|only| *only = None)
            .or_insert(Some(id));
        self.functions.insert(key, id);
        id
    }
}

/// Markers may carry an `o` for on-stack replacement and a `'` for context specialisation.
/// Bytecode that may not be optimised, and baseline WebAssembly, have none.
fn tier(marker: &[u8]) -> Option<Tier> {
    marker.iter().find_map(|byte| match byte {
        b'~' => Some(Tier::Interpreted),
        b'^' => Some(Tier::Baseline),
        b'+' => Some(Tier::MidTier),
        b'*' => Some(Tier::Optimized),
        _ => None,
    })
}
