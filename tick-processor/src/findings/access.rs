//! Slow reads and writes: gives each sample in a lookup to the inline cache that caused it, and
//! hands that cache to whichever explanation fits.

use tickscope_events::IcChanged;

use super::context::{Context, list, quoted};
use super::costs::{self, Doing, Spot};
use super::creation::Made;
use super::flow::Flow;
use super::{Draft, arrays, dictionaries, heaviest, layout};
use crate::builtins::Work;
use crate::profile::*;

/// Computed names are how programs use objects as tables, so only a large cost is news.
const LEAST_SHARE_OF_COMPUTED_NAMES: f64 = 0.25;
/// Code that allows for a missing element has no helper to show it, so the read must stand out.
const LEAST_SHARE_OF_ONE_READ: f64 = 0.4;
/// The same for all the arithmetic that the element goes into.
const LEAST_SHARE_OF_CALCULATION: f64 = 0.55;

/// Why an inline cache is slow.
#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    /// With the step that made the dictionary.
    Dictionary(ShapeId),
    /// The shapes look healthy, but optimised code still calls the lookup.
    BornDictionary,
    ManyShapes,
    ManyNames,
    Sparse,
    Missing,
}

/// An inline cache, and what its lookups cost.
pub(super) struct SlowAccess<'a> {
    pub(super) ic: &'a IcSite,
    trouble: Trouble,
    pub(super) cost: Weight,
    estimated: Weight,
}

impl SlowAccess<'_> {
    /// `` reads `price` ``
    pub(super) fn action(&self) -> String {
        let verb = match self.ic.access {
            Access::Store | Access::KeyedStore => "writes",
            _ => "reads",
        };
        match &self.ic.property {
            _ if self.ic.is_indexed() => format!("{verb} elements"),
            Some(name) if !self.ic.many_keys && self.trouble != Trouble::ManyNames => {
                format!("{verb} {}", quoted(name))
            }
            _ => format!("{verb} properties"),
        }
    }

    pub(super) fn is_estimated(&self) -> bool {
        self.estimated * 4.0 > self.cost
    }

    /// Makes this access the payer of a draft.
    pub(super) fn charge(&self, mut draft: Draft) -> Draft {
        draft.payers.push((self.ic.site, self.cost));
        draft.estimated |= self.is_estimated();
        draft
    }
}

pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) {
    let searches_in_line = searches_in_line(context);
    let mut megamorphic = Vec::new();
    for (function, spots) in context.costs.by_function() {
        if !context.is_trifling(costs::weight(spots)) {
            drafts.extend(dictionaries::slow_deletes(context, spots));
        }
        let accesses = slow_accesses(context, function, spots, searches_in_line);
        if !accesses
            .iter()
            .any(|access| access.trouble == Trouble::Sparse)
        {
            drafts.extend(sparse_without_cache(context, spots));
        }
        for access in accesses {
            match access.trouble {
                Trouble::ManyShapes => megamorphic.push(access),
                Trouble::Dictionary(step) => {
                    drafts.extend(dictionaries::changed(context, &access, step))
                }
                Trouble::BornDictionary => drafts.extend(dictionaries::born(context, &access)),
                Trouble::ManyNames => drafts.extend(computed_names(context, &access)),
                Trouble::Sparse => drafts.push(arrays::sparse(context, &access)),
                Trouble::Missing => drafts.push(access.charge(arrays::missing(context, access.ic))),
            }
        }
    }
    layout::explain(context, megamorphic, drafts);
}

/// Whether optimised code searches the table of megamorphic caches itself, so that few samples
/// show a helper.
fn searches_in_line(context: &Context) -> bool {
    let (mut in_line, mut in_helper) = (0.0, 0.0);
    for spot in context
        .costs
        .spots
        .iter()
        .filter(|spot| spot.is_optimized())
    {
        let is_megamorphic = |ic: &&IcSite| {
            ic.site == spot.site && ic.state >= IcState::Megamorphic && ic.access != Access::Call
        };
        match spot.doing {
            Doing::Helper(Work::Cache {
                megamorphic: true, ..
            }) => in_helper += spot.weight,
            Doing::Itself
                if context
                    .ics_in(spot.site.function)
                    .iter()
                    .any(is_megamorphic) =>
            {
                in_line += spot.weight;
            }
            _ => {}
        }
    }
    in_line > in_helper
}

/// Hashing an index speaks for itself, even where the site reported nothing.
fn sparse_without_cache(context: &Context, spots: &[Spot]) -> Option<Draft> {
    let hashing = spots.iter().filter(|spot| {
        spot.doing == Doing::Helper(Work::SparseElement)
            && context.code(spot.site).after().starts_with('[')
    });
    let (site, cost) = heaviest(costs::payers(hashing))?;
    let ic = &IcSite {
        thread: context.profile.threads.ids().next()?,
        site,
        access: Access::KeyedLoad,
        property: None,
        state: IcState::Monomorphic,
        shapes: Vec::new(),
        updates: 0,
        out_of_bounds: false,
        many_keys: false,
        slow_reason: None,
    };
    let access = SlowAccess {
        ic,
        trouble: Trouble::Sparse,
        cost,
        estimated: 0.0,
    };
    Some(arrays::sparse(context, &access))
}

