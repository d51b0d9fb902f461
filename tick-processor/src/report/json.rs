//! The report that programs read. Its lists are complete, and `null` means "not recorded".

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::Selection;
use crate::aggregate::{DeoptRow, FunctionRow};
use crate::profile::{self, *};

pub fn json(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &Report::new(profile))?;
    writeln!(out)
}

/// A weight, written as an integer when it is one.
pub(crate) struct Amount(pub(crate) Weight);

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = self.0 as u64;
        if whole as Weight == self.0 {
            serializer.serialize_u64(whole)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

/// Rounded to the microsecond.
pub(crate) fn millis(nanos: f64) -> f64 {
    (nanos / 1e3).round() / 1e3
}

#[derive(Serialize)]
struct Report<'a> {
    engine: Option<&'a str>,
    command: Option<&'a str>,
    unit: &'static str,
    samples: Amount,
    lost: u64,
    unresolved: Amount,
    waiting: Amount,
    overhead: Amount,
    cpu_ms: Option<f64>,
    duration_ms: Option<f64>,
    notes: &'a [String],
    findings: Option<Vec<Finding<'a>>>,
    threads: Vec<Thread<'a>>,
    functions: Vec<Function<'a>>,
    ics: Option<Vec<Ic<'a>>>,
    deopts: Option<Vec<Deopt<'a>>>,
    gc: Option<Gc>,
    allocations: Option<Vec<Allocation<'a>>>,
    marks: Option<Vec<Mark<'a>>>,
    startup: Option<Vec<Module<'a>>>,
}

#[derive(Serialize)]
pub(crate) struct Place<'a> {
    function: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    column: Option<u32>,
}

impl<'a> Place<'a> {
    fn new(profile: &'a Profile, site: Site) -> Self {
        Self {
            function: &profile.functions[site.function].name,
            file: profile.script_of(site.function).map(|script| &*script.path),
            line: site.line,
            column: site.column,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Finding<'a> {
    kind: &'static str,
    #[serde(flatten)]
    cause: Place<'a>,
    samples: Amount,
    estimated: bool,
    message: &'a str,
    evidence: &'a [String],
    fix: &'a str,
    payers: Vec<Place<'a>>,
}

impl<'a> Finding<'a> {
    pub(crate) fn new(profile: &'a Profile, finding: &'a profile::Finding) -> Self {
        Self {
            kind: finding.kind.label(),
            cause: Place::new(profile, finding.cause),
            samples: Amount(finding.cost),
            estimated: finding.estimated,
            message: &finding.message,
            evidence: &finding.evidence,
            fix: &finding.fix,
            payers: finding
                .payers
                .iter()
                .map(|&site| Place::new(profile, site))
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct Thread<'a> {
    process: &'a str,
    name: &'a str,
    pid: Option<u32>,
    samples: Amount,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    kind: &'static str,
    file: Option<&'a str>,
    line: Option<u32>,
    column: Option<u32>,
    #[serde(rename = "self")]
    self_weight: Amount,
    total: Amount,
    estimated: Amount,
    tiers: Option<Tiers>,
    mid_tier: Option<Amount>,
    deopts: Option<u32>,
    builtins: Vec<Builtin<'a>>,
}

#[derive(Serialize)]
struct Tiers {
    interpreted: Amount,
    baseline: Amount,
    optimized: Amount,
}

#[derive(Serialize)]
struct Builtin<'a> {
    name: &'a str,
    samples: Amount,
}

#[derive(Serialize)]
struct Ic<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    property: Option<&'a str>,
    state: &'static str,
    access: &'static str,
    shapes: usize,
    samples: Amount,
}

#[derive(Serialize)]
struct Deopt<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    reason: String,
    kind: &'static str,
    count: u32,
    samples: Amount,
}

#[derive(Serialize)]
struct Gc {
    collections: u64,
    major: u64,
    total_pause_ms: f64,
    max_pause_ms: f64,
    peak_heap_bytes: Option<u64>,
}

#[derive(Serialize)]
struct Allocation<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    allocated_bytes: u64,
    live_bytes: u64,
}

#[derive(Serialize)]
struct Mark<'a> {
    name: &'a str,
    start_ms: f64,
    duration_ms: Option<f64>,
}

#[derive(Serialize)]
struct Module<'a> {
    file: &'a str,
    read_ms: Option<f64>,
    parse_ms: Option<f64>,
    compile_ms: Option<f64>,
    deserialize_ms: Option<f64>,
    run_ms: Option<f64>,
    cache: Option<String>,
    eager_functions: Option<u32>,
    lazy_functions: Option<u32>,
    never_called_functions: Option<u32>,
    source_bytes: Option<u64>,
    bytecode_bytes: Option<u64>,
}

