//! The header, the tabs and the footer.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, take_left};
use super::text::{counted, duration, faint, span, weight};
use super::theme;
use crate::tui::keymap::{Action, key_for};
use crate::tui::state::{App, Pane, Popup, Screen, Target, View};

pub(super) fn header(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let shown = app.shown();
    let meta = &shown.profile.meta;
    let engine = meta.engine.as_deref().unwrap_or(if app.live.is_some() {
        "starting"
    } else {
        "unknown engine"
    });
    canvas.at_left(&mut area, vec![span(engine, theme::HEADING), " ".into()]);
    canvas.at_right(
        &mut area,
        format!(" {}", weight(&shown.profile, shown.selection.total())),
    );
    if let Some(live) = &app.live {
        let (label, style) = match (live.paused, live.ended) {
            (true, _) => (" paused", theme::WARN),
            (false, true) => (" ended", theme::FAINT),
            (false, false) => (" ● live", theme::BAD),
        };
        canvas.at_right(&mut area, span(label, style.patch(theme::BOLD)));
    } else if app.patience.ran_out() {
        canvas.at_right(&mut area, span(" updating…", theme::WARN));
    }
    if meta.lost > 0 {
        canvas.at_right(
            &mut area,
            vec![
                span(
                    format!(" {} lost", counted(meta.lost as usize, "event")),
                    theme::BAD,
                ),
                faint(" ·"),
            ],
        );
    }
    for (label, action) in filters(app) {
        let used = canvas.at_right(
            &mut area,
            vec![" ".into(), span(format!("[{label}]"), theme::FILTER)],
        );
        canvas.target(used, Target::Action(action));
    }
    canvas.line(
        area,
        vec![
            faint("· "),
            meta.command.as_deref().unwrap_or(&app.title).into(),
        ],
    );
}

/// Each filter in force, and what a click on it does.
fn filters(app: &App) -> Vec<(String, Action)> {
    let (profile, filter) = (&app.shown().profile, &app.data.filter);
    let mut labels = Vec::new();
    if filter.own_code {
        labels.push(("my code".to_owned(), Action::OwnCode));
    }
    if let Some(range) = &filter.range {
        labels.push((
            format!(
                "{}–{}",
                duration(range.start),
                duration(range.end.min(app.shown().timeline.duration))
            ),
            Action::ClearFilters,
        ));
    }
    if let Some(threads) = &filter.threads {
        labels.push((
            format!("{}/{} threads", threads.len(), profile.threads.len()),
            Action::Threads,
        ));
    }
    if let Some(function) = filter.focus {
        labels.push((
            format!("in {:.24}", profile.functions[function].name),
            Action::ClearFilters,
        ));
    }
    labels
}

pub(super) fn tabs(canvas: &mut Canvas, app: &App, mut area: Rect) {
    // From roomy to cramped: the gap after the digit, and what the other views are called.
    type Form = (&'static str, fn(View) -> &'static str);
    const BARE: Form = ("", |_| "");
    const FORMS: [Form; 3] = [
        (" ", View::title),
        ("", View::title),
        ("", View::short_title),
    ];
    let tab = |&(digit, view): &(char, View), (gap, title): Form| {
        let title = if view == app.view {
            view.title()
        } else {
            title(view)
        };
        Line::from(vec![
            faint(format!("{gap}{digit}{gap}")),
            title.into(),
            gap.into(),
        ])
    };
    let width = |form| {
        app.views
            .iter()
            .map(|view| tab(view, form).width() + 1)
            .sum::<usize>()
    };
    let form = FORMS
        .into_iter()
        .find(|&form| width(form) <= usize::from(area.width) + 1);
    for entry in &app.views {
        let used = canvas.at_left(&mut area, tab(entry, form.unwrap_or(BARE)));
        canvas.target(used, Target::Action(Action::Show(entry.0)));
        if entry.1 == app.view {
            canvas.highlight(used, theme::CURSOR);
        }
        take_left(&mut area, 1);
    }
}