fn slow_accesses<'a>(
    context: &Context<'a>,
    function: FunctionId,
    spots: &[Spot],
    searches_in_line: bool,
) -> Vec<SlowAccess<'a>> {
    let lookups = || {
        spots
            .iter()
            .filter(|spot| matches!(spot.doing, Doing::Helper(_)))
    };

    let accesses = context.ics_in(function).iter().filter_map(|&ic| {
        let here = || costs::at(spots, ic.site).iter();
        let hashes_index = here().any(|spot| spot.doing == Doing::Helper(Work::SparseElement));
        // Optimised code has no need of a cache's helper, unless something is amiss.
        let helper = Doing::Helper(Work::Cache {
            access: ic.access,
            megamorphic: false,
        });
        let looking_up = here()
            .filter(|spot| spot.is_optimized() && spot.doing == helper)
            .map(|spot| spot.weight - spot.estimated);
        let is_rootless = |&shape: &ShapeId| context.profile.shapes[shape].parent.is_none();
        let trouble = trouble(context, ic, hashes_index).or_else(|| match ic.access {
            _ if looking_up.sum::<Weight>() == 0.0 || ic.state >= IcState::Megamorphic => None,
            Access::Load if ic.shapes.iter().any(is_rootless) => Some(Trouble::BornDictionary),
            // A cache that works deals with a hole itself, but calls the runtime to hash an index.
            Access::KeyedLoad
                if ic.is_indexed()
                    && 20.0
                        * costs::weight(
                            here().filter(|spot| spot.doing == Doing::Helper(Work::Unnamed)),
                        )
                        > costs::weight(here()) =>
            {
                Some(Trouble::Sparse)
            }
            Access::KeyedLoad if ic.is_indexed() && ic.shapes.len() == 1 => Some(Trouble::Missing),
            _ => None,
        })?;
        Some(SlowAccess {
            ic,
            trouble,
            cost: 0.0,
            estimated: 0.0,
        })
    });
    let mut accesses: Vec<_> = accesses.collect();
    for spot in lookups() {
        if let Some(index) = culprit(context, &accesses, spot)
            && !is_part_of_copying(context, spot)
        {
            accesses[index].cost += spot.weight;
            accesses[index].estimated += spot.estimated;
        }
    }
    for access in &mut accesses {
        let ic = access.ic;
        let here = costs::at(spots, ic.site).iter();
        let in_line =
            costs::weight(here.filter(|spot| spot.doing == Doing::Itself && spot.is_optimized()));
        let is_the_lookup = match access.trouble {
            Trouble::ManyShapes => searches_in_line,
            Trouble::Missing => {
                ic.property.as_ref().is_some_and(|key| key.starts_with('-'))
                    || ic.out_of_bounds && context.is_at_least(in_line, LEAST_SHARE_OF_ONE_READ)
            }
            _ => false,
        };
        if is_the_lookup {
            access.cost += in_line;
        }
    }
    accesses.retain(|access| {
        access.trouble != Trouble::Missing
            || access.ic.state >= IcState::Megamorphic
            || !arrays::is_filled_on_demand(context, access.ic)
    });
    charge_calculation(context, &mut accesses, spots);
    accesses.retain(|access| access.cost > 0.0);
    accesses
}

/// A value that may be `undefined` slows the calculation that it goes into, which no helper shows.
fn charge_calculation(context: &Context, accesses: &mut [SlowAccess], spots: &[Spot]) {
    if !context.is_at_least(costs::weight(spots), LEAST_SHARE_OF_CALCULATION) {
        return;
    }
    let missing = || {
        accesses.iter().enumerate().filter(|(_, access)| {
            access.trouble == Trouble::Missing && (access.ic.out_of_bounds || access.cost > 0.0)
        })
    };
    let counted: Weight = missing().map(|(_, access)| access.cost).sum();
    let Some((index, _)) = heaviest(missing().map(|(index, access)| (index, access.cost))) else {
        return;
    };
    let cost = arrays::calculation_with(context, accesses[index].ic.site);
    if !context.is_at_least(counted, LEAST_SHARE_OF_COMPUTED_NAMES)
        && context.is_at_least(cost, LEAST_SHARE_OF_CALCULATION)
    {
        accesses[index].cost += cost - counted;
        accesses[index].estimated += cost - counted;
    }
}

/// `{ ...old, name: value }` may make new shapes for ever, but the cure is not to copy.
fn is_part_of_copying(context: &Context, spot: &Spot) -> bool {
    let is_load = matches!(
        spot.doing,
        Doing::Helper(
            Work::Cache {
                access: Access::Load | Access::KeyedLoad,
                ..
            } | Work::SparseElement
        )
    );
    !is_load
        && !context.is_trifling(costs::weight(context.costs.of(spot.site.function)))
        && matches!(context.literal_around(spot.site), Some((_, Made::Copies)))
}

