//! Why a site meets too many shapes: the same properties in different orders, properties added
//! to finished objects, or objects that really differ.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::access::SlowAccess;
use super::context::{Context, list, quoted};
use super::creation::Made;
use super::history::Layout;
use super::snippet::Snippet;
use super::{Draft, arrays, heaviest};
use crate::profile::*;
use crate::syntax;

const MOST_CACHED_SHAPES: usize = IcSite::MOST_CACHED_SHAPES;
/// Library functions that add properties in the order of their input.
const COPIERS: [&str; 3] = ["Object.assign(", "Object.fromEntries(", "JSON.parse("];
/// Library functions that add properties to an object.
const EXTENDERS: [&str; 3] = ["Object.assign(", "Object.definePropert", "Reflect.set("];
/// Library functions that choose an object's prototype.
const INHERITORS: [&str; 2] = ["Object.create(", "setPrototypeOf("];

/// Writes one draft for each group of sites that meet the same shapes.
pub(super) fn explain(context: &Context, mut accesses: Vec<SlowAccess>, drafts: &mut Vec<Draft>) {
    accesses.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    let mut group_of: FxHashMap<ShapeId, usize> = FxHashMap::default();
    let mut groups: Vec<Vec<SlowAccess>> = Vec::new();
    for access in accesses {
        let shapes = &access.ic.shapes;
        let known = heaviest(
            shapes
                .iter()
                .filter_map(|shape| Some((*group_of.get(shape)?, 1.0))),
        );
        let group = known
            .filter(|&(_, shared)| 2.0 * shared >= shapes.len() as f64)
            .map_or(groups.len(), |(group, _)| group);
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        for &shape in shapes {
            group_of.entry(shape).or_insert(group);
        }
        groups[group].push(access);
    }
    for group in groups {
        if !context.is_trifling(group.iter().map(|access| access.cost).sum()) {
            let mut draft = group[0].charge(diagnose(context, &group[0]));
            let others = group[1..].iter();
            draft
                .payers
                .extend(others.map(|access| (access.ic.site, access.cost)));
            drafts.push(draft);
        }
    }
}

fn diagnose(context: &Context, access: &SlowAccess) -> Draft {
    let shapes = &access.ic.shapes;
    let mut layouts: Vec<_> = shapes
        .iter()
        .map(|&shape| Layout::new(context.profile, shape))
        .collect();
    if layouts.iter().all(|layout| layout.steps.is_empty())
        && let Some(copies) = first_copies(context, access)
    {
        layouts = copies;
    }
    // V8 makes a shape anew if a collection found no object with it.
    let distinct: BTreeSet<(_, Vec<_>)> = layouts
        .iter()
        .map(|layout| (layout.root, layout.names().collect()))
        .collect();
    let number = match distinct.len() {
        ..=MOST_CACHED_SHAPES => shapes.len().max(MOST_CACHED_SHAPES + 1),
        enough => enough,
    };
    let at_least = if number >= IcSite::MOST_SHAPES {
        "at least "
    } else {
        ""
    };
    let opening = format!(
        "{} {} on objects of {at_least}{number} shapes",
        context.name(access.ic.site),
        access.action()
    );
    let site = access.ic.site;
    let mut draft = reordered(context, site, &layouts, &opening)
        .or_else(|| extended(context, site, &layouts, &opening))
        .or_else(|| arrays::mixed_kinds(context, access))
        .unwrap_or_else(|| different(context, site, &layouts, &opening));
    let known = layouts.iter().filter(|layout| {
        layout.constructor.is_some_and(|name| name != "Array") || !layout.steps.is_empty()
    });
    let examples = list(known.map(Layout::text), 3);
    if !examples.is_empty() {
        draft
            .evidence
            .insert(0, format!("The shapes are {examples}."));
    }
    draft.evidence.push(format!("An inline cache holds {MOST_CACHED_SHAPES} shapes. Past that, every access searches a shared table."));
    draft.shapes = shapes.clone();
    draft
}

