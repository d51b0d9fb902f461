//! The report that people read.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use super::markdown::Markdown;
use super::markup::{Markup, Plain, Role};
use super::table::Column::*;
use crate::Selection;
use crate::aggregate::{FunctionRow, Owner};
use crate::profile::*;
use crate::text::{bytes, count, duration, weight};

const FUNCTION_ROWS: usize = 30;
const OTHER_ROWS: usize = 10;
const SUMMARY_FUNCTIONS: usize = 5;
const SUMMARY_FINDINGS: usize = 3;
const COMMENT_FINDINGS: usize = 10;
/// A regular expression is named by its text, which can fill many lines.
const LONGEST_NAME: usize = 80;
const FEWEST_HELPER_SAMPLES: Weight = 5.0;

/// Writes the findings, and the top of each table.
pub fn text(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    whole(profile, usize::MAX, Plain(out))
}

/// Writes the same for a comment on a pull request.
pub fn markdown(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    whole(profile, COMMENT_FINDINGS, Markdown(out))
}

pub(crate) fn whole(profile: &Profile, findings: usize, out: impl Markup) -> io::Result<()> {
    let mut report = Report {
        profile,
        selection: Selection::all(profile),
        out,
    };
    report.header()?;
    if report.selection.total() > 0.0 {
        report.findings(findings, true)?;
        report.out.flame_graph()?;
        report.time_split()?;
        report.threads()?;
        report.packages()?;
        report.functions(FUNCTION_ROWS)?;
    }
    report.deopts()?;
    report.ics()?;
    report.memory()?;
    report.startup()?;
    report.not_recorded()
}

/// Writes the few lines that follow a profiled run.
pub fn summary(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let mut report = Report {
        profile,
        selection: Selection::all(profile),
        out: Plain(out),
    };
    report.header()?;
    if report.selection.total() > 0.0 {
        report.findings(SUMMARY_FINDINGS, false)?;
        report.functions(SUMMARY_FUNCTIONS)?;
    }
    Ok(())
}

/// A C++ name without V8's namespace and the template's arguments.
fn short_symbol(name: &str) -> String {
    let mut depth = 0;
    let outside = name.chars().filter(|&c| {
        let was_inside = depth > 0;
        depth += i32::from(c == '<') - i32::from(c == '>' && was_inside);
        depth == 0 && !was_inside
    });
    outside.collect::<String>().replace("v8::internal::", "")
}

struct Report<'a, M> {
    profile: &'a Profile,
    selection: Selection,
    out: M,
}

