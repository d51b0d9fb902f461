//! How a shape came to be.

use crate::profile::*;

/// How many steps of a shape's history are compared.
const LONGEST_HISTORY: usize = 256;
const SHOWN_PROPERTIES: usize = 6;

/// One shape, as the story of its making.
pub(super) struct Layout<'a> {
    pub(super) shape: ShapeId,
    pub(super) root: ShapeId,
    pub(super) constructor: Option<&'a str>,
    /// Each property, with the code that added it.
    pub(super) steps: Vec<(&'a str, Option<Site>)>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(profile: &'a Profile, shape: ShapeId) -> Self {
        let mut layout = Self {
            shape,
            root: shape,
            constructor: None,
            steps: Vec::new(),
        };
        for id in std::iter::successors(Some(shape), |&id| profile.shapes[id].parent)
            .take(LONGEST_HISTORY)
        {
            let shape = &profile.shapes[id];
            layout.root = id;
            match &shape.change {
                ShapeChange::AddProperty(name) => layout.steps.push((name, shape.made_at)),
                ShapeChange::Root(name) => {
                    layout.constructor = name.as_deref().filter(|&name| name != "Object")
                }
                _ => {}
            }
        }
        layout.steps.reverse();
        layout
    }

    /// What its objects inherit from. Literals have one prototype, but a root for each size.
    pub(super) fn family(&self) -> Option<ShapeId> {
        (self.constructor.is_some() || self.steps.is_empty()).then_some(self.root)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.steps.iter().map(|step| step.0)
    }

    /// `Point {x, y}`
    pub(super) fn text(&self) -> String {
        let mut names: Vec<_> = self.names().take(SHOWN_PROPERTIES).collect();
        if self.steps.len() > SHOWN_PROPERTIES {
            names.push("…");
        }
        let constructor = self
            .constructor
            .map(|name| format!("{name} "))
            .unwrap_or_default();
        format!("{constructor}{{{}}}", names.join(", "))
    }
}
