//! Everything that the UI remembers between keys. `update` changes it and `views` draws it.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use ratatui::layout::{Position, Rect};
use tickscope_tick_processor::aggregate::{Edge, NodeId};
use tickscope_tick_processor::profile::{FunctionId, HeapMeasure, Nanos, ScriptId, Site, ThreadId};

use super::background::{Patience, Task};
use super::data::{Analysis, Data, Graph, GraphKind, Listing, Sheet, Sort};
use super::keymap::Action;
use super::live::Live;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum View {
    Overview,
    Flame,
    Functions,
    Source,
    Deopts,
    Ics,
    Memory,
    Timeline,
    Startup,
    Diff,
    Output,
}

impl View {
    const COUNT: usize = Self::Output as usize + 1;

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Flame => "Flame",
            Self::Functions => "Functions",
            Self::Source => "Source",
            Self::Deopts => "Deopts",
            Self::Ics => "ICs",
            Self::Memory => "Memory",
            Self::Timeline => "Timeline",
            Self::Startup => "Start-up",
            Self::Diff => "Diff",
            Self::Output => "Output",
        }
    }

    /// For when ten tabs share 80 columns.
    pub(super) fn short_title(self) -> &'static str {
        match self {
            Self::Functions => "Funcs",
            Self::Timeline => "Time",
            Self::Startup => "Start",
            _ => self.title(),
        }
    }
}

/// The selected row of a list, and how far the list is scrolled.
#[derive(Clone, Debug, Default)]
pub(super) struct Cursor {
    pub(super) row: usize,
    /// Only drawing knows the height, so drawing keeps this.
    top: Cell<usize>,
}

impl Cursor {
    /// The rows to draw so that `row` is among them. A step scrolls as little as it can, keeping
    /// a little context; a jump lands in the middle.
    pub(super) fn window_around(&self, row: usize, len: usize, height: u16) -> Range<usize> {
        let height = usize::from(height);
        let context = (height.saturating_sub(1) / 2).min(2);
        let mut top = self.top.get();
        if row + 1 < top || row > top + height {
            top = row.saturating_sub(height / 2);
        }
        top = top
            .min(row.saturating_sub(context))
            .max((row + context + 1).saturating_sub(height));
        top = top.min(len.saturating_sub(height));
        self.top.set(top);
        top..len.min(top + height)
    }

    pub(super) fn window(&self, len: usize, height: u16) -> Range<usize> {
        self.window_around(self.row, len, height)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct List {
    pub(super) cursor: Cursor,
    pub(super) sort: Sort,
}

/// The part of the function view that has the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pane {
    Table,
    Callers,
    Callees,
}

/// A place in a flame graph. It is kept as functions, so that it outlives the tree.
#[derive(Debug, Default)]
pub(super) struct Flame {
    /// From the root down to the cursor.
    pub(super) path: Vec<FunctionId>,
    /// The depth along `path` of the frame that fills the width.
    pub(super) zoom: usize,
    pub(super) inverted: bool,
    /// Shows every frame of the runtime.
    pub(super) unfolded: bool,
    /// A function to move to as soon as the graph is there.
    pub(super) seek: Option<FunctionId>,
    pub(super) scroll: Cursor,
}

impl Flame {
    /// Goes back to the root of a graph that is about to change, and from there to `function`.
    pub(super) fn restart(&mut self, function: Option<FunctionId>) {
        self.seek = function;
        self.path.clear();
        self.zoom = 0;
    }

