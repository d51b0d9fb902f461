//! Arrays that are sparse, are read where they hold nothing, or store their elements in several
//! ways.

use std::collections::BTreeSet;

use tickscope_events::IcChanged;

use super::access::SlowAccess;
use super::context::{Context, list};
use super::{Draft, costs, mixed_arrays};
use crate::profile::*;
use crate::syntax::{self, brackets};

/// V8 makes an array sparse when a store leaves a gap of this many elements.
const LONGEST_DENSE_GAP: f64 = 1024.0;

/// How the arrays that a site has met store their elements.
pub(super) fn kinds(context: &Context, ic: &IcSite) -> impl Iterator<Item = ElementsKind> {
    let shapes = &context.profile.shapes;
    ic.shapes.iter().filter_map(|&shape| shapes[shape].elements)
}

pub(super) fn is_sparse(context: &Context, shape: ShapeId) -> bool {
    context.profile.shapes[shape].elements == Some(ElementsKind::Dictionary)
        || made_sparse_at(context, shape).is_some()
}

/// V8 reports a change of elements as a step without a name. The only one that a store can take
/// from the most general kind, or from a plain object, leads to a hash table.
fn made_sparse_at(context: &Context, shape: ShapeId) -> Option<Site> {
    let shapes = &context.profile.shapes;
    let shape = &shapes[shape];
    let parent = &shapes[shape.parent?];
    let is_unnamed = matches!(&shape.change, ShapeChange::Other(reason) if reason.is_empty());
    let is_general = parent.elements == Some(ElementsKind::Holey)
        || (parent.elements.is_none() && parent.change == ShapeChange::Root(None));
    let is_store = |site: &Site| {
        context
            .code(*site)
            .assigned()
            .is_some_and(|target| target.ends_with(']') || target.ends_with(".length"))
    };
    shape
        .made_at
        .filter(|site| is_unnamed && is_general && is_store(site))
}

pub(super) fn sparse(context: &Context, access: &SlowAccess) -> Draft {
    let payer = access.ic.site;
    let cause = sparse_store(context, access.ic);
    let because = cause.map(|cause| {
        format!(
            ", because {} stores far past its end",
            context.name_after(payer, cause)
        )
    });
    let summary = format!(
        "{} {} of an array that has become a hash table{}.",
        context.name(payer),
        access.action(),
        because.unwrap_or_default()
    );
    let fix = "Number the elements from 0 without large gaps, and fill the array in order or allocate it at its full size. For scattered ids, use a `Map`.";
    let mut draft = Draft::new(
        FindingKind::SparseArray,
        cause.unwrap_or(payer),
        summary,
        fix,
    );
    draft.evidence.push("An array with large gaps keeps its elements in a hash table, so each access hashes the index and searches for it.".to_owned());
    if let Some(index) = &access.ic.property {
        draft
            .evidence
            .push(format!("One index used here is {index}."));
    }
    draft.shapes = access.ic.shapes.clone();
    access.charge(draft)
}

fn sparse_store(context: &Context, ic: &IcSite) -> Option<Site> {
    let profile = context.profile;
    let reported = profile
        .elements_changes
        .iter()
        .filter(|change| change.to == ElementsKind::Dictionary)
        .map(|change| change.site);
    let by_shape = ic
        .shapes
        .iter()
        .filter_map(|&shape| made_sparse_at(context, shape));
    let far_stores = profile.ics.iter().flatten().filter(|store| {
        let index = store
            .property
            .as_ref()
            .and_then(|key| key.parse::<f64>().ok());
        store.access == Access::KeyedStore
            && index.is_some_and(|index| index >= LONGEST_DENSE_GAP)
            && store.shapes.iter().any(|shape| ic.shapes.contains(shape))
    });
    let slow_stores = profile.ics.iter().flatten().filter(|store| {
        store.access == Access::KeyedStore
            && store.slow_reason.as_deref() == Some(IcChanged::SPARSE)
    });
    let mut stores = reported
        .chain(by_shape)
        .chain(far_stores.chain(slow_stores).map(|store| store.site));
    stores.find(|site| !context.is_runtime(site.function))
}