impl<M: Markup> Report<'_, M> {
    fn heading(&mut self, title: &str) -> io::Result<()> {
        self.out.heading(title)
    }

    fn top_heading(&mut self, title: &str, shown: usize, rows: usize) -> io::Result<()> {
        if rows > shown {
            self.heading(&format!("{title} (top {shown} of {rows})"))
        } else {
            self.heading(title)
        }
    }

    fn percent(&self, weight: Weight) -> String {
        format!("{:.1}%", self.selection.percent(weight))
    }

    fn name(&self, function: FunctionId) -> String {
        let name = &self.profile.functions[function].name;
        match name.char_indices().nth(LONGEST_NAME) {
            Some((end, _)) => format!("{}…", &name[..end]),
            None => name.to_string(),
        }
    }

    fn place(&self, site: Site) -> String {
        self.profile.location(site).unwrap_or_default()
    }

    fn header(&mut self) -> io::Result<()> {
        let (meta, total) = (&self.profile.meta, self.selection.total());
        let engine = meta.engine.as_deref().unwrap_or("unknown engine");
        match &meta.command {
            Some(command) => self.out.title(&format!("{command} ({engine})"))?,
            None => self.out.title(engine)?,
        }
        let mut facts = vec![weight(self.profile, total)];
        if meta.unit == Unit::Samples {
            facts[0] += if total == 1.0 { " sample" } else { " samples" };
            facts.extend(
                self.profile
                    .nanos(total)
                    .map(|time| format!("{} of CPU time", duration(time))),
            );
        }
        facts.extend(
            meta.duration
                .map(|time| format!("{} from start to end", duration(time as f64))),
        );
        if self.profile.threads.len() > 1 {
            facts.push(format!("{} threads", self.profile.threads.len()));
        }
        if let Some(time) = self
            .profile
            .nanos(meta.overhead)
            .filter(|_| meta.overhead > total / 20.0)
        {
            facts.push(format!("{} in the profiler, not counted", duration(time)));
        }
        if meta.lost > 0 {
            facts.push(format!("{} lost", count(meta.lost, "event", "events")));
        }
        self.out.paragraph(Role::Opening, &facts.join(", "))?;
        if total == 0.0 {
            self.out
                .paragraph(Role::Opening, self.profile.why_empty())?;
        }
        self.profile
            .notes
            .iter()
            .try_for_each(|note| self.out.paragraph(Role::Note, note))
    }

    fn findings(&mut self, limit: usize, with_evidence: bool) -> io::Result<()> {
        let Some(findings) = &self.profile.findings else {
            return Ok(());
        };
        self.top_heading("Findings", limit, findings.len())?;
        if findings.is_empty() {
            self.out.paragraph(
                Role::Body,
                "None: no known cause of slowness takes a share of the time that matters.",
            )?;
        }
        for (index, finding) in findings.iter().take(limit).enumerate() {
            let evidence = if with_evidence {
                &finding.evidence[..]
            } else {
                &[]
            };
            self.out.finding(index + 1, finding, evidence)?;
        }
        Ok(())
    }

    fn time_split(&mut self) -> io::Result<()> {
        let split = self.selection.time_split(self.profile);
        let mut rows = Vec::new();
        let row = |label: String, part| [self.percent(part), weight(self.profile, part), label];
        for &(kind, part) in &split.kinds {
            rows.push(row(kind.label().to_owned(), part));
        }
        self.heading("Time split")?;
        self.out.table(
            [
                Right("share"),
                Right(self.profile.meta.unit.label()),
                Left("kind of code"),
            ],
            rows,
        )?;
        let tiers = Tier::ALL
            .into_iter()
            .rev()
            .filter(|&tier| split.tiers.get(tier) > 0.0);
        let tiers: Vec<_> = tiers
            .map(|tier| format!("{} {}", self.percent(split.tiers.get(tier)), tier.label()))
            .collect();
        if !tiers.is_empty() {
            self.out
                .paragraph(Role::Body, &format!("By tier: {}.", tiers.join(", ")))?;
        }
        if self.selection.waiting() > 0.0 {
            let waiting = weight(self.profile, self.selection.waiting());
            let unit = if self.profile.meta.unit == Unit::Samples {
                " samples"
            } else {
                ""
            };
            self.out.paragraph(
                Role::Body,
                &format!("Not counted: {waiting}{unit} of waiting."),
            )?;
        }
        Ok(())
    }

    fn threads(&mut self) -> io::Result<()> {
        if self.profile.threads.len() < 2 {
            return Ok(());
        }
        let threads = self.selection.threads(self.profile);
        self.top_heading("Threads", OTHER_ROWS, threads.len())?;
        let rows = threads
            .iter()
            .take(OTHER_ROWS)
            .map(|&(id, part)| [self.percent(part), self.profile.threads[id].label()]);
        let rows: Vec<_> = rows.collect();
        self.out.table([Right("share"), Left("thread")], rows)
    }

    fn packages(&mut self) -> io::Result<()> {
        let packages = self.selection.packages(self.profile);
        if !packages
            .iter()
            .any(|row| matches!(row.0, Owner::Package(_)))
        {
            return Ok(());
        }
        self.top_heading("Packages", OTHER_ROWS, packages.len())?;
        let rows = packages
            .iter()
            .take(OTHER_ROWS)
            .map(|(owner, part)| [self.percent(*part), owner.label().to_owned()]);
        let rows: Vec<_> = rows.collect();
        self.out.table([Right("share"), Left("package")], rows)
    }

    /// The runtime's start-up has hundreds of deopts and slow caches, which nobody can change.
    fn is_notable(&self, site: Site, cost: Weight) -> bool {
        let script = self.profile.script_of(site.function);
        script.is_none_or(|script| script.origin != Origin::Runtime)
            || self.selection.percent(cost) >= 1.0
    }

    fn functions(&mut self, limit: usize) -> io::Result<()> {
        let functions = self.selection.functions(self.profile);
        let shown: Vec<_> = functions
            .iter()
            .filter(|row| row.self_weight > 0.0)
            .take(limit)
            .collect();
        self.top_heading("Hottest functions", shown.len(), functions.len())?;
        let rows = shown.iter().map(|row| {
            let mark = if row.estimated * 10.0 > row.self_weight {
                "~"
            } else {
                ""
            };
            [
                format!("{mark}{}", self.percent(row.self_weight)),
                self.percent(row.total),
                self.name(row.function),
                self.place(self.profile.site_of(row.function)),
                self.how_it_ran(row),
            ]
        });
        let rows: Vec<_> = rows.collect();
        let any_estimate = rows.iter().any(|row| row[0].starts_with('~'));
        self.out.table(
            [
                Right("self"),
                Right("total"),
                Left("function"),
                Left("where"),
                Left("how"),
            ],
            rows,
        )?;
        if any_estimate {
            self.out.paragraph(
                Role::Body,
                "~ Partly an estimate: ticks in some builtins do not show their caller.",
            )?;
        }
        Ok(())
    }

    /// The tiers and the helper that take a notable part of a function's own time.
    fn how_it_ran(&self, row: &FunctionRow) -> String {
        let share = |part: Weight| 100.0 * part / row.self_weight;
        let tiers = Tier::ALL
            .into_iter()
            .rev()
            .map(|tier| (share(row.tiers.get(tier)), tier.label()));
        let mut parts: Vec<_> = tiers
            .filter(|tier| tier.0 >= 10.0)
            .map(|(share, label)| {
                if share > 90.0 {
                    label.to_owned()
                } else {
                    format!("{share:.0}% {label}")
                }
            })
            .collect();
        if let Some(helper) = row
            .helpers
            .first()
            .filter(|helper| share(helper.weight) >= 20.0 && helper.weight >= FEWEST_HELPER_SAMPLES)
        {
            parts.push(format!(
                "{:.0}% in {}",
                share(helper.weight),
                short_symbol(&self.profile.functions[helper.function].name)
            ));
        }
        if row.deopts > 0 {
            parts.push(count(row.deopts.into(), "deopt", "deopts"));
        }
        parts.join(", ")
    }

    fn deopts(&mut self) -> io::Result<()> {
        let Some(mut deopts) = self.selection.deopts(self.profile) else {
            return Ok(());
        };
        deopts.retain(|row| self.is_notable(row.site, row.cost));
        self.top_heading("Deopts", OTHER_ROWS, deopts.len())?;
        if deopts.is_empty() {
            return self.out.paragraph(Role::Body, "None.");
        }
        let rows = deopts.iter().take(OTHER_ROWS).map(|row| {
            [
                self.percent(row.cost),
                row.count.to_string(),
                self.name(row.site.function),
                self.place(row.site),
                row.reason.to_string(),
            ]
        });
        let rows: Vec<_> = rows.collect();
        self.out.table(
            [
                Right("unoptimized"),
                Right("count"),
                Left("function"),
                Left("where"),
                Left("reason"),
            ],
            rows,
        )
    }

    fn ics(&mut self) -> io::Result<()> {
        let Some((rows, ics)) = self
            .selection
            .ics(self.profile)
            .zip(self.profile.ics.as_ref())
        else {
            return Ok(());
        };
        // Each thread has its own cache at a site.
        let mut sites = FxHashSet::default();
        let slow: Vec<_> = rows
            .iter()
            .filter(|row| {
                let ic = &ics[row.index];
                ic.state >= IcState::Polymorphic
                    && self.is_notable(ic.site, row.cost)
                    && sites.insert((ic.site, ic.access))
            })
            .collect();
        self.top_heading("Polymorphic and megamorphic caches", OTHER_ROWS, slow.len())?;
        if slow.is_empty() {
            return self.out.paragraph(Role::Body, "None.");
        }
        let rows = slow.iter().take(OTHER_ROWS).map(|row| {
            let ic = &ics[row.index];
            let property = ic
                .property
                .as_deref()
                .filter(|_| !ic.many_keys && !ic.is_indexed())
                .unwrap_or_default();
            [
                self.percent(row.cost),
                ic.state.label().to_owned(),
                ic.met(),
                format!("{} {property}", ic.access.label()),
                self.name(ic.site.function),
                self.place(ic.site),
            ]
        });
        let rows: Vec<_> = rows.collect();
        let columns = [
            Right("line"),
            Left("state"),
            Left("met"),
            Left("access"),
            Left("function"),
            Left("where"),
        ];
        self.out.table(columns, rows)
    }

    fn memory(&mut self) -> io::Result<()> {
        let mut facts = Vec::new();
        if let Some(gc) = self.selection.gc(self.profile) {
            facts.push(format!(
                "{} ({} major) paused for {}; the longest pause was {}.",
                count(gc.collections, "collection", "collections"),
                gc.major,
                duration(gc.total_pause as f64),
                duration(gc.max_pause as f64),
            ));
        }
        if let Some(peak) = self
            .profile
            .heap_sizes
            .iter()
            .flatten()
            .map(|size| size.used)
            .max()
        {
            facts.push(format!("The largest heap was {}.", bytes(peak as f64)));
        }
        if !facts.is_empty() {
            self.heading("Memory")?;
            self.out.paragraph(Role::Body, &facts.join(" "))?;
        }
        let Some(functions) = self.profile.allocations_by_function() else {
            return Ok(());
        };
        self.top_heading("Allocations", OTHER_ROWS, functions.len())?;
        let rows = functions.iter().take(OTHER_ROWS).map(|row| {
            [
                bytes(row.allocated as f64),
                bytes(row.live as f64),
                self.name(row.function),
                self.place(self.profile.site_of(row.function)),
            ]
        });
        let rows: Vec<_> = rows.collect();
        self.out.table(
            [
                Right("allocated"),
                Right("alive"),
                Left("function"),
                Left("where"),
            ],
            rows,
        )
    }

    fn startup(&mut self) -> io::Result<()> {
        let modules = self.profile.modules_by_cost().unwrap_or_default();
        if modules.is_empty() {
            return Ok(());
        }
        self.top_heading("Start-up", OTHER_ROWS, modules.len())?;
        let time = |time: Option<Nanos>| time.map(|time| duration(time as f64)).unwrap_or_default();
        let size = |size: Option<u64>| size.map(|size| bytes(size as f64)).unwrap_or_default();
        let rows = modules.iter().take(OTHER_ROWS).map(|module| {
            let functions = module.functions.map(|counts| {
                let never = counts
                    .never_called
                    .map(|never| format!(", {never} never called"));
                format!(
                    "{} eager, {} lazy{}",
                    counts.eager,
                    counts.lazy,
                    never.unwrap_or_default()
                )
            });
            [
                time(module.read),
                time(module.parse),
                time(module.compile),
                time(module.deserialize),
                time(module.run),
                size(module.source_bytes),
                size(module.bytecode_bytes),
                self.profile.scripts[module.script].short_path(),
                module
                    .cache
                    .as_ref()
                    .map(CacheOutcome::to_string)
                    .unwrap_or_default(),
                functions.unwrap_or_default(),
            ]
        });
        let columns = [
            Right("read"),
            Right("parse"),
            Right("compile"),
            Right("deserialize"),
            Right("run"),
            Right("source"),
            Right("bytecode"),
            Left("module"),
            Left("cache"),
            Left("functions"),
        ];
        self.out.table(columns, rows.collect())
    }

    fn not_recorded(&mut self) -> io::Result<()> {
        let profile = self.profile;
        let kinds = [
            (profile.deopts.is_none(), "deopts"),
            (profile.ics.is_none(), "inline caches"),
            (profile.gc.is_none(), "collections"),
            (
                profile.allocations.is_none() && profile.meta.unit != Unit::Bytes,
                "allocations",
            ),
        ];
        let missing: Vec<_> = kinds
            .iter()
            .filter(|kind| kind.0)
            .map(|kind| kind.1)
            .collect();
        if missing.is_empty() {
            return Ok(());
        }
        self.out.paragraph(
            Role::Closing,
            &format!("Not recorded: {}.", missing.join(", ")),
        )
    }
}
