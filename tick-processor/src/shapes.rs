//! Where the shapes at a site part ways.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::profile::*;

/// Stands for the name of a constructor that was not recorded.
const UNNAMED: &str = "object";

/// A run of steps that several shapes share, or that one has alone.
#[derive(Clone, Debug, PartialEq)]
pub struct ShapeRow {
    /// How many rows above this one it branches from.
    pub depth: u32,
    /// The steps, such as `Point +x +y`.
    pub text: String,
    /// The code that took the first step that has a place.
    pub made_at: Option<Site>,
    /// The run ends in one of the shapes that were asked about.
    pub is_met: bool,
}

/// The family tree of some shapes, in the order in which to print it.
pub fn divergence(profile: &Profile, shapes: &[ShapeId]) -> Vec<ShapeRow> {
    let mut children: FxHashMap<Option<ShapeId>, Vec<ShapeId>> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    for &shape in shapes {
        let ancestors = std::iter::successors(Some(shape), |&id| profile.shapes[id].parent);
        for id in ancestors.take_while(|&id| seen.insert(id)) {
            children
                .entry(profile.shapes[id].parent)
                .or_default()
                .push(id);
        }
    }
    let children_of = |parent| children.get(&parent).map_or(&[][..], Vec::as_slice);

    let mut rows = Vec::new();
    let mut pending: Vec<_> = children_of(None)
        .iter()
        .rev()
        .map(|&root| (root, 0))
        .collect();
    while let Some((mut shape, depth)) = pending.pop() {
        let mut steps = vec![shape];
        while let ([only], false) = (children_of(Some(shape)), shapes.contains(&shape)) {
            shape = *only;
            steps.push(shape);
        }
        let texts: Vec<_> = steps
            .iter()
            .map(|&id| step_text(&profile.shapes[id]))
            .filter(|text| !text.is_empty())
            .collect();
        rows.push(ShapeRow {
            depth,
            text: texts.join(" "),
            made_at: steps.iter().find_map(|&id| profile.shapes[id].made_at),
            is_met: shapes.contains(&shape),
        });
        pending.extend(
            children_of(Some(shape))
                .iter()
                .rev()
                .map(|&child| (child, depth + 1)),
        );
    }
    rows
}

fn step_text(shape: &Shape) -> String {
    match (&shape.change, shape.elements) {
        (ShapeChange::Root(Some(name)), Some(elements)) if &**name == "Array" => {
            format!("array of {}", elements.label())
        }
        (ShapeChange::Root(name), _) => name.as_deref().unwrap_or(UNNAMED).to_owned(),
        (ShapeChange::AddProperty(name), _) => format!("+{name}"),
        (ShapeChange::Dictionary { deleted: true, .. }, _) => {
            "(dictionary after delete)".to_owned()
        }
        (ShapeChange::Dictionary { .. }, _) => "(dictionary)".to_owned(),
        (ShapeChange::Other(_), _) if shape.parent.is_none() => UNNAMED.to_owned(),
        (ShapeChange::Other(reason), _) if reason.is_empty() => String::new(),
        (ShapeChange::Other(reason), _) => format!("({reason})"),
    }
}