/// Some versions of V8 give each result of a spread a shape of its own, with no history. The first
/// few results, from before the code had caches, show what such objects hold.
fn first_copies<'a>(context: &Context<'a>, access: &SlowAccess) -> Option<Vec<Layout<'a>>> {
    let profile = context.profile;
    if access.ic.shapes.len() < IcSite::MOST_SHAPES || !context.is_at_least(access.cost, 0.05) {
        return None;
    }
    let is_spread = |site: Site| {
        profile.is_own(site.function)
            && matches!(context.literal_around(site), Some((_, Made::Copies)))
    };
    let mut finished = BTreeSet::new();
    for (id, shape) in profile.shapes.iter() {
        if shape.made_at.is_some_and(is_spread) {
            finished.remove(&shape.parent);
            finished.insert(Some(id));
        }
    }
    let property = access.ic.property.as_deref()?;
    let layouts = finished
        .into_iter()
        .flatten()
        .map(|id| Layout::new(profile, id));
    let layouts: Vec<_> = layouts
        .filter(|layout| layout.names().any(|name| name == property))
        .take(IcSite::MOST_SHAPES)
        .collect();
    (!layouts.is_empty()).then_some(layouts)
}

/// Whether a change that leaves `remaining` shapes would end the trouble, or most of it.
fn would_cure(remaining: usize, layouts: &[Layout]) -> bool {
    remaining < layouts.len() && (remaining <= MOST_CACHED_SHAPES || 4 * remaining <= layouts.len())
}

/// The first line of the function that holds most of the sites.
fn main_site(sites: &[Site]) -> Option<Site> {
    let (function, _) = heaviest(sites.iter().map(|site| (site.function, 1.0)))?;
    sites
        .iter()
        .copied()
        .filter(|site| site.function == function)
        .min()
}

fn reordered(context: &Context, payer: Site, layouts: &[Layout], opening: &str) -> Option<Draft> {
    let mut by_contents: BTreeMap<_, Vec<&Layout>> = BTreeMap::new();
    for layout in layouts {
        let names: BTreeSet<_> = layout.names().collect();
        by_contents
            .entry((layout.family(), names))
            .or_default()
            .push(layout);
    }
    // Shapes that spell the same differ in something else, such as having been cloned.
    let orders: BTreeSet<Vec<_>> = layouts
        .iter()
        .map(|layout| layout.names().collect())
        .collect();
    if !would_cure(by_contents.len(), layouts) || orders.len() <= by_contents.len() {
        return None;
    }
    // The order that came first is the norm. These are the steps of the others from where they
    // leave it.
    let forks = by_contents.values().flat_map(|same| {
        let norm = same.iter().min_by_key(|layout| layout.shape);
        same.iter().flat_map(move |layout| {
            let pairs = layout.names().zip(norm.unwrap_or(layout).names());
            &layout.steps[pairs.take_while(|(a, b)| a == b).count()..]
        })
    });
    let sites: Vec<_> = forks
        .filter_map(|step| step.1)
        .filter(|site| !context.is_runtime(site.function))
        .collect();
    let cause = main_site(&sites).map(|site| context.pinned(site, |code| code.contains("] = ")));
    let cause = cause.or_else(|| context.hottest_call(&COPIERS));
    let culprit = cause.map_or("the program".to_owned(), |cause| {
        context.name_after(payer, cause)
    });
    let summary =
        format!("{opening}, because {culprit} adds the same properties in different orders.");
    let fix = "Create the properties in one order, best in a single literal or constructor, and assign their values afterwards.";
    let mut draft = Draft::new(
        FindingKind::PropertyOrder,
        cause.unwrap_or(payer),
        summary,
        fix,
    );
    draft.evidence.extend(places(
        context,
        "The properties that are out of step are added at",
        sites,
    ));
    Some(draft)
}

/// Whether a site adds to an object that is already made.
fn extends(code: &Snippet) -> bool {
    code.assigned().is_some()
        || (code.is_call() && EXTENDERS.iter().any(|call| code.statement().contains(call)))
}