fn trouble(context: &Context, ic: &IcSite, hashes_index: bool) -> Option<Trouble> {
    let is_megamorphic = ic.state >= IcState::Megamorphic;
    if ic.is_indexed() {
        let is_sparse = hashes_index
            || ic.slow_reason.as_deref() == Some(IcChanged::SPARSE)
            || ic
                .shapes
                .iter()
                .any(|&shape| arrays::is_sparse(context, shape));
        return if is_sparse {
            Some(Trouble::Sparse)
        } else if is_megamorphic && ic.shapes.len() > IcSite::MOST_CACHED_SHAPES {
            Some(Trouble::ManyShapes)
        } else {
            // With few shapes, what makes a load give up is an element that is not there.
            (ic.access == Access::KeyedLoad && (is_megamorphic || ic.out_of_bounds))
                .then_some(Trouble::Missing)
        };
    }
    if matches!(ic.access, Access::Global | Access::Call) {
        return None;
    }
    let steps: Vec<_> = ic
        .shapes
        .iter()
        .filter_map(|&shape| dictionaries::step_of(context, shape))
        .collect();
    if ic.is_keyed()
        && (ic.many_keys || is_megamorphic && ic.shapes.len() <= IcSite::MOST_CACHED_SHAPES)
    {
        // An object that has become a table is as fast as a table can be.
        return (is_megamorphic && steps.is_empty()).then_some(Trouble::ManyNames);
    }
    let few_others = ic.shapes.len() - steps.len() <= IcSite::MOST_CACHED_SHAPES;
    // Some code has no lines, but the same change was most likely made by other code first.
    let has_line = |step: &&ShapeId| {
        let site = context.profile.shapes[**step].made_at;
        site.is_some_and(|site| site.line.is_some())
    };
    match steps.iter().find(has_line).or(steps.first()) {
        Some(&step) if few_others && !ic.is_keyed() => Some(Trouble::Dictionary(step)),
        _ => is_megamorphic.then_some(Trouble::ManyShapes),
    }
}

/// The index of the access that a helper was working for.
fn culprit(context: &Context, accesses: &[SlowAccess], spot: &Spot) -> Option<usize> {
    let here = accesses
        .iter()
        .position(|access| access.ic.site == spot.site);
    match spot.doing {
        // Unoptimised code calls the plain helpers for its fast caches too.
        Doing::Helper(Work::Cache {
            access,
            megamorphic,
        }) if megamorphic || spot.is_optimized() || here.is_some() => {
            let distance = |a: Option<u32>, b: Option<u32>| a.unwrap_or(0).abs_diff(b.unwrap_or(0));
            let fitting = accesses.iter().enumerate().filter(|(_, slow)| {
                slow.ic.access == access && (!megamorphic || slow.ic.state >= IcState::Megamorphic)
            });
            let nearest = fitting.min_by_key(|(_, slow)| {
                (
                    distance(slow.ic.site.line, spot.site.line),
                    distance(slow.ic.site.column, spot.site.column),
                )
            });
            nearest.map(|(index, _)| index).or(here)
        }
        // A method's call has the same place as its load.
        Doing::Helper(Work::SparseElement | Work::Other | Work::Unnamed) => {
            // A cache that still works handles a missing element itself; the runtime has other work.
            let handles_it = |slow: &SlowAccess| {
                slow.trouble == Trouble::Missing && slow.ic.state < IcState::Megamorphic
            };
            here.filter(|&index| {
                !handles_it(&accesses[index]) && !context.code(spot.site).is_call()
            })
        }
        _ => None,
    }
}

/// An object that is made to be looked up in, or that is both read and written by key, is a table
/// and not a record.
fn is_table(context: &Context, site: Site) -> bool {
    let code = context.code(site);
    let (Some(path), Some(name)) = (code.indexed_path(), code.indexed()) else {
        return false;
    };
    let has = |access| {
        let mut ics = context.ics_in(site.function).iter();
        ics.any(|ic| ic.access == access && context.code(ic.site).indexed() == Some(name))
    };
    (has(Access::KeyedLoad) && has(Access::KeyedStore)) || Flow::new(context, site).is_table(path)
}

fn computed_names(context: &Context, access: &SlowAccess) -> Option<Draft> {
    if !context.is_at_least(access.cost, LEAST_SHARE_OF_COMPUTED_NAMES) {
        return None;
    }
    let site = access.ic.site;
    if is_table(context, site) {
        return None;
    }
    let summary = format!(
        "{} {} by a name that keeps changing, so its inline cache cannot remember where they are.",
        context.name(site),
        access.action()
    );
    let fix =
        "Where the names are known, write one access for each. Where they are data, use a `Map`.";
    let mut draft = Draft::new(FindingKind::Megamorphic, site, summary, fix);
    let example = list(access.ic.property.iter().map(|name| quoted(name)), 1);
    draft.evidence.push(format!(
        "A computed access caches one name. This one began with {example}, and then gave up."
    ));
    draft.shapes = access.ic.shapes.clone();
    Some(access.charge(draft))
}
