//! Events for inline caches, shapes and elements.

use tickscope_events as events;
use tickscope_events::{
    Address, ElementsChanged, Event, IcChanged, IcKind, IcState, ShapeChange, ShapeChanged,
};

use crate::heap::Ptr;
use crate::ic::{Seen, ShapeId, Site, State};
use crate::object::DictionaryCause;
use crate::{Array, ElementsKind, Function, Key, Object, Shape, Vm};

fn event_state(state: State) -> IcState {
    match state {
        State::Uninitialized | State::Visited => IcState::Uninitialized,
        State::Monomorphic => IcState::Monomorphic,
        State::Polymorphic => IcState::Polymorphic,
        State::Megamorphic => IcState::Megamorphic,
    }
}

fn event_kind(kind: ElementsKind) -> Option<events::ElementsKind> {
    Some(match kind {
        ElementsKind::PackedSmi => events::ElementsKind::PackedSmi,
        ElementsKind::HoleySmi => events::ElementsKind::HoleySmi,
        ElementsKind::PackedDouble => events::ElementsKind::PackedDouble,
        ElementsKind::HoleyDouble => events::ElementsKind::HoleyDouble,
        ElementsKind::Packed => events::ElementsKind::Packed,
        ElementsKind::Holey => events::ElementsKind::Holey,
        ElementsKind::Dictionary => events::ElementsKind::Dictionary,
        _ => return None,
    })
}

/// Dictionaries that were made from one shape count as one, as they do in V8.
fn event_id(shape: Shape) -> events::ShapeId {
    match shape.parent().filter(|_| shape.is_dictionary()) {
        Some(origin) => events::ShapeId(u64::from(origin.id().0) | 1 << 32),
        None => events::ShapeId(shape.id().0.into()),
    }
}

impl Vm {
    /// The id must be that of a value that is alive.
    fn shape_with(&self, id: ShapeId) -> Option<Shape> {
        // SAFETY: the value keeps its shape alive.
        id.is_object()
            .then(|| unsafe { Ptr::decompress(self.heap.base(), id.compressed()) })?
            .cast()
    }

    /// The instruction that the innermost JavaScript function is at.
    fn current_site(&self) -> Option<events::Site> {
        let frame = self
            .stack_frames()
            .find(|frame| frame.info.script().is_some())?;
        Some(events::Site {
            address: Address(frame.info.first_instruction() as u64 + u64::from(frame.offset)),
            at: None,
        })
    }

    /// `shape` must be that of a value that is alive.
    pub(crate) fn report_cache(
        &mut self,
        site: Site,
        kind: IcKind,
        from: State,
        shape: Option<ShapeId>,
        modifier: &str,
    ) {
        self.if_observed(|vm| {
            let Some(place) = vm.current_site() else {
                return;
            };
            let mut to = event_state(site.state.get());
            if to == IcState::Uninitialized {
                let is_one_kind = (site.seen() & Seen::KINDS).bits().count_ones() <= 1;
                to = if is_one_kind {
                    IcState::Monomorphic
                } else {
                    IcState::Polymorphic
                };
            }
            // Nearly every site becomes monomorphic, and its one shape explains nothing.
            if to != IcState::Monomorphic {
                site.entries()
                    .for_each(|entry| vm.describe_shape(entry.shape.get()));
                shape.into_iter().for_each(|shape| vm.describe_shape(shape));
            }
            let is_sparse = matches!(kind, IcKind::KeyedLoad | IcKind::KeyedStore)
                && site.seen().contains(Seen::GENERIC | Seen::DICTIONARY);
            vm.emit(Event::IcChanged(IcChanged {
                site: place,
                kind,
                from: event_state(from),
                to,
                shape: shape.map(|id| {
                    vm.shape_with(id)
                        .map_or(events::ShapeId(id.0.into()), event_id)
                }),
                key: site
                    .cached_key()
                    .map(|key| key.to_string())
                    .unwrap_or_default(),
                modifier: modifier.to_owned(),
                reason: if is_sparse { IcChanged::SPARSE } else { "" }.to_owned(),
            }));
        });
    }

