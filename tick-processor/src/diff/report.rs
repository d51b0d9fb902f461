//! A diff as text and as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::{Change, Diff};
use crate::profile::{Finding, Unit, Weight};
use crate::report::json::{self as report_json, millis};
use crate::report::table::{self, Column::*, paragraph};
use crate::text::{count, weight};

const ROWS: usize = 25;

impl Diff {
    /// A difference with its sign and unit, such as `+120 ms`.
    pub fn signed(&self, change: Change) -> String {
        let sign = if change.delta() < 0.0 { '-' } else { '+' };
        format!("{sign}{}", weight(&self.profile, change.delta().abs()))
    }

    /// One line on how the total changed.
    pub fn verdict(&self) -> String {
        let amount = |amount| weight(&self.profile, amount);
        let what = match self.profile.meta.unit {
            Unit::Nanoseconds => "CPU time",
            Unit::Samples => "Samples",
            Unit::Bytes => "Memory",
        };
        let noise = if self.total.is_significant() {
            ""
        } else {
            ", within sampling noise"
        };
        format!(
            "{what}: {} before, {} after ({}{noise})",
            amount(self.total.before),
            amount(self.total.after),
            relative(self.total)
        )
    }
}

fn relative(change: Change) -> String {
    match change.percent() {
        None => "new".to_owned(),
        Some(_) if change.after == 0.0 => "gone".to_owned(),
        Some(percent) => format!("{percent:+.1}%"),
    }
}

pub fn text(diff: &Diff, out: &mut dyn Write) -> io::Result<()> {
    match diff
        .engines
        .each_ref()
        .map(|engine| engine.as_deref().unwrap_or("unknown engine"))
    {
        [before, after] if before == after => paragraph(out, "", before)?,
        [before, after] => paragraph(out, "", &format!("{before} before, {after} after"))?,
    }
    writeln!(out, "{}", diff.verdict())?;
    for (title, findings) in [
        ("Findings that came", &diff.findings_came),
        ("Findings that went", &diff.findings_went),
    ] {
        for (index, finding) in findings.iter().flatten().enumerate() {
            if index == 0 {
                writeln!(out, "\n{title}")?;
            }
            paragraph(
                out,
                &format!("{:>3}. ", index + 1),
                &format!("[{}] {}", finding.kind.label(), finding.message),
            )?;
        }
    }

    let changed: Vec<_> = diff
        .functions
        .iter()
        .filter(|row| row.self_change.is_significant())
        .collect();
    if changed.is_empty() {
        return writeln!(
            out,
            "\nNo function's own cost changed by more than sampling noise."
        );
    }
    writeln!(out, "\nFunctions whose own cost changed")?;
    let profile = &diff.profile;
    let rows = changed.iter().take(ROWS).map(|row| {
        [
            weight(profile, row.self_change.before),
            weight(profile, row.self_change.after),
            diff.signed(row.self_change),
            relative(row.self_change),
            diff.signed(row.total_change),
            profile.functions[row.function].name.to_string(),
            profile
                .location(profile.site_of(row.function))
                .unwrap_or_default(),
        ]
    });
    let columns = [
        Right("before"),
        Right("after"),
        Right("change"),
        Right(""),
        Right("with callees"),
        Left("function"),
        Left("where"),
    ];
    table::write(out, columns, rows)?;
    if changed.len() > ROWS {
        writeln!(
            out,
            "  {} more changed; --json lists them.",
            changed.len() - ROWS
        )?;
    }
    let others = count(
        (diff.functions.len() - changed.len()) as u64,
        "other function",
        "other functions",
    );
    writeln!(out, "  Within sampling noise: {others}.")
}

#[derive(Serialize)]
struct Json<'a> {
    engines: &'a [Option<String>; 2],
    unit: &'static str,
    total: Amounts,
    functions: Vec<Row<'a>>,
    findings_came: Option<Vec<report_json::Finding<'a>>>,
    findings_went: Option<Vec<report_json::Finding<'a>>>,
}

#[derive(Serialize)]
struct Amounts {
    before: f64,
    after: f64,
    change: f64,
    percent: Option<f64>,
    noise: f64,
    significant: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    #[serde(rename = "self")]
    own: Amounts,
    total: Amounts,
}

pub fn json<'a>(diff: &'a Diff, out: &mut dyn Write) -> io::Result<()> {
    let profile = &diff.profile;
    let is_time = profile.meta.unit == Unit::Nanoseconds;
    let amount = |amount: Weight| if is_time { millis(amount) } else { amount };
    let amounts = |change: Change| Amounts {
        before: amount(change.before),
        after: amount(change.after),
        change: amount(change.delta()),
        percent: change.percent(),
        noise: amount(change.noise),
        significant: change.is_significant(),
    };
    let findings = |findings: &'a Option<Vec<Finding>>| {
        Some(
            findings
                .as_ref()?
                .iter()
                .map(|finding| report_json::Finding::new(profile, finding))
                .collect(),
        )
    };
    let rows = diff.functions.iter().map(|row| Row {
        name: &profile.functions[row.function].name,
        file: profile.script_of(row.function).map(|script| &*script.path),
        line: profile.functions[row.function].line,
        own: amounts(row.self_change),
        total: amounts(row.total_change),
    });
    let json = Json {
        engines: &diff.engines,
        unit: if is_time {
            "milliseconds"
        } else {
            profile.meta.unit.label()
        },
        total: amounts(diff.total),
        functions: rows.collect(),
        findings_came: findings(&diff.findings_came),
        findings_went: findings(&diff.findings_went),
    };
    serde_json::to_writer_pretty(&mut *out, &json)?;
    writeln!(out)
}
