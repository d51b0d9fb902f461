//! Time spent reading and compiling modules.

use std::collections::BTreeMap;

use super::context::{Context, list, quoted};
use super::{Draft, heaviest};
use crate::profile::*;
use crate::text::{bytes, count, duration};

const LEAST_SHARE: f64 = 0.25;
/// Less would not be noticed, however short the run.
const LEAST_TIME: f64 = 40e6;
/// Less source than this compiles at once; the time must have another cause.
const LEAST_SOURCE: u64 = 200_000;

pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) {
    drafts.extend(slow_start(context));
}

fn slow_start(context: &Context) -> Option<Draft> {
    let profile = context.profile;
    let modules = profile.startup.as_ref()?.iter();
    let modules: Vec<_> = modules
        .filter(|module| profile.scripts[module.script].origin != Origin::Runtime)
        .collect();
    let compiling =
        |module: &ModuleLoad| (module.preparation() - module.deserialize.unwrap_or(0)) as f64;
    let time: f64 = modules.iter().map(|module| compiling(module)).sum();
    let source = modules
        .iter()
        .filter_map(|module| module.source_bytes)
        .fold(0, u64::saturating_add);
    let cost = time / profile.nanos(1.0)?;
    if time < LEAST_TIME || source < LEAST_SOURCE || !context.is_at_least(cost, LEAST_SHARE) {
        return None;
    }

    let owner = |module: &ModuleLoad| {
        let script = &profile.scripts[module.script];
        script.package().unwrap_or(script.file_name())
    };
    let mut parts: BTreeMap<&str, f64> = BTreeMap::new();
    for module in &modules {
        *parts.entry(owner(module)).or_default() += compiling(module);
    }
    let mut parts: Vec<_> = parts.into_iter().collect();
    parts.sort_by(|a, b| b.1.total_cmp(&a.1));
    let dearest = modules.iter().filter(|module| owner(module) == parts[0].0);
    let scripts: Vec<_> = dearest.clone().map(|module| module.script).collect();
    let (script, _) = heaviest(dearest.map(|module| (module.script, compiling(module))))?;
    let top_level = profile
        .functions
        .iter()
        .find(|(_, function)| function.script == Some(script))
        .map(|(id, _)| profile.site_of(id));
    let request = requester(context, &scripts, parts[0].0);
    let cause = request.or(top_level)?;

    let by = request
        .map(|site| format!(", which {} loads", context.name(site)))
        .unwrap_or_default();
    let summary = format!(
        "reading and compiling {} takes {}; the largest part is {}{by}.",
        count(modules.len() as u64, "module", "modules"),
        duration(time),
        quoted(parts[0].0)
    );
    let caches = || modules.iter().filter_map(|module| module.cache.as_ref());
    let fix = if caches().any(|cache| *cache != CacheOutcome::Consumed) {
        "This run filled the code cache, so the next will be faster. To skip running the modules too, start from a snapshot (`--build-snapshot`)."
    } else if request.is_none() && !profile.is_own(cause.function) {
        "Keep a code cache: set `NODE_COMPILE_CACHE` to a folder, in Node 22 and later."
    } else {
        "Load a module with `require` or `import()` where it is first needed. Keep a code cache (`module.enableCompileCache()` or `NODE_COMPILE_CACHE` in Node 22 and later), or start from a snapshot (`--build-snapshot`)."
    };
    let mut draft = Draft::new(FindingKind::StartupCompile, cause, summary, fix);
    let named = parts
        .iter()
        .map(|(name, time)| format!("{} for {}", duration(*time), quoted(name)));
    draft.evidence.push(format!(
        "There is {} of source: {}.",
        bytes(source as f64),
        list(named, 3)
    ));
    if let Some(rejected) = caches().find(|cache| matches!(cache, CacheOutcome::Rejected(_))) {
        draft.evidence.push(format!("A code cache was {rejected}."));
    }
    draft.indirect = cost;
    draft.estimated = modules.iter().all(|module| module.parse.is_none());
    Some(draft)
}

/// The line of the user's that loads one of these scripts.
fn requester(context: &Context, scripts: &[ScriptId], name: &str) -> Option<Site> {
    let profile = context.profile;
    let is_outside = |function: FunctionId| {
        profile.is_own(function)
            && profile.functions[function].script.is_some_and(|script| {
                !scripts.contains(&script) && !profile.scripts[script].is_generated()
            })
    };
    // Source is compiled before any of it runs, so the sample shows only the line that asked.
    let loads = profile.samples.iter().filter(|sample| {
        profile.functions[profile.leaf(sample.stack).function].kind == FunctionKind::Compile
    });
    let askers = loads.filter_map(|sample| {
        Some((
            profile
                .walk(sample.stack)
                .find(|frame| is_outside(frame.function))?
                .site(),
            sample.weight,
        ))
    });
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let names_it = |text: &str| {
        text.contains(stem)
            && (text.contains("require") || text.contains("import") || text.contains("from"))
    };
    let by_text = || {
        let mut top_levels = profile
            .functions
            .iter()
            .filter(|&(id, function)| &*function.name == Function::TOP_LEVEL && is_outside(id));
        top_levels.find_map(|(function, _)| {
            let index = profile
                .script_of(function)?
                .source
                .as_ref()?
                .lines()
                .position(names_it)?;
            Some(Site {
                function,
                line: Some(index as u32 + 1),
                column: None,
            })
        })
    };
    let asker = heaviest(askers).map(|(site, _)| site);
    // An `import` is compiled before its importer runs, so only a `require` is on the stack.
    let requires = |site: &Site| context.code(*site).statement().contains("require");
    asker.filter(requires).or_else(by_text)
}