/// A load that finds no element. The caller adds its cost.
pub(super) fn missing(context: &Context, ic: &IcSite) -> Draft {
    let negative = ic.property.as_ref().filter(|key| key.starts_with('-'));
    let is_holey = kinds(context, ic).any(ElementsKind::is_holey);
    let is_packed = kinds(context, ic).next().is_some() && !is_holey;
    let check =
        "Check the index before reading, or pad the array so that every index is inside it.";
    let (place, fix) = match negative {
        Some(index) => (format!("at index {index}, before its start"), check),
        None if has_fractional_index(context, ic) => (
            "at indexes that are not whole numbers".to_owned(),
            "Round the index down, with `Math.floor` or `>> 1`, before reading.",
        ),
        None if ic.out_of_bounds || is_packed => ("outside its bounds".to_owned(), check),
        None => (
            "at holes, where nothing was stored".to_owned(),
            "Fill the array when it is made, as with `new Array(n).fill(0)`, and do not `delete` its elements.",
        ),
    };
    let summary = format!("{} reads an array {place}.", context.name(ic.site));
    let mut draft = Draft::new(FindingKind::HoleyRead, ic.site, summary, fix);
    if ic.state >= IcState::Megamorphic {
        draft.evidence.push("A missing element has to be looked for on the prototypes. After one such read the inline cache gave up, so every read here takes the slow path.".to_owned());
    }
    draft.shapes = ic.shapes.clone();
    draft
}

fn has_fractional_index(context: &Context, ic: &IcSite) -> bool {
    let code = context.code(ic.site);
    let index = syntax::first_expression(code.after().strip_prefix('[').unwrap_or_default());
    let is_quotient =
        brackets::forward(index).any(|found| found.1 == '/') && !index.contains(['|', '>', '&']);
    let key = ic.property.as_deref().unwrap_or_default();
    key.contains('.') || (is_quotient && !ic.out_of_bounds)
}

/// Whether the function stores the element that it looked for, so that each is missing only once.
pub(super) fn is_filled_on_demand(context: &Context, read: &IcSite) -> bool {
    if context.is_trifling(costs::weight(context.costs.of(read.site.function))) {
        return false;
    }
    let code = context.code(read.site);
    let Some((array, index)) = code.indexed().zip(code.after().strip_prefix('[')) else {
        return false;
    };
    let store = format!("{array}[{}] = ", syntax::first_expression(index));
    let mut lines = context.body(read.site.function);
    lines.any(|(site, code)| site.line >= read.site.line && code.contains(&store))
}

/// The samples of the arithmetic that an element goes into: on its line, or by way of a variable.
pub(super) fn calculation_with(context: &Context, read: Site) -> Weight {
    let code = context.code(read);
    let declaration = code.before().rsplit_once(" = ").map(|sides| sides.0);
    let variable = declaration.map(syntax::last_path).unwrap_or_default();
    let lines = context.body(read.function);
    let using = lines.filter(|(site, code)| {
        site.line == read.line || (site.line > read.line && syntax::has_word(code, variable))
    });
    let using: Vec<_> = using.collect();
    match using.iter().any(|line| syntax::calculates(line.1)) {
        true => {
            let spots = context.costs.of(read.function).iter();
            costs::weight(spots.filter(|spot| {
                !spot.is_in_library() && using.iter().any(|line| line.0.line == spot.site.line)
            }))
        }
        false => 0.0,
    }
}

/// A site whose many shapes are mostly arrays of different kinds.
pub(super) fn mixed_kinds(context: &Context, access: &SlowAccess) -> Option<Draft> {
    let kinds: BTreeSet<_> = kinds(context, access.ic).collect();
    if kinds.len() < 3 {
        return None;
    }
    let payer = access.ic.site;
    let summary = format!(
        "{} {} of arrays that are stored in {} different ways.",
        context.name(payer),
        access.action(),
        access.ic.shapes.len()
    );
    let fix = "Keep one type of value in these arrays, without holes, or use one kind of typed array for all.";
    let cause = mixed_arrays::cause(context, payer).unwrap_or(payer);
    let mut draft = Draft::new(FindingKind::ElementsTransition, cause, summary, fix);
    draft.evidence.push(format!(
        "Among them are arrays of {}.",
        list(kinds.iter().map(|kind| kind.label().to_owned()), 6)
    ));
    Some(draft)
}
