//! Inline caches, shapes and deopts.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tickscope_events::{self as events, IcKind};

use super::Resolver;
use super::code_map::Found;
use crate::profile::*;

/// A change of shape invalidates code at once, so an older one did not.
const LONGEST_TRIGGER_DELAY: Nanos = 1_000_000;

/// One thread's rows in the profile's tables.
#[derive(Default)]
pub(super) struct Feedback {
    ics: FxHashMap<(Site, Access), usize>,
    shapes: FxHashMap<events::ShapeId, ShapeId>,
    elements: FxHashMap<(Site, ElementsKind, ElementsKind), usize>,
    /// V8 reports the same change anew for every object that becomes a dictionary.
    dictionaries: FxHashMap<(Option<ShapeId>, ShapeChange, Option<Site>), ShapeId>,
    last_change: Option<(Nanos, Site)>,
}

impl Resolver<'_> {
    pub(super) fn ic_changed(&mut self, change: events::IcChanged) {
        let Some(state) = ic_state(change.to) else {
            return;
        };
        let Some(site) = self.event_site(change.site) else {
            return;
        };
        let shape = change.shape.map(|shape| self.shape(shape));
        let access = access(change.kind);
        let ics = self.shared.builder.profile.ics.get_or_insert_default();
        let index = *self
            .thread
            .feedback
            .ics
            .entry((site, access))
            .or_insert_with(|| {
                ics.push(IcSite {
                    thread: self.thread.id,
                    site,
                    access,
                    property: (!change.key.is_empty()).then(|| change.key.as_str().into()),
                    state,
                    shapes: Vec::new(),
                    updates: 0,
                    out_of_bounds: false,
                    many_keys: false,
                    slow_reason: None,
                });
                ics.len() - 1
            });
        let ic = &mut ics[index];
        ic.updates += 1;
        ic.state = ic.state.max(state);
        ic.many_keys |= ic.property.as_deref().unwrap_or_default() != change.key;
        ic.out_of_bounds |= change.modifier.contains("OOB") || change.key.starts_with('-');
        if ic.slow_reason.is_none() && !change.reason.is_empty() {
            ic.slow_reason = Some(change.reason.into());
        }
        if let Some(shape) = shape
            .filter(|shape| ic.shapes.len() < IcSite::MOST_SHAPES && !ic.shapes.contains(shape))
        {
            ic.shapes.push(shape);
        }
    }

    pub(super) fn shape_changed(&mut self, event: events::ShapeChanged) {
        use events::ShapeChange as Kind;
        if event.kind == Kind::Deprecated {
            if let Some(shape) = event.from.or(event.to).map(|shape| self.shape(shape)) {
                self.profile().shapes[shape].deprecated = true;
            }
            return;
        }
        let Some(to) = event.to.filter(|&to| Some(to) != event.from) else {
            return;
        };
        let parent = event.from.map(|from| self.shape(from));
        let made_at = event.site.and_then(|site| self.event_site(site));
        let name: Arc<str> = event.name.into();
        let change = match event.kind {
            Kind::Initial => ShapeChange::Root((!name.is_empty()).then_some(name)),
            Kind::AddProperty => ShapeChange::AddProperty(name),
            Kind::DictionaryByDelete | Kind::Dictionary => ShapeChange::Dictionary {
                deleted: event.kind == Kind::DictionaryByDelete,
                reason: event.reason.into(),
            },
            Kind::Fast | Kind::Deprecated | Kind::Other => ShapeChange::Other(event.reason.into()),
        };
        let shapes = &mut self.shared.builder.profile.shapes;
        let mut shape = Shape::new(shapes, parent, change);
        shape.made_at = made_at;
        shape.dictionary &= event.kind != Kind::Fast;
        let feedback = &mut self.thread.feedback;
        let id = match shape.change {
            ShapeChange::Dictionary { .. } => *feedback
                .dictionaries
                .entry((parent, shape.change.clone(), made_at))
                .or_insert_with(|| shapes.push(shape)),
            _ => shapes.push(shape),
        };
        feedback.shapes.insert(to, id);
        feedback.last_change = made_at.map(|site| (self.time, site));
    }

    pub(super) fn shape_described(&mut self, described: events::ShapeDescribed) {
        let shapes = &mut self.shared.builder.profile.shapes;
        let constructor = (!described.constructor.is_empty()).then(|| described.constructor.into());
        let id = *self
            .thread
            .feedback
            .shapes
            .entry(described.shape)
            .or_insert_with(|| {
                let root = shapes.push(Shape::new(
                    shapes,
                    None,
                    ShapeChange::Root(constructor.clone()),
                ));
                described
                    .properties
                    .into_iter()
                    .fold(root, |parent, property| {
                        shapes.push(Shape::new(
                            shapes,
                            Some(parent),
                            ShapeChange::AddProperty(property.into()),
                        ))
                    })
            });
        let shape = &mut shapes[id];
        shape.dictionary |= described.dictionary;
        shape.elements = described.elements.map(elements_kind);
        if shape.change == ShapeChange::Root(None) {
            shape.change = ShapeChange::Root(constructor);
        }
    }

    pub(super) fn elements_changed(&mut self, change: &events::ElementsChanged) {
        let Some(site) = self.event_site(change.site) else {
            return;
        };
        let allocated_at = change.allocated_at.and_then(|site| self.event_site(site));
        let (from, to) = (elements_kind(change.from), elements_kind(change.to));
        let changes = &mut self.shared.builder.profile.elements_changes;
        let index = *self
            .thread
            .feedback
            .elements
            .entry((site, from, to))
            .or_insert_with(|| {
                changes.push(ElementsChange {
                    site,
                    from,
                    to,
                    allocated_at,
                    count: 0,
                });
                changes.len() - 1
            });
        changes[index].count += 1;
    }

    pub(super) fn not_optimized(&mut self, refusal: events::NotOptimized) {
        let Some(function) = self.thread.declared.function(refusal.function) else {
            return;
        };
        let bailout = Bailout {
            time: self.time,
            thread: self.thread.id,
            function: function.id,
            reason: refusal.reason.into(),
        };
        self.profile().bailouts.push(bailout);
    }

    pub(super) fn deoptimized(&mut self, event: events::Deoptimized) {
        let Some(Found::Code(code, _)) = self.thread.code.find(event.code.0) else {
            return;
        };
        let Some(frames) = self.shared.inlined_frames(
            &self.thread.declared,
            code,
            event.inlining,
            event.script_offset,
        ) else {
            return;
        };
        let mut site = frames[frames.len() - 1].site();
        if let (None, Some(location)) = (site.line, event.location) {
            (site.line, site.column) = (Some(location.at.line), Some(location.at.column));
        }
        let reason = match (event.expected, event.arrived) {
            (Some(expected), Some(arrived)) => {
                format!("{}: expected {expected}, got {arrived}", event.reason)
            }
            (Some(expected), None) => format!("{}: expected {expected}", event.reason),
            (None, Some(arrived)) => format!("{}: got {arrived}", event.reason),
            (None, None) => event.reason,
        };
        let trigger = self.thread.feedback.last_change.filter(|&(time, _)| {
            event.kind == events::DeoptKind::Dependency
                && time.abs_diff(self.time) < LONGEST_TRIGGER_DELAY
        });
        let deopt = Deopt {
            time: self.time,
            thread: self.thread.id,
            site,
            optimized_function: frames[0].function,
            kind: match event.kind {
                events::DeoptKind::Eager | events::DeoptKind::Soft => DeoptKind::Eager,
                events::DeoptKind::Lazy | events::DeoptKind::Dependency => DeoptKind::Lazy,
            },
            reason: reason.into(),
            trigger: trigger.map(|(_, site)| site),
        };
        self.profile().deopts.get_or_insert_default().push(deopt);
    }

    /// Shapes that were made before recording began have no history.
    fn shape(&mut self, id: events::ShapeId) -> ShapeId {
        let shapes = &mut self.shared.builder.profile.shapes;
        *self
            .thread
            .feedback
            .shapes
            .entry(id)
            .or_insert_with(|| shapes.push(Shape::new(shapes, None, ShapeChange::Root(None))))
    }

    /// The position that an engine states ignores inlining, so in optimised code the table wins.
    fn event_site(&mut self, site: events::Site) -> Option<Site> {
        let frame = self.frame_at(site.address.0)?;
        let trust_table = frame.line.is_some() && frame.tier.is_some_and(Tier::is_optimized);
        // From code without a table, V8 states the start of the script.
        let start = self.shared.builder.profile.functions[frame.function].line;
        let is_plausible = |at: &events::LineColumn| {
            Some(at.line) >= start && (frame.line.is_some() || (at.line, at.column) != (1, 1))
        };
        Some(
            match site.at.filter(|at| !trust_table && is_plausible(at)) {
                Some(at) => Site {
                    function: frame.function,
                    line: Some(at.line),
                    column: Some(at.column),
                },
                None => frame.site(),
            },
        )
    }
}

