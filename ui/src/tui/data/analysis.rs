//! Every sum of one profile under one filter.

use std::sync::Arc;

use tickscope_tick_processor::aggregate::{
    DeoptRow, Edge, FunctionRow, GcSummary, HistoryEntry, IcRow, TimeSplit,
};
use tickscope_tick_processor::profile::{FunctionId, Mark, ModuleLoad, ScriptId, Site, Table};
use tickscope_tick_processor::{Filter, Profile, Selection};

use super::comparison::Comparison;
use super::listing::quote;
use super::sheet::Rows;
use super::{Graph, GraphKind, Listing, OverviewRow, Timeline, tables};
use crate::tui::background::{Memo, Patience};

/// A part of an [`Analysis`] that is computed only when a view asks for it.
#[derive(Clone, Copy)]
pub(crate) enum Extra {
    Graph(GraphKind),
    Listing(ScriptId),
}

impl Extra {
    /// The same part of a newer profile.
    pub(super) fn translated(self, from: &Profile, to: &Profile) -> Option<Self> {
        let Self::Listing(script) = self else {
            return Some(self);
        };
        let same = to
            .scripts
            .iter()
            .find(|(_, other)| other.path == from.scripts[script].path);
        same.map(|(script, _)| Self::Listing(script))
    }
}

pub(crate) struct Analysis {
    pub(crate) profile: Arc<Profile>,
    /// An earlier profile to compare with.
    pub(crate) baseline: Option<Arc<Profile>>,
    /// The error says why there is none.
    pub(crate) comparison: Result<Arc<Comparison>, String>,
    pub(crate) selection: Arc<Selection>,
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) split: TimeSplit,
    pub(crate) gc: Option<GcSummary>,
    pub(crate) overview: Rows<OverviewRow>,
    pub(crate) functions: Rows<FunctionRow>,
    pub(crate) deopts: Rows<DeoptRow>,
    pub(crate) ics: Rows<IcRow>,
    pub(crate) modules: Rows<ModuleLoad>,
    pub(crate) marks: Rows<Mark>,
    pub(crate) callers: Table<FunctionId, Vec<Edge>>,
    pub(crate) callees: Table<FunctionId, Vec<Edge>>,
    /// Where to open each function's source: the line with most of its samples.
    pub(crate) hottest: Table<FunctionId, Site>,
    graphs: [Memo<(), Graph>; GraphKind::COUNT],
    listing: Memo<ScriptId, Listing>,
    quotes: Memo<Vec<Site>, Vec<Option<String>>>,
    history: Memo<FunctionId, Option<Vec<HistoryEntry>>>,
}

impl Analysis {
    pub(super) fn new(
        profile: Arc<Profile>,
        baseline: Option<Arc<Profile>>,
        timeline: Arc<Timeline>,
        filter: Filter,
    ) -> Self {
        let selection = Selection::new(&profile, filter);
        let rows = selection.functions(&profile);
        let hottest = tables::hottest_sites(&profile, &selection, &rows);
        let functions = tables::functions(&profile, rows, &hottest);
        let mut callers = Table::filled(profile.functions.len(), Vec::new());
        let mut callees = callers.clone();
        for (caller, Edge { function, weight }) in selection.calls(&profile) {
            callers[function].push(Edge {
                function: caller,
                weight,
            });
            callees[caller].push(Edge { function, weight });
        }
        Self {
            comparison: match &baseline {
                Some(before) => {
                    Comparison::new(before, &profile, selection.filter(), &hottest).map(Arc::new)
                }
                None => Err("There is no earlier profile to compare with.".to_owned()),
            },
            baseline,
            timeline,
            split: selection.time_split(&profile),
            gc: selection.gc(&profile),
            overview: tables::overview(&profile, &selection, &functions.rows, &hottest),
            deopts: tables::deopts(&profile, &selection),
            ics: tables::ics(&profile, &selection),
            modules: tables::modules(&profile, selection.filter()),
            marks: tables::marks(&profile, selection.filter()),
            functions,
            callers,
            callees,
            hottest,
            selection: Arc::new(selection),
            profile,
            graphs: Default::default(),
            listing: Memo::default(),
            quotes: Memo::default(),
            history: Memo::default(),
        }
    }

    pub(crate) fn filter(&self) -> &Filter {
        self.selection.filter()
    }

    pub(super) fn prepare(&self, extra: Option<Extra>) {
        match extra {
            Some(Extra::Graph(kind)) => drop(self.graph(kind, &Patience::endless())),
            Some(Extra::Listing(script)) => drop(self.listing(script, &Patience::endless())),
            None => {}
        }
    }

    pub(crate) fn graph(&self, kind: GraphKind, patience: &Patience) -> Option<Arc<Graph>> {
        let (profile, selection) = (self.profile.clone(), self.selection.clone());
        let comparison = self.comparison.clone().ok();
        self.graphs[kind.index()].get((), patience, move || {
            Graph::new(profile, selection, comparison.as_deref(), kind)
        })
    }

    pub(crate) fn listing(&self, script: ScriptId, patience: &Patience) -> Option<Arc<Listing>> {
        let (profile, selection) = (self.profile.clone(), self.selection.clone());
        self.listing.get(script, patience, move || {
            Listing::new(&profile, &selection, script)
        })
    }

    /// The source at each site, where the profile holds it.
    pub(crate) fn quotes(
        &self,
        sites: &[Site],
        patience: &Patience,
    ) -> Option<Arc<Vec<Option<String>>>> {
        let (profile, wanted) = (self.profile.clone(), sites.to_vec());
        self.quotes.get(sites.to_vec(), patience, move || {
            wanted.iter().map(|&site| quote(&profile, site)).collect()
        })
    }

    /// The inner `None` is a profile that does not record compilations.
    pub(crate) fn history(
        &self,
        function: FunctionId,
        patience: &Patience,
    ) -> Option<Arc<Option<Vec<HistoryEntry>>>> {
        let (profile, selection) = (self.profile.clone(), self.selection.clone());
        self.history.get(function, patience, move || {
            selection.history(&profile, function)
        })
    }
}