impl<'a> Report<'a> {
    fn new(profile: &'a Profile) -> Self {
        let selection = Selection::all(profile);
        let has_tiers = profile.frames.values().any(|frame| frame.tier.is_some());
        let threads = selection.threads(profile).into_iter().map(|(id, weight)| {
            let thread = &profile.threads[id];
            Thread {
                process: &thread.process,
                name: &thread.name,
                pid: thread.pid,
                samples: Amount(weight),
            }
        });
        Self {
            engine: profile.meta.engine.as_deref(),
            command: profile.meta.command.as_deref(),
            unit: profile.meta.unit.label(),
            samples: Amount(selection.total()),
            lost: profile.meta.lost,
            unresolved: Amount(selection.time_split(profile).of(FunctionKind::Unresolved)),
            waiting: Amount(selection.waiting()),
            overhead: Amount(profile.meta.overhead),
            cpu_ms: profile.nanos(selection.total()).map(millis),
            duration_ms: optional_millis(profile.meta.duration),
            notes: &profile.notes,
            findings: each(profile.findings.as_ref(), |finding| {
                Finding::new(profile, finding)
            }),
            threads: threads.collect(),
            functions: selection
                .functions(profile)
                .iter()
                .map(|row| Function::new(profile, row, has_tiers))
                .collect(),
            ics: profile.ics.as_ref().and_then(|ics| {
                each(selection.ics(profile), |row| {
                    Ic::new(profile, &ics[row.index], row.cost)
                })
            }),
            deopts: each(selection.deopts(profile), |row| Deopt::new(profile, &row)),
            gc: selection.gc(profile).map(|gc| Gc {
                collections: gc.collections,
                major: gc.major,
                total_pause_ms: millis(gc.total_pause as f64),
                max_pause_ms: millis(gc.max_pause as f64),
                peak_heap_bytes: profile
                    .heap_sizes
                    .iter()
                    .flatten()
                    .map(|size| size.used)
                    .max(),
            }),
            allocations: each(profile.allocations_by_function(), |row| Allocation {
                place: Place::new(profile, profile.site_of(row.function)),
                allocated_bytes: row.allocated,
                live_bytes: row.live,
            }),
            marks: each(profile.marks.as_ref(), |mark| Mark {
                name: &mark.name,
                start_ms: millis(mark.start as f64),
                duration_ms: optional_millis(mark.duration),
            }),
            startup: each(profile.modules_by_cost(), |module| {
                Module::new(profile, module)
            }),
        }
    }
}

impl<'a> Function<'a> {
    fn new(profile: &'a Profile, row: &FunctionRow, has_tiers: bool) -> Self {
        let place = Place::new(profile, profile.site_of(row.function));
        let builtins = row.helpers.iter().map(|helper| Builtin {
            name: &profile.functions[helper.function].name,
            samples: Amount(helper.weight),
        });
        Self {
            name: place.function,
            kind: profile.functions[row.function].kind.label(),
            file: place.file,
            line: place.line,
            column: place.column,
            self_weight: Amount(row.self_weight),
            total: Amount(row.total),
            estimated: Amount(row.estimated),
            tiers: has_tiers.then(|| Tiers {
                interpreted: Amount(row.tiers.get(Tier::Interpreted)),
                baseline: Amount(row.tiers.get(Tier::Baseline)),
                optimized: Amount(row.tiers.optimized()),
            }),
            mid_tier: has_tiers.then(|| Amount(row.tiers.get(Tier::MidTier))),
            deopts: profile.deopts.is_some().then_some(row.deopts),
            builtins: builtins.collect(),
        }
    }
}

impl<'a> Ic<'a> {
    fn new(profile: &'a Profile, ic: &'a IcSite, cost: Weight) -> Self {
        Self {
            place: Place::new(profile, ic.site),
            property: ic.property.as_deref(),
            state: ic.state.label(),
            access: ic.access.label(),
            shapes: ic.shapes.len(),
            samples: Amount(cost),
        }
    }
}

impl<'a> Deopt<'a> {
    fn new(profile: &'a Profile, row: &DeoptRow) -> Self {
        Self {
            place: Place::new(profile, row.site),
            reason: row.reason.to_string(),
            kind: row.kind.label(),
            count: row.count,
            samples: Amount(row.cost),
        }
    }
}

impl<'a> Module<'a> {
    fn new(profile: &'a Profile, module: &ModuleLoad) -> Self {
        Self {
            file: &profile.scripts[module.script].path,
            read_ms: optional_millis(module.read),
            parse_ms: optional_millis(module.parse),
            compile_ms: optional_millis(module.compile),
            deserialize_ms: optional_millis(module.deserialize),
            run_ms: optional_millis(module.run),
            cache: module.cache.as_ref().map(CacheOutcome::to_string),
            eager_functions: module.functions.map(|counts| counts.eager),
            lazy_functions: module.functions.map(|counts| counts.lazy),
            never_called_functions: module.functions.and_then(|counts| counts.never_called),
            source_bytes: module.source_bytes,
            bytecode_bytes: module.bytecode_bytes,
        }
    }
}

fn optional_millis(nanos: Option<Nanos>) -> Option<f64> {
    nanos.map(|nanos| millis(nanos as f64))
}

fn each<T, U>(
    list: Option<impl IntoIterator<Item = T>>,
    convert: impl FnMut(T) -> U,
) -> Option<Vec<U>> {
    list.map(|list| list.into_iter().map(convert).collect())
}