fn extended(context: &Context, payer: Site, layouts: &[Layout], opening: &str) -> Option<Draft> {
    let mut families: BTreeMap<_, Vec<&Layout>> = BTreeMap::new();
    for layout in layouts {
        families
            .entry((layout.family(), layout.names().next()))
            .or_default()
            .push(layout);
    }
    // What is left of each shape without the assignments that only some of its family have had.
    let mut cores = BTreeSet::new();
    let mut late = Vec::new();
    let mut are_variants = true;
    for (key, family) in &families {
        let is_common = |name: &str| {
            family
                .iter()
                .all(|layout| layout.names().any(|other| other == name))
        };
        for layout in family {
            let is_late = |&(name, site): &(&str, Option<Site>)| {
                !is_common(name)
                    && match site {
                        Some(site) => extends(&context.code(site)),
                        // A library function added it, to an object that the program had made.
                        None => layout.steps[0].1.is_some(),
                    }
            };
            let (added, core): (Vec<_>, Vec<_>) = layout.steps.iter().copied().partition(is_late);
            cores.insert((key.0, core.iter().map(|step| step.0).collect::<Vec<_>>()));
            // Objects that their maker gives one property each, by their kind, really differ.
            let maker = core
                .first()
                .and_then(|step| step.1)
                .map(|site| site.function);
            are_variants &= matches!(added[..], [(_, Some(site))] if Some(site.function) == maker);
            late.extend(added);
        }
    }
    if late.is_empty() || are_variants || !would_cure(cores.len(), layouts) {
        return None;
    }
    let sites: Vec<_> = late.iter().filter_map(|step| step.1).collect();
    let cause = main_site(&sites).or_else(|| {
        let names_one = |code: &str| late.iter().any(|step| syntax::has_word(code, step.0));
        context
            .hottest_line(&EXTENDERS, |site, _| names_one(context.text_of_line(site)))
            .or_else(|| context.hottest_call(&EXTENDERS))
    })?;
    late.sort_by_key(|step| step.1);
    let names = list(late.iter().map(|step| quoted(step.0)), 4);
    let summary = format!(
        "{opening}, because {} adds {names} to some of them after they are made.",
        context.name_after(payer, cause)
    );
    let maker = layouts.iter().find_map(|layout| {
        layout
            .steps
            .first()?
            .1
            .filter(|site| !context.is_runtime(site.function))
    });
    let place = maker.map_or("where it is made".to_owned(), |site| {
        format!("in {}", context.name(site))
    });
    let fix = format!(
        "Give every object these properties {place}, with a value such as `null`, 0 or `false`."
    );
    let mut draft = Draft::new(FindingKind::LateProperty, cause, summary, fix);
    draft
        .evidence
        .extend(places(context, "They are added at", sites));
    Some(draft)
}

fn different(context: &Context, payer: Site, layouts: &[Layout], opening: &str) -> Draft {
    let makers = layouts.iter().filter_map(|layout| layout.steps.last()?.1);
    let makers: Vec<_> = makers
        .filter(|site| !context.is_runtime(site.function))
        .collect();
    let classes: BTreeSet<_> = layouts
        .iter()
        .filter(|layout| layout.constructor.is_some())
        .map(|layout| layout.root)
        .collect();
    let class_names: BTreeSet<_> = layouts
        .iter()
        .filter_map(|layout| layout.constructor)
        .collect();
    let spellings: BTreeSet<Vec<_>> = layouts
        .iter()
        .map(|layout| layout.names().collect())
        .collect();
    let is_inherited = class_names.is_empty() && would_cure(spellings.len(), layouts);
    let inheritor = is_inherited
        .then(|| context.hottest_call(&INHERITORS))
        .flatten();
    let (reason, fix) = if let Some(site) = inheritor {
        (
            format!(
                ", because {} gives them different prototypes",
                context.name_after(payer, site)
            ),
            "Make the prototype once, and let all the objects share it.",
        )
    } else if classes.len() <= MOST_CACHED_SHAPES {
        let by_maker = |maker: Site| {
            let alone = makers.iter().all(|site| site.function == maker.function);
            format!(
                ", which {}{} makes with different properties",
                context.name_after(payer, maker),
                if alone { "" } else { " among others" }
            )
        };
        (
            main_site(&makers).map(by_maker).unwrap_or_default(),
            "Give the objects the same properties in the same order, and keep what differs in one property; or copy what this line needs into a list of its own.",
        )
    } else if class_names.len() == 1 {
        (
            format!(
                ", because the class {} is defined anew for each",
                list(class_names.into_iter().map(quoted), 1)
            ),
            "Define the class once, outside the function that makes its objects.",
        )
    } else {
        (
            format!(", from {} classes", classes.len()),
            "Use one class with a field that tells the kinds apart, or handle each class in a loop of its own.",
        )
    };
    let mut draft = Draft::new(
        FindingKind::Megamorphic,
        payer,
        format!("{opening}{reason}."),
        fix,
    );
    draft
        .evidence
        .extend(places(context, "They are made at", makers));
    draft
}

fn places(context: &Context, opening: &str, mut sites: Vec<Site>) -> Option<String> {
    sites.sort();
    let places = list(
        sites
            .into_iter()
            .filter_map(|site| context.profile.location(site)),
        5,
    );
    (!places.is_empty()).then(|| format!("{opening} {places}."))
}
