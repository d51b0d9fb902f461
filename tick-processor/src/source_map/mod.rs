//! Moves functions, frames and sites from generated code to the source that it was built from.
//!
//! Functions keep their ids. A map that cannot be read costs a note, and nothing else.

mod mapping;
mod names;
mod paths;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::mapping::{Mapping, Original};
use crate::profile::*;

/// Applies and removes the profile's [`Profile::source_maps`].
pub(crate) fn apply(profile: &mut Profile) {
    let maps = std::mem::take(&mut profile.source_maps);
    let mut mappings = FxHashMap::default();
    for (&script, text) in &maps {
        match Mapping::parse(text, &profile.scripts[script]) {
            Ok(mapping) => {
                mappings.insert(script, mapping);
            }
            Err(error) => profile.notes.push(format!(
                "The source map of {} is broken ({error}), so it is shown as it ran.",
                profile.scripts[script].path
            )),
        }
    }
    if mappings.is_empty() {
        return;
    }
    let mut mapper = Mapper {
        generated: profile
            .functions
            .values()
            .map(|function| function.script)
            .collect(),
        by_path: profile
            .scripts
            .iter()
            .map(|(id, script)| (script.path.clone(), id))
            .collect(),
        scripts: std::mem::take(&mut profile.scripts),
        functions: std::mem::take(&mut profile.functions),
        mappings: &mappings,
        originals: FxHashMap::default(),
        parts: Interner::default(),
    };
    mapper.map_functions();
    mapper.map_sites(profile);
    (profile.scripts, profile.functions) = (mapper.scripts, mapper.functions);
}

struct Mapper<'a> {
    mappings: &'a FxHashMap<ScriptId, Mapping<'a>>,
    /// The script that each function ran in.
    generated: Table<FunctionId, Option<ScriptId>>,
    scripts: Table<ScriptId, Script>,
    functions: Table<FunctionId, Function>,
    by_path: FxHashMap<Arc<str>, ScriptId>,
    /// By generated script, and index in its map's sources.
    originals: FxHashMap<(ScriptId, u32), ScriptId>,
    /// The pieces of functions that span several sources, as a bundle's top level does.
    parts: Interner<FunctionId, Function>,
}

impl Mapper<'_> {
    fn map_functions(&mut self) {
        for id in self.generated.ids() {
            let Some(script) = self.generated[id] else {
                continue;
            };
            let Some(mapping) = self.mappings.get(&script) else {
                continue;
            };
            let Some((name, at)) = names::original_function(mapping, &self.functions[id]) else {
                continue;
            };
            self.functions[id] = Function {
                name,
                kind: self.functions[id].kind,
                script: Some(self.original_script(script, at.source)),
                line: Some(at.line),
                column: Some(at.column),
            };
        }
    }

    fn map_sites(&mut self, profile: &mut Profile) {
        for frame in profile.frames.values_mut() {
            Site {
                function: frame.function,
                line: frame.line,
                column: frame.column,
            } = self.site(frame.site());
        }
        for listing in &mut profile.bytecode {
            for (line, _) in &mut listing.instructions {
                let site = self.site(Site {
                    function: listing.function,
                    line: *line,
                    column: Some(1),
                });
                *line = site.line.filter(|_| site.function == listing.function);
            }
        }
        let ics = profile.ics.iter_mut().flatten().map(|ic| &mut ic.site);
        let deopts = profile
            .deopts
            .iter_mut()
            .flatten()
            .flat_map(|deopt| std::iter::once(&mut deopt.site).chain(&mut deopt.trigger));
        let shapes = profile
            .shapes
            .values_mut()
            .filter_map(|shape| shape.made_at.as_mut());
        let changes = profile.elements_changes.iter_mut();
        let elements = changes
            .flat_map(|change| std::iter::once(&mut change.site).chain(&mut change.allocated_at));
        for site in ics.chain(deopts).chain(shapes).chain(elements) {
            *site = self.site(*site);
        }
    }

    fn site(&mut self, site: Site) -> Site {
        let Some(script) = self.generated[site.function] else {
            return site;
        };
        let Some(mapping) = self.mappings.get(&script) else {
            return site;
        };
        let original = site
            .line
            .zip(site.column)
            .and_then(|(line, column)| mapping.original(line, column));
        let Some(Original {
            source,
            line,
            column,
            ..
        }) = original
        else {
            let still_generated =
                self.functions[site.function].script == Some(script) && !mapping.replaces_script();
            return if still_generated {
                site
            } else {
                Site {
                    line: None,
                    column: None,
                    ..site
                }
            };
        };
        let script = Some(self.original_script(script, source));
        let whole = &self.functions[site.function];
        let function = if whole.script == script {
            site.function
        } else {
            let start = (&*whole.name == Function::TOP_LEVEL).then_some(1);
            let part = Function {
                script,
                line: start,
                column: start,
                ..whole.clone()
            };
            self.parts.intern(&mut self.functions, part)
        };
        Site {
            function,
            line: Some(line),
            column: Some(column),
        }
    }

    fn original_script(&mut self, generated: ScriptId, source: u32) -> ScriptId {
        *self
            .originals
            .entry((generated, source))
            .or_insert_with(|| {
                let original = self.mappings[&generated].script(source);
                let id = *self
                    .by_path
                    .entry(original.path.clone())
                    .or_insert_with(|| self.scripts.push(original.clone()));
                // Code that is compiled as it loads runs under the name of its original.
                if id == generated || self.scripts[id].source.is_none() {
                    self.scripts[id].source = original.source;
                }
                id
            })
    }
}
