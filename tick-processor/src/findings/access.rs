//! Slow reads and writes: gives each sample in a lookup to the inline cache that caused it, and
//! hands that cache to whichever explanation fits.

use tickscope_events::IcChanged;

use super::context::{Context, list, quoted};
use super::costs::{self, Doing, Spot};
use super::{Draft, arrays, heaviest, layout, syntax};
use crate::builtins::Work;
use crate::profile::*;

/// Computed names are how programs use objects as tables, so only a large cost is news.
const LEAST_SHARE_OF_COMPUTED_NAMES: f64 = 0.25;

/// Why an inline cache is slow.
#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    /// With the step that made the dictionary.
    Dictionary(ShapeId),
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
            Some(name) if !self.ic.many_keys => format!("{verb} {}", quoted(name)),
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
        drafts.extend(slow_deletes(context, spots));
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
                Trouble::Dictionary(step) => drafts.extend(dictionary(context, &access, step)),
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
        let hashes_index = lookups()
            .any(|spot| spot.doing == Doing::Helper(Work::SparseElement) && spot.site == ic.site);
        let trouble = trouble(context, ic, hashes_index)?;
        Some(SlowAccess {
            ic,
            trouble,
            cost: 0.0,
            estimated: 0.0,
        })
    });
    let mut accesses: Vec<_> = accesses.collect();
    for spot in lookups() {
        if let Some(index) = culprit(context, &accesses, spot) {
            accesses[index].cost += spot.weight;
            accesses[index].estimated += spot.estimated;
        }
    }
    for access in &mut accesses {
        let is_in_line = match access.trouble {
            Trouble::ManyShapes => searches_in_line,
            Trouble::Missing => access
                .ic
                .property
                .as_ref()
                .is_some_and(|key| key.starts_with('-')),
            _ => false,
        };
        if is_in_line && !context.code(access.ic.site).is_call() {
            access.cost += costs::weight(spots.iter().filter(|spot| {
                spot.site == access.ic.site && spot.doing == Doing::Itself && spot.is_optimized()
            }));
        }
    }
    accesses.retain(|access| access.cost > 0.0);
    accesses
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
        .filter_map(|&shape| dictionary_step(context, shape))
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

/// The step by which the program made a shape a dictionary. Prototypes pass through that state on
/// their way to being fast.
fn dictionary_step(context: &Context, shape: ShapeId) -> Option<ShapeId> {
    let shapes = &context.profile.shapes;
    let ancestors = std::iter::successors(Some(shape), |&id| shapes[id].parent);
    let steps = ancestors.take_while(|&id| shapes[id].dictionary).filter(|&id| {
        matches!(&shapes[id].change, ShapeChange::Dictionary { reason, .. } if !reason.contains("Prototype"))
            && (shapes[id].made_at.is_some() || matches!(shapes[id].change, ShapeChange::Dictionary { deleted: true, .. }))
    });
    steps.last()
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

const AVOID_DELETE: &str = "Set the property to `undefined` or `null` instead of deleting it, or build the object without it. If keys come and go, use a `Map`.";

fn dictionary(context: &Context, access: &SlowAccess, step: ShapeId) -> Option<Draft> {
    let shape = &context.profile.shapes[step];
    let payer = access.ic.site;
    let cause = match shape.made_at {
        Some(site) => context.pinned(site, |code| syntax::has_word(code, "delete")),
        None if context.is_at_least(access.cost, 0.01) => {
            context.hottest_call(&["Reflect.deleteProperty("])?
        }
        None => return None,
    };
    let (deed, fix) = match &shape.change {
        ShapeChange::Dictionary {
            deleted: false,
            reason,
        } if reason.to_lowercase().contains("many") => (
            "adds so many properties to them".to_owned(),
            "Create the properties together in a literal or constructor, or keep them in a `Map`.",
        ),
        ShapeChange::Dictionary {
            deleted: false,
            reason,
        } => (
            format!("redefines their properties ({reason})"),
            "Define each property once, in the constructor, with accessors on the prototype.",
        ),
        _ => ("uses `delete` on them".to_owned(), AVOID_DELETE),
    };
    let summary = format!(
        "{} {} on objects that have become hash tables, because {} {deed}.",
        context.name(payer),
        access.action(),
        context.name_after(payer, cause)
    );
    let mut draft = Draft::new(FindingKind::DictionaryObject, cause, summary, fix);
    draft.evidence.push("The inline cache met a dictionary shape, so each access searches for the name instead of reading a fixed offset.".to_owned());
    draft.shapes = access.ic.shapes.clone();
    Some(access.charge(draft))
}

/// The time inside `delete` itself.
fn slow_deletes(context: &Context, spots: &[Spot]) -> Option<Draft> {
    let deleting = spots.iter().filter(|spot| {
        matches!(
            spot.doing,
            Doing::Helper(Work::Other | Work::Unnamed | Work::Allocation)
        ) && syntax::has_word(context.code(spot.site).statement(), "delete")
            && !context.code(spot.site).statement().contains(".delete")
    });
    let payers = costs::payers(deleting);
    let (cause, _) = heaviest(payers.iter().copied())?;
    let summary = format!(
        "{} spends it in `delete`, which rebuilds each object as a hash table.",
        context.name(cause)
    );
    let mut draft = Draft::new(FindingKind::DictionaryObject, cause, summary, AVOID_DELETE);
    draft.evidence.push(
        "The samples on this line are inside the engine's runtime, not in compiled code."
            .to_owned(),
    );
    draft.payers = payers;
    Some(draft)
}

fn computed_names(context: &Context, access: &SlowAccess) -> Option<Draft> {
    if !context.is_at_least(access.cost, LEAST_SHARE_OF_COMPUTED_NAMES) {
        return None;
    }
    let site = access.ic.site;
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