    fn describe_shape(&mut self, id: ShapeId) {
        /// A dictionary may have millions.
        const MOST_PROPERTIES: usize = 128;
        let found = self.shape_with(id);
        let is_new = |shape: &Shape| {
            self.observer
                .as_mut()
                .is_some_and(|observer| observer.described.insert(event_id(*shape)))
        };
        let Some(shape) = found.filter(is_new) else {
            return;
        };
        self.emit(Event::ShapeDescribed(events::ShapeDescribed {
            shape: event_id(shape),
            constructor: shape.constructor_name(),
            properties: shape
                .properties()
                .take(MOST_PROPERTIES)
                .map(|(key, _)| key.to_string())
                .collect(),
            dictionary: shape.is_dictionary(),
            elements: None,
        }));
    }

    fn report_shape(
        &mut self,
        kind: ShapeChange,
        from: Option<Shape>,
        to: Shape,
        name: String,
        reason: &str,
    ) {
        self.emit(Event::ShapeChanged(ShapeChanged {
            kind,
            from: from.map(event_id),
            to: Some(event_id(to)),
            site: self.current_site(),
            name,
            reason: reason.to_owned(),
        }));
    }

    pub(crate) fn report_property_added(&mut self, from: Shape, to: Shape, key: Key) {
        self.if_observed(|vm| {
            vm.report_shape(
                ShapeChange::AddProperty,
                Some(from),
                to,
                key.to_string(),
                "",
            )
        });
    }

    pub(crate) fn report_initial_shape(&mut self, shape: Shape, constructor: Function) {
        self.if_observed(|vm| {
            vm.report_shape(
                ShapeChange::Initial,
                None,
                shape,
                constructor.info().display_name().to_string(),
                "",
            )
        });
    }

    /// Every such object gets a shape of its own, so only the first at each place is reported.
    pub(crate) fn report_dictionary(
        &mut self,
        from: Shape,
        to: Shape,
        cause: DictionaryCause,
        key: Option<Key>,
    ) {
        let (kind, reason) = match cause {
            DictionaryCause::Delete => (ShapeChange::DictionaryByDelete, "delete"),
            DictionaryCause::TooManyProperties => (ShapeChange::Dictionary, "too many properties"),
            DictionaryCause::Reconfigure => {
                (ShapeChange::Dictionary, "a property's attributes changed")
            }
            DictionaryCause::SparseElements | DictionaryCause::Watched => return,
        };
        self.if_observed(|vm| {
            let place = (
                vm.current_site().map_or(0, |site| site.address.0),
                from.id(),
            );
            if vm
                .observer
                .as_mut()
                .is_some_and(|observer| observer.dictionary_changes.insert(place))
            {
                vm.report_shape(
                    kind,
                    Some(from),
                    to,
                    key.map(|key| key.to_string()).unwrap_or_default(),
                    reason,
                );
            }
        });
    }

    #[inline]
    pub(crate) fn report_elements_change(
        &mut self,
        object: Object,
        from: ElementsKind,
        to: ElementsKind,
    ) {
        // The first elements of an array only settle its kind.
        let has_elements = || {
            object
                .cast::<Array>()
                .is_some_and(|array| array.length() > 0)
        };
        if self.is_observed() && (to == ElementsKind::Dictionary || has_elements()) {
            self.report_new_elements_change(from, to);
        }
    }

    fn report_new_elements_change(&mut self, from: ElementsKind, to: ElementsKind) {
        let Some(site) = self.current_site() else {
            return;
        };
        let change = site.address.0 << 16 | (from as u64) << 8 | to as u64;
        if self
            .observer
            .as_mut()
            .is_some_and(|observer| observer.elements_changes.insert(change))
            && let Some((from, to)) = event_kind(from).zip(event_kind(to))
        {
            self.emit(Event::ElementsChanged(ElementsChanged {
                site,
                from,
                to,
                allocated_at: None,
            }));
        }
    }
}
