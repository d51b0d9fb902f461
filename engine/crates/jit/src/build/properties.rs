//! Named properties, specialised by their inline caches.

use tickscope_vm::ic::{Entry, Handler, MegamorphicCache, Site, State, StoreMode};
use tickscope_vm::watch::Lookup;
use tickscope_vm::{
    AccessorPair, Attributes, CellKind, Intrinsic, Key, Object, Shape, SlotPlace, Value,
};

use super::emit::Arms;
use super::memory::types_of_primitive;
use super::{Builder, Built};
use crate::graph::{Access, Class, NodeId, Op, Reason, Types};
use crate::runtime::helpers;

#[derive(Clone, Copy, PartialEq)]
struct Action {
    handler: Handler,
    index: usize,
    data: Value,
}

/// The receivers that one action serves.
pub(super) struct Case {
    action: Action,
    pub(super) shapes: Vec<Shape>,
    primitives: Types,
}

impl Builder<'_> {
    /// Watches what the entry assumes of prototypes. Returns whether it can be built.
    fn adopt(&mut self, site: Site, entry: &Entry, mode: Option<StoreMode>) -> bool {
        let start = match (entry.handler.get(), site.shape_of(entry)) {
            (Handler::Miss | Handler::Generic, _) => return false,
            (Handler::AddInline | Handler::AddOutside, _) if mode != Some(StoreMode::Set) => {
                return true;
            }
            (handler, _) if !relies_on_prototypes(handler) => return true,
            (_, Some(shape)) => shape.prototype(),
            (_, None) => Some(self.info().realm().object(
                match types_of_primitive(entry.shape.get()) {
                    Types::STRING => Intrinsic::StringPrototype,
                    Types::NUMBER => Intrinsic::NumberPrototype,
                    Types::BOOLEAN => Intrinsic::BooleanPrototype,
                    Types::SYMBOL => Intrinsic::SymbolPrototype,
                    _ => Intrinsic::BigIntPrototype,
                },
            )),
        };
        self.vm
            .watched_lookup(start, site.name(), self.request.watcher)
            .is_some()
    }

    /// The site's cases, and whether other receivers must be expected.
    pub(super) fn cases(&mut self, site: Site, mode: Option<StoreMode>) -> (Vec<Case>, bool) {
        let mut cases: Vec<Case> = Vec::new();
        let mut is_open = self.failures() >= 2 || self.request.failures.are_shapes_unsettled();
        if site.state.get() == State::Megamorphic {
            return (cases, true);
        }
        for entry in site.entries() {
            if !self.adopt(site, entry, mode) {
                is_open |= entry.handler.get() == Handler::Generic;
                continue;
            }
            let action = Action {
                handler: entry.handler.get(),
                index: entry.index.get() as usize,
                data: entry.data(),
            };
            let shape = site.shape_of(entry);
            let position = cases.iter().position(|case| {
                case.action == action && case.shapes.is_empty() == shape.is_none()
            });
            let position = position.unwrap_or_else(|| {
                cases.push(Case {
                    action,
                    shapes: Vec::new(),
                    primitives: Types::empty(),
                });
                cases.len() - 1
            });
            match shape {
                Some(shape) => cases[position].shapes.push(shape),
                None => cases[position].primitives |= types_of_primitive(entry.shape.get()),
            }
        }
        // Primitives come first, so that the rest can share one test for a cell.
        cases.sort_by_key(|case| case.shapes.len().min(1));
        let is_open = is_open || cases.is_empty();
        (cases, is_open)
    }

    /// Builds `action` for each case of the site, and `generic` for other receivers if need be.
    fn dispatch(
        &mut self,
        receiver: NodeId,
        (cases, is_open): (Vec<Case>, bool),
        mut action: impl FnMut(&mut Self, Action) -> Built,
        generic: impl FnOnce(&mut Self) -> Built,
    ) -> Built {
        if cases
            .iter()
            .any(|case| relies_on_prototypes(case.action.handler))
        {
            self.guard_assumptions()?;
        }
        let mut arms = Arms::default();
        let mut others = Vec::new();
        let mut is_cell = false;
        for (index, case) in cases.iter().enumerate() {
            if self.block.is_none() {
                break;
            }
            if !case.shapes.is_empty() && !std::mem::replace(&mut is_cell, true) {
                let condition = self.pure(Op::Is(Types::CELL), &[receiver]);
                if is_open {
                    let (cell, other) = self.branch(condition);
                    others.extend(other);
                    let Some(cell) = cell else { break };
                    self.resume(cell);
                } else if self
                    .guard(condition, Reason::WrongShape, Some(receiver))
                    .is_err()
                {
                    break;
                }
            }
            let condition = match &case.shapes[..] {
                [] => self.pure(Op::Is(case.primitives), &[receiver]),
                shapes => self.has_shape(receiver, shapes),
            };
            if index + 1 == cases.len() && !is_open {
                return arms.otherwise(self, |builder| {
                    builder.guard(condition, Reason::WrongShape, Some(receiver))?;
                    action(builder, case.action)
                });
            }
            arms.when(self, condition, |builder| action(builder, case.action));
        }
        // Nothing has changed on these edges, so merging them allocates nothing.
        others.extend(self.suspend());
        if self.merge_unchanged(others).is_ok() && !cases.is_empty() {
            self.mark_cold();
        }
        arms.otherwise(self, generic)
    }

    pub(super) fn property_place(
        &mut self,
        object: NodeId,
        key: Key,
        index: usize,
        is_inline: bool,
    ) -> (NodeId, Access) {
        let class = Class::of_property(key);
        if is_inline {
            return (object, Access::field(index, class));
        }
        (
            self.load_cell(object, Access::SLOTS),
            Access::field(1 + index, class),
        )
    }

    pub(super) fn load_property(
        &mut self,
        object: NodeId,
        key: Key,
        index: usize,
        is_inline: bool,
        types: Types,
    ) -> NodeId {
        let (base, access) = self.property_place(object, key, index, is_inline);
        self.load(base, access, types)
    }

    /// Loads from `holder`, calling any getter on `receiver`.
    fn load_by(&mut self, action: Action, holder: NodeId, receiver: NodeId, key: Key) -> Built {
        Ok(match action.handler {
            Handler::Inline | Handler::Outside => self.load_property(
                holder,
                key,
                action.index,
                action.handler == Handler::Inline,
                Types::VALUE,
            ),
            Handler::HolderSlot => {
                let holder = self.constant(action.data);
                self.load_property(holder, key, action.index, false, Types::VALUE)
            }
            Handler::ArrayLength => {
                let length = self.load_int(holder, Access::LENGTH);
                self.unsigned(length, true)?
            }
            Handler::StringLength => self.load_int(holder, Access::EXTENT),
            Handler::TypedArrayLength => self.typed_array_length(holder)?,
            Handler::Accessor => {
                let getter = self.constant(action.data);
                self.call(getter, receiver, &[], u32::MAX)?
            }
            Handler::OwnAccessor => {
                let place = SlotPlace::from_bits(action.index as u32);
                let index = place.inline_word().unwrap_or(place.outside_index());
                let pair = self.load_property(
                    holder,
                    key,
                    index,
                    place.inline_word().is_some(),
                    Types::INTERNAL,
                );
                self.helper(helpers::CALL_GETTER, &[pair, receiver])?
            }
            _ => self.constant(action.data),
        })
    }

    /// A property of a constant, if that can be known now.
    fn load_from_constant(&mut self, receiver: NodeId, key: Key) -> Option<Built> {
        let object = self.as_constant::<Object>(receiver)?;
        if let Some(variable) = object.exported_variable(key) {
            let variable = self.constant(variable);
            let value = self.load_variable(variable);
            return Some(self.check_initialized(value));
        }
        let found = object
            .shape()
            .find(key)
            .filter(|_| object.exotic_for(key).is_none())?;
        let value = object.slot(found.place)?;
        if !found
            .attributes
            .intersects(Attributes::WRITABLE | Attributes::CONFIGURABLE | Attributes::ACCESSOR)
        {
            return Some(Ok(self.constant(value)));
        }
        // Objects with shapes of their own are namespaces and prototypes, which rarely change.
        let is_namespace =
            object.shape().is_dictionary() && (object.is_watched() || value.as_cell().is_some());
        if !is_namespace || self.failures() > 0 {
            return None;
        }
        let value = self
            .vm
            .watched_lookup(Some(object), key, self.request.watcher)?
            .constant()?;
        Some(self.guard_assumptions().and_then(|()| {
            match value.cast::<AccessorPair>().map(AccessorPair::getter) {
                Some(Value::UNDEFINED) => Ok(self.undefined()),
                Some(getter) => {
                    let getter = self.constant(getter);
                    self.call(getter, receiver, &[], u32::MAX)
                }
                None => Ok(self.constant(value)),
            }
        }))
    }

    /// A data property of an object that has not escaped, whose shape needs no feedback.
    fn load_from_virtual(&mut self, receiver: NodeId, key: Key) -> Option<Built> {
        let object = self
            .environment
            .object(self.environment.current(receiver))
            .filter(|object| self.is(object.id, Types::OBJECT))?;
        let id = object.header.read(Access::SHAPE)? as u32;
        let mut shapes = self
            .constants
            .values()
            .filter_map(|value| value.cast::<Shape>());
        let shape = shapes.find(|shape| shape.id().0 == id && shape.kind() == CellKind::Object)?;
        if let Some(found) = shape.find(key) {
            let word = found.place.inline_word()?;
            return (!found.attributes.contains(Attributes::ACCESSOR))
                .then(|| Ok(self.load_property(receiver, key, word, true, Types::VALUE)));
        }
        let value = (self.failures() == 0)
            .then(|| {
                self.vm
                    .watched_lookup(shape.prototype(), key, self.request.watcher)
            })??
            .constant()
            .filter(|value| value.cast::<AccessorPair>().is_none())?;
        Some(self.guard_assumptions().map(|()| self.constant(value)))
    }

    pub(super) fn require_feedback(&mut self, site: Site) -> Built<()> {
        if site.state.get() <= State::Visited {
            self.leave_unless_needed()
        } else {
            Ok(())
        }
    }

    pub(super) fn get_named(&mut self, receiver: NodeId, site: Site) -> Built {
        let key = site.name();
        if let Some(known) = self.load_from_constant(receiver, key) {
            return known;
        }
        if site.state.get() == State::Megamorphic
            && let Some(known) = self.load_from_virtual(receiver, key)
        {
            return known;
        }
        self.require_feedback(site)?;
        let cases = self.cases(site, None);
        self.dispatch(
            receiver,
            cases,
            |builder, action| builder.load_by(action, receiver, receiver, key),
            |builder| {
                let [owner, entry] = builder.site_words(site);
                if site.state.get() != State::Megamorphic {
                    return builder.helper(helpers::LOAD, &[owner, entry, receiver]);
                }
                let tag = MegamorphicCache::tag(key.identity(), false);
                builder.helper_with(helpers::LOAD, &[owner, entry, receiver], None, |call| {
                    Op::MegamorphicLoad(call, tag)
                })
            },
        )
    }

    /// Checks for the one key that a keyed site has cached. Returns whether it has one.
    pub(super) fn guard_cached_key(&mut self, key: NodeId, site: Site) -> Built<bool> {
        let is_cached = matches!(site.state.get(), State::Monomorphic | State::Polymorphic)
            && self.failures() < 2;
        let Some(cached) = site.cached_key().filter(|_| is_cached) else {
            return Ok(false);
        };
        let cached = cached.to_value(self.vm);
        let expected = self.constant(cached);
        let condition = self.pure(Op::StrictEquals, &[key, expected]);
        self.guard(condition, Reason::WrongKey, Some(key))
            .map(|()| true)
    }

    /// The cases of a load whose key is in a register. They hold only for the key that was cached.
    fn keyed_cases(&mut self, key: NodeId, site: Site) -> Built<(Vec<Case>, bool)> {
        Ok(match self.guard_cached_key(key, site)? {
            true => self.cases(site, None),
            false => (Vec::new(), true),
        })
    }

    pub(super) fn get_private(&mut self, receiver: NodeId, name: NodeId, site: Site) -> Built {
        self.require_feedback(site)?;
        let cases = self.keyed_cases(name, site)?;
        let [owner, entry] = self.site_words(site);
        self.dispatch(
            receiver,
            cases,
            |builder, action| builder.load_by(action, receiver, receiver, site.name()),
            |builder| builder.helper(helpers::LOAD_PRIVATE, &[owner, entry, receiver, name]),
        )
    }

    pub(super) fn has_property(&mut self, key: NodeId, target: NodeId, site: Site) -> Built {
        let cases = self.keyed_cases(key, site)?;
        let [owner, entry] = self.site_words(site);
        self.dispatch(
            target,
            cases,
            |builder, action| Ok(builder.graph.boolean(action.data == Value::TRUE)),
            |builder| builder.helper(helpers::IS_IN, &[owner, entry, key, target]),
        )
    }

    pub(super) fn get_super(&mut self, start: NodeId, receiver: NodeId, site: Site) -> Built {
        let key = self.accumulator();
        self.require_feedback(site)?;
        let mut cases = (Vec::new(), true);
        if self.guard_cached_key(key, site)? {
            if let Some(object) = self.as_constant::<Object>(start)
                && let Some(value) = self
                    .vm
                    .watched_lookup(Some(object), site.name(), self.request.watcher)
                    .and_then(Lookup::constant)
                && value.cast::<AccessorPair>().is_none()
            {
                return self.guard_assumptions().map(|()| self.constant(value));
            }
            cases = self.cases(site, None);
        }
        // The length of a typed array is the receiver's, though the getter is found from `start`.
        if cases
            .0
            .iter()
            .any(|case| case.action.handler == Handler::TypedArrayLength)
        {
            cases = (Vec::new(), true);
        }
        let [owner, entry] = self.site_words(site);
        self.dispatch(
            start,
            cases,
            |builder, action| builder.load_by(action, start, receiver, site.name()),
            |builder| builder.helper(helpers::LOAD_SUPER, &[owner, entry, start, key, receiver]),
        )
    }

    fn store_by(&mut self, action: Action, object: NodeId, key: Key, value: NodeId) -> Built {
        if action.handler == Handler::Accessor {
            // It is not inlined: an exit within it would lose the accumulator.
            let setter = self.constant(action.data);
            self.call_entry(setter, object, &[value], None)?;
            return Ok(self.undefined());
        }
        if action.handler == Handler::AddOutside {
            let index = self.graph.word(action.index as u64);
            self.helper(helpers::RESERVE_SLOT, &[object, index])?;
        }
        let (base, access) = self.property_place(
            object,
            key,
            action.index,
            matches!(action.handler, Handler::Inline | Handler::AddInline),
        );
        self.store(base, access, value);
        if let Some(shape) = action.data.cast::<Shape>() {
            let id = self.shape_id(shape);
            self.store(object, Access::SHAPE, id);
        }
        Ok(self.undefined())
    }

    pub(super) fn set_named(&mut self, target: NodeId, site: Site, mode: StoreMode) -> Built<()> {
        self.require_feedback(site)?;
        let (value, cases) = (self.accumulator(), self.cases(site, Some(mode)));
        self.dispatch(
            target,
            cases,
            |builder, action| builder.store_by(action, target, site.name(), value),
            |builder| {
                let ([owner, entry], mode) =
                    (builder.site_words(site), builder.graph.word(mode as u64));
                builder.helper(helpers::STORE, &[owner, entry, target, value, mode])?;
                Ok(builder.undefined())
            },
        )
        .map(drop)
    }
}

fn relies_on_prototypes(handler: Handler) -> bool {
    use Handler::*;
    matches!(
        handler,
        Constant | HolderSlot | TypedArrayLength | Accessor | AddInline | AddOutside
    )
}
