//! Scripts and functions, from one thread's ids to the profile's.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tickscope_events::{self as events, CodeKind, LineColumn, LineIndex, OffsetUnit};

use super::Resolver;
use crate::profile::*;

/// One thread's names for scripts and functions.
#[derive(Default)]
pub(super) struct Declarations {
    scripts: FxHashMap<events::ScriptId, DeclaredScript>,
    functions: FxHashMap<events::FunctionId, DeclaredFunction>,
}

#[derive(Clone, Copy)]
pub(super) struct DeclaredScript {
    id: ScriptId,
    offsets: OffsetUnit,
}

#[derive(Clone, Copy)]
pub(super) struct DeclaredFunction {
    pub(super) id: FunctionId,
    pub(super) script: Option<DeclaredScript>,
    /// The start of its bytecode, for its listing.
    bytecode: Option<u64>,
}

impl Declarations {
    pub(super) fn function(&self, id: events::FunctionId) -> Option<DeclaredFunction> {
        self.functions.get(&id).copied()
    }
}

/// The source texts of all threads. Processes that load the same file share one copy.
#[derive(Default)]
pub(super) struct Sources {
    /// Scripts whose URL does not identify them: evaluated code, and other texts under a used URL.
    by_text: FxHashMap<(ScriptId, Arc<str>), ScriptId>,
    versions: FxHashMap<ScriptId, u32>,
    lines: FxHashMap<ScriptId, LineIndex>,
}

impl Sources {
    pub(super) fn position(
        &mut self,
        profile: &Profile,
        script: DeclaredScript,
        offset: u32,
    ) -> Option<LineColumn> {
        let source = profile.scripts[script.id].source.as_ref()?;
        let index = self
            .lines
            .entry(script.id)
            .or_insert_with(|| LineIndex::new(source, script.offsets));
        Some(index.position(offset))
    }

    fn script(
        &mut self,
        builder: &mut ProfileBuilder,
        url: &str,
        source: Option<String>,
    ) -> ScriptId {
        let first = builder.script(if url.is_empty() {
            Script::GENERATED
        } else {
            url
        });
        let Some(source) = source else { return first };
        let script = &mut builder.profile.scripts[first];
        match &script.source {
            None => script.source = Some(source.into()),
            Some(known) if **known == *source => {}
            Some(_) => return self.other_version(builder, first, source.into()),
        }
        first
    }

    fn other_version(
        &mut self,
        builder: &mut ProfileBuilder,
        first: ScriptId,
        source: Arc<str>,
    ) -> ScriptId {
        *self
            .by_text
            .entry((first, source.clone()))
            .or_insert_with(|| {
                let version = self.versions.entry(first).or_insert(1);
                *version += 1;
                let id = builder.script(&format!(
                    "{} #{version}",
                    builder.profile.scripts[first].path
                ));
                builder.profile.scripts[id].source = Some(source);
                id
            })
    }
}

impl Resolver<'_> {
    pub(super) fn declare_script(&mut self, script: events::Script) {
        let id = self
            .shared
            .sources
            .script(&mut self.shared.builder, &script.url, script.source);
        let declared = DeclaredScript {
            id,
            offsets: script.offsets,
        };
        self.thread.declared.scripts.insert(script.id, declared);
    }

    pub(super) fn attach_source_map(&mut self, map: events::SourceMap) {
        if let Some(&script) = self.thread.declared.scripts.get(&map.script) {
            let text = SourceMapText {
                path: map.path.into(),
                json: map.json.into(),
            };
            self.profile().source_maps.entry(script.id).or_insert(text);
        }
    }

    pub(super) fn declare_function(&mut self, function: events::Function) {
        let script = function
            .script
            .and_then(|id| self.thread.declared.scripts.get(&id).copied());
        let name = if function.top_level {
            Function::TOP_LEVEL
        } else {
            &function.name
        };
        let id = self.shared.builder.function(Function {
            script: script.map(|script| script.id),
            line: function.at.map(|at| at.line),
            column: function.at.map(|at| at.column),
            ..Function::named(name, FunctionKind::JavaScript)
        });
        let declared = DeclaredFunction {
            id,
            script,
            bytecode: None,
        };
        self.thread.declared.functions.insert(function.id, declared);
    }

    pub(super) fn create_code(&mut self, code: events::CodeCreated) {
        if let CodeKind::JavaScript { function, tier } = code.kind
            && let Some(declared) = self.thread.declared.functions.get_mut(&function)
        {
            if tier == events::Tier::Interpreted {
                declared.bytecode = Some(code.start.0);
            }
            let compilation = Compilation {
                time: self.time,
                thread: self.thread.id,
                function: declared.id,
                tier: super::locate::tier(tier),
                size: code.size,
            };
            self.profile()
                .compilations
                .get_or_insert_default()
                .push(compilation);
        }
        self.thread.code.create(code);
    }

    pub(super) fn list_bytecode(&mut self, listing: events::BytecodeListing) {
        let Some(function) = self.thread.declared.function(listing.function) else {
            return;
        };
        let instructions = listing.instructions.into_iter().map(|instruction| {
            let address = function
                .bytecode
                .and_then(|start| start.checked_add(instruction.code_offset.into()));
            let site = address.and_then(|address| self.site_at(address));
            (site.and_then(|site| site.line), instruction.text)
        });
        let listing = BytecodeListing {
            function: function.id,
            instructions: instructions.collect(),
        };
        self.profile().bytecode.push(listing);
    }
}
