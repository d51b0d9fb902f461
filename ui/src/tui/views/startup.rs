//! What loading each module cost.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::profile::{CacheOutcome, ModuleLoad, Nanos};
use tickscope_tick_processor::text::bytes;

use super::canvas::{Canvas, take_bottom, take_top};
use super::table::{self, Column};
use super::text::{counted, duration, faint, span, tail};
use super::{not_recorded, theme};
use crate::tui::state::App;

pub(super) fn draw(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let shown = app.shown();
    let (profile, modules) = (&shown.profile, &shown.modules);
    if profile.startup.is_none() {
        return canvas.explain(area, &not_recorded("module loads"));
    }
    let Some(current) = modules.get(app.list().sort, app.list().cursor.row) else {
        return canvas.explain(
            area,
            "No module was loaded in the part of the run that is in view.",
        );
    };
    let preparation: Nanos = modules.rows.iter().map(ModuleLoad::preparation).sum();
    let running: Nanos = modules.rows.iter().filter_map(|module| module.run).sum();
    let summary = format!(
        "{}: {} to read and compile, {} to run their top levels",
        counted(modules.rows.len(), "module"),
        duration(preparation),
        duration(running),
    );
    canvas.line(take_top(&mut area, 1), summary);

    let mut pane = take_bottom(&mut area, 4);
    let any = |has: fn(&ModuleLoad) -> bool| modules.rows.iter().any(has);
    let columns = [
        Column::number("Total", 8),
        Column::number("Read", 8).only_if(any(|module| module.read.is_some())),
        Column::number("Parse", 8).only_if(any(|module| module.parse.is_some())),
        Column::number("Compile", 8).only_if(any(|module| module.compile.is_some())),
        Column::number("Deserial.", 9)
            .needs_width(100)
            .only_if(any(|module| module.deserialize.is_some())),
        Column::number("Run", 8),
        Column::fixed("Cache", 9).only_if(any(|module| module.cache.is_some())),
        Column::path("Module", 1),
    ];
    let time = |nanos: Option<Nanos>| Line::from(nanos.map(duration).unwrap_or_default());
    table::draw(canvas, app, area, columns, |position| {
        let module = modules.get(app.list().sort, position)?;
        Some([
            span(duration(module.total()), theme::BOLD).into(),
            time(module.read),
            time(module.parse),
            time(module.compile),
            time(module.deserialize),
            time(module.run),
            cache(module).into(),
            Line::from(&*profile.scripts[module.script].path),
        ])
    });
    canvas.heading(&mut pane, profile.scripts[current.script].file_name(), "");
    canvas.lines(pane, describe(profile, current, pane.width));
}

fn cache(module: &ModuleLoad) -> Span<'static> {
    match module.cache {
        None => Span::default(),
        Some(CacheOutcome::Produced) => faint("produced"),
        Some(CacheOutcome::Consumed) => span("consumed", theme::GOOD),
        Some(CacheOutcome::Rejected(_)) => span("rejected", theme::BAD),
    }
}

fn describe(profile: &Profile, module: &ModuleLoad, width: u16) -> [Line<'static>; 3] {
    let join = |parts: &[Option<String>]| {
        parts
            .iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join(" · ")
    };
    let counts = module.functions;
    let sizes = join(&[
        module
            .source_bytes
            .map(|size| format!("source {}", bytes(size as f64))),
        module
            .bytecode_bytes
            .map(|size| format!("bytecode {}", bytes(size as f64))),
        counts.map(|counts| format!("functions: {} eager, {} lazy", counts.eager, counts.lazy)),
        counts
            .and_then(|counts| counts.never_called)
            .map(|count| format!("{count} never called")),
    ]);
    let loading = join(&[
        Some(format!("loaded at {}", duration(module.start))),
        module
            .deserialize
            .map(|nanos| format!("deserialised in {}", duration(nanos))),
        match &module.cache {
            Some(CacheOutcome::Rejected(reason)) => Some(format!("cache rejected: {reason}")),
            _ => None,
        },
    ]);
    [
        faint(tail(&profile.scripts[module.script].path, width)).into(),
        loading.into(),
        sizes.into(),
    ]
}