    /// The nodes from the root to the cursor, and the depth of the zoomed one.
    pub(super) fn locate(&self, graph: &Graph) -> (Vec<NodeId>, usize) {
        let spine = graph.follow(&self.path);
        let zoom = self.zoom.min(spine.len() - 1);
        (spine, zoom)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Palette {
    Package,
    Tier,
    /// Against an earlier profile.
    Change,
}

#[derive(Debug, Default)]
pub(super) struct Source {
    pub(super) scroll: Cursor,
    /// Characters scrolled off to the left; `None` follows the selected column.
    pub(super) shift: Option<usize>,
    pub(super) bytecode: bool,
}

#[derive(Debug, Default)]
pub(super) struct Playhead {
    pub(super) at: Nanos,
    /// Where the range that is being chosen began.
    pub(super) anchor: Option<Nanos>,
}

#[derive(Debug, Default)]
pub(super) struct Search {
    /// In lower case.
    pub(super) needle: String,
    pub(super) typing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Popup {
    Help,
    Threads,
    /// More on the current row.
    Details,
}

/// Something that a click, or Enter in a popup, can choose.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Target {
    Action(Action),
    /// A position in the view's list.
    Row(usize),
    Edge(Pane, usize),
    Order(usize),
    Node(NodeId),
    Timeline,
    PopupRow(usize),
    Site(Site),
    /// `None` is all of them.
    Threads(Option<Vec<ThreadId>>),
    /// Covers what lies beneath it.
    Nothing,
}

/// What the last frame put where, for the mouse and for keys that move by what is visible.
#[derive(Debug, Default)]
pub(super) struct Screen {
    pub(super) targets: Vec<(Rect, Target)>,
    /// The rows in a page of whatever has the keys.
    pub(super) page: u16,
    pub(super) width: u16,
    pub(super) timeline: Rect,
    pub(super) source_shift: usize,
    pub(super) popup_rows: Vec<Option<Target>>,
}

impl Screen {
    pub(super) fn target_at(&self, position: Position) -> Option<&Target> {
        let hit = self
            .targets
            .iter()
            .rev()
            .find(|(area, _)| area.contains(position));
        hit.map(|(_, target)| target)
    }
}

pub(super) struct App {
    /// What is being looked at, such as a file's name.
    pub(super) title: String,
    pub(super) data: Data,
    pub(super) patience: Patience,
    pub(super) screen: Screen,
    pub(super) colour: bool,
    /// Each view, with its digit.
    pub(super) views: Vec<(char, View)>,
    pub(super) view: View,
    /// What the user last moved to. Each view starts from it.
    pub(super) selected: Option<Site>,
    /// Where Esc goes back to.
    pub(super) trail: Vec<(View, Option<Site>)>,
    lists: [List; View::COUNT],
    pub(super) pane: Pane,
    pub(super) edge: Cursor,
    /// Of time, and of allocations.
    pub(super) flames: [Flame; 2],
    pub(super) palette: Palette,
    pub(super) measure: HeapMeasure,
    pub(super) source: Source,
    pub(super) playhead: Playhead,
    pub(super) search: Search,
    pub(super) popup: Option<Popup>,
    pub(super) popup_cursor: Cursor,
    /// Stands in the footer until the next key.
    pub(super) message: Option<String>,
    /// A file that is being written. It yields the message to show.
    pub(super) writing: Option<Task<String>>,
    pub(super) live: Option<Live>,
    pub(super) request: Option<Request>,
}

/// What the state wants of the event loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Request {
    Quit,
    Suspend,
}

impl App {
    pub(super) fn new(data: Data, title: &str, live: Option<Live>) -> Self {
        use View::*;
        let views = [
            Overview, Flame, Functions, Source, Deopts, Ics, Memory, Timeline, Startup,
        ];
        let is_diff = data.shown.baseline.is_some();
        let first = is_diff.then_some(('0', Diff));
        let last = live.is_some().then_some(('0', Output));
        Self {
            title: title.to_owned(),
            data,
            patience: Patience::endless(),
            screen: Screen::default(),
            colour: true,
            views: first
                .into_iter()
                .chain(('1'..).zip(views))
                .chain(last)
                .collect(),
            view: if is_diff { Diff } else { Overview },
            selected: None,
            trail: Vec::new(),
            lists: Default::default(),
            pane: Pane::Table,
            edge: Cursor::default(),
            flames: Default::default(),
            palette: if is_diff {
                Palette::Change
            } else {
                Palette::Package
            },
            measure: HeapMeasure::Allocated,
            source: Default::default(),
            playhead: Playhead::default(),
            search: Search::default(),
            popup: None,
            popup_cursor: Cursor::default(),
            message: None,
            writing: None,
            live,
            request: None,
        }
    }

    pub(super) fn shown(&self) -> &Analysis {
        &self.data.shown
    }

    pub(super) fn list(&self) -> &List {
        &self.lists[self.view as usize]
    }

    pub(super) fn list_mut(&mut self) -> &mut List {
        &mut self.lists[self.view as usize]
    }

    /// The rows of the current view, if it is a list.
    pub(super) fn sheet(&self) -> Option<&Sheet> {
        let shown = self.shown();
        Some(match self.view {
            View::Overview => &shown.overview.sheet,
            View::Functions => &shown.functions.sheet,
            View::Deopts => &shown.deopts.sheet,
            View::Ics => &shown.ics.sheet,
            View::Timeline => &shown.marks.sheet,
            View::Startup => &shown.modules.sheet,
            View::Diff => &shown.comparison.as_ref().ok()?.rows.sheet,
            View::Flame | View::Source | View::Memory | View::Output => return None,
        })
    }

    /// The site of the row under the current list's cursor.
    pub(super) fn row_site(&self) -> Option<Site> {
        self.sheet()?.site(self.list().sort, self.list().cursor.row)
    }

    /// The callers or callees of the function under the table's cursor.
    pub(super) fn edges(&self, pane: Pane) -> &[Edge] {
        match (self.row_site(), pane) {
            (Some(site), Pane::Callers) => &self.shown().callers[site.function],
            (Some(site), Pane::Callees) => &self.shown().callees[site.function],
            _ => &[],
        }
    }

    pub(super) fn flame(&self) -> &Flame {
        &self.flames[usize::from(self.view == View::Memory)]
    }

    pub(super) fn flame_mut(&mut self) -> &mut Flame {
        &mut self.flames[usize::from(self.view == View::Memory)]
    }

    /// The flame graph that the current view shows, if it shows one.
    pub(super) fn graph_kind(&self) -> Option<GraphKind> {
        let heap = match self.view {
            View::Flame => None,
            View::Memory if self.shown().profile.allocations.is_some() => Some(self.measure),
            _ => return None,
        };
        Some(GraphKind {
            heap,
            inverted: self.flame().inverted,
            // A comparison matches whole stacks.
            folded: !self.flame().unfolded && self.shown().baseline.is_none(),
        })
    }

    pub(super) fn graph(&self) -> Option<Arc<Graph>> {
        self.shown().graph(self.graph_kind()?, &self.patience)
    }

    pub(super) fn script(&self) -> Option<ScriptId> {
        self.shown().profile.functions[self.selected?.function].script
    }

    pub(super) fn listing(&self) -> Option<Arc<Listing>> {
        self.shown().listing(self.script()?, &self.patience)
    }

    /// What the cursor is on, which `o`, `d` and `f` act upon.
    pub(super) fn subject(&self) -> Option<Site> {
        let function = match self.view {
            View::Source => return self.selected,
            View::Flame | View::Memory => {
                let graph = self.graph()?;
                graph.tree[*graph.follow(&self.flame().path).last()?].function?
            }
            View::Functions if self.pane != Pane::Table => {
                self.edges(self.pane).get(self.edge.row)?.function
            }
            _ => return self.row_site(),
        };
        Some(self.shown().hottest[function])
    }
}