pub(super) fn footer(canvas: &mut Canvas, app: &App, mut area: Rect) {
    if app.search.typing {
        canvas.at_left(
            &mut area,
            vec![span("/", theme::HEADING), app.search.needle.as_str().into()],
        );
        canvas.highlight(take_left(&mut area, 1), theme::CURSOR);
        canvas.line(area, faint("  Enter finds, Esc cancels"));
        return;
    }
    if let Some(message) = &app.message {
        canvas.line(area, span(message, theme::BOLD));
        return;
    }
    let hint = |action, label: &'static str| -> Line {
        vec![
            span(key_for(action), theme::HEADING),
            Span::raw(" "),
            faint(label),
            "  ".into(),
        ]
        .into()
    };
    if app.popup.is_none() {
        for (action, label) in [(Action::Quit, "quit"), (Action::Help, "help")] {
            let used = canvas.at_right(&mut area, hint(action, label));
            canvas.target(used, Target::Action(action));
        }
    }
    for (action, label) in hints(app, &canvas.screen) {
        let line = hint(action, label);
        if line.width() <= usize::from(area.width) {
            let used = canvas.at_left(&mut area, line);
            canvas.target(used, Target::Action(action));
        }
    }
}

/// The keys worth knowing here, most useful first.
fn hints(app: &App, screen: &Screen) -> Vec<(Action, &'static str)> {
    use Action::*;
    match app.popup {
        Some(Popup::Help) => return vec![(Down, "scroll"), (Back, "close")],
        Some(Popup::Threads) => {
            return vec![
                (Enter, "only this"),
                (Range, "add or remove"),
                (Back, "close"),
            ];
        }
        Some(Popup::Details) => {
            let first = match screen.popup_rows.get(app.popup_cursor.row) {
                Some(Some(_)) => (Enter, "go to the line"),
                _ => (Down, "down"),
            };
            return vec![first, (Back, "close")];
        }
        None => {}
    }
    let mut hints = Vec::new();
    if !app.search.needle.is_empty() {
        hints.extend([(NextMatch, "next match"), (Back, "clear")]);
    } else if app.graph_kind().is_some() && app.flame().zoom > 0 {
        hints.push((Back, "zoom out"));
    } else if app.view == View::Timeline && app.data.filter.range.is_some() {
        hints.push((Back, "whole run"));
    } else if !app.trail.is_empty() {
        hints.push((Back, "back"));
    }
    if app.live.as_ref().is_some_and(|live| !live.ended) {
        hints.extend([
            (Pause, "pause"),
            (Reset, "reset"),
            (Window, "last 5 s"),
            (Save, "save"),
        ]);
    }
    let has_bytecode = !app.shown().profile.bytecode.is_empty();
    hints.extend_from_slice(match app.view {
        View::Overview => &[
            (Enter, "source"),
            (Details, "details"),
            (NextView, "next view"),
        ],
        View::Flame => &[
            (Enter, "zoom"),
            (OpenSource, "source"),
            (Invert, "invert"),
            (Colour, "colour"),
        ],
        View::Functions if app.pane == Pane::Table => &[
            (Enter, "source"),
            (Right, "callers"),
            (Sort, "sort"),
            (Details, "history"),
        ],
        View::Functions => &[
            (Enter, "go to function"),
            (Right, "next pane"),
            (OpenSource, "source"),
        ],
        View::Source if has_bytecode => &[
            (NextMarked, "next hot line"),
            (Bytecode, "bytecode"),
            (Details, "details"),
        ],
        View::Source => &[(NextMarked, "next hot line"), (Details, "details")],
        View::Deopts => &[(Enter, "source"), (Details, "history"), (Sort, "sort")],
        View::Ics => &[(Enter, "source"), (Details, "shapes"), (Sort, "sort")],
        View::Memory if app.graph_kind().is_none() => &[],
        View::Memory => &[
            (Measure, "allocated/alive"),
            (Enter, "zoom"),
            (OpenSource, "source"),
            (Invert, "invert"),
        ],
        View::Timeline if app.playhead.anchor.is_some() => {
            &[(Right, "stretch"), (Range, "end range")]
        }
        View::Timeline => &[
            (Right, "move"),
            (Range, "start range"),
            (Enter, "range of mark"),
        ],
        View::Output => &[(Up, "scroll")],
        View::Startup | View::Diff => &[(Enter, "source"), (Sort, "sort")],
    });
    if app.graph().is_some_and(|graph| graph.hidden.is_some()) {
        hints.push((Unfold, "unfold"));
    }
    hints.extend([
        (Search, "search"),
        (OwnCode, "my code"),
        (Threads, "threads"),
        (Focus, "focus"),
        (Export, "SVG"),
    ]);
    let shown = app.shown();
    hints.retain(|&(action, _)| match action {
        Threads => shown.profile.threads.len() > 1,
        Enter if app.view == View::Timeline => shown.marks.sheet.len() > 0,
        Search | Focus => !matches!(app.view, View::Output | View::Timeline),
        _ => true,
    });
    hints
}