/// `None` for an access in a function too cold to have caches.
fn ic_state(state: events::IcState) -> Option<IcState> {
    Some(match state {
        events::IcState::NoFeedback => return None,
        events::IcState::Uninitialized => IcState::Uninitialized,
        events::IcState::Monomorphic | events::IcState::RecomputeHandler => IcState::Monomorphic,
        events::IcState::Polymorphic => IcState::Polymorphic,
        events::IcState::Megamorphic => IcState::Megamorphic,
        events::IcState::Generic => IcState::Generic,
    })
}

fn access(kind: IcKind) -> Access {
    match kind {
        IcKind::Load => Access::Load,
        IcKind::Store => Access::Store,
        IcKind::KeyedLoad => Access::KeyedLoad,
        IcKind::KeyedStore | IcKind::StoreInArrayLiteral => Access::KeyedStore,
        IcKind::LoadGlobal | IcKind::StoreGlobal => Access::Global,
        IcKind::Call => Access::Call,
    }
}

fn elements_kind(kind: events::ElementsKind) -> ElementsKind {
    match kind {
        events::ElementsKind::PackedSmi => ElementsKind::PackedSmi,
        events::ElementsKind::HoleySmi => ElementsKind::HoleySmi,
        events::ElementsKind::PackedDouble => ElementsKind::PackedDouble,
        events::ElementsKind::HoleyDouble => ElementsKind::HoleyDouble,
        events::ElementsKind::Packed => ElementsKind::Packed,
        events::ElementsKind::Holey => ElementsKind::Holey,
        events::ElementsKind::Dictionary => ElementsKind::Dictionary,
    }
}
