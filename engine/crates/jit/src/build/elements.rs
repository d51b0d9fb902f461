//! Access by a computed key, specialised by the kinds of elements that a site has seen.

use tickscope_vm::ic::{Seen, Site, State, StoreMode};
use tickscope_vm::{ElementType, ElementsKind, Intrinsic, Object, Relation, TypedArray};

use super::emit::Arms;
use super::typed_arrays::width_of;
use super::{Builder, Built};
use crate::graph::{Access, Comparison, IntOp, NodeId, Op, Reason, Types, Width};
use crate::runtime::helpers;

const fn mask(first: ElementsKind, last: ElementsKind) -> u32 {
    (2 << last as u32) - (1 << first as u32)
}

const SMI_KINDS: u32 = mask(ElementsKind::PackedSmi, ElementsKind::HoleySmi);
const DOUBLE_KINDS: u32 = mask(ElementsKind::PackedDouble, ElementsKind::HoleyDouble);
const VALUE_KINDS: u32 = mask(ElementsKind::Packed, ElementsKind::Holey);
pub(super) const FAST_KINDS: u32 = SMI_KINDS | DOUBLE_KINDS | VALUE_KINDS;
pub(super) const READABLE_KINDS: u32 = mask(ElementsKind::PackedSmi, ElementsKind::Frozen);
const PACKED_KINDS: u32 = 1 << ElementsKind::PackedSmi as u32
    | 1 << ElementsKind::PackedDouble as u32
    | 1 << ElementsKind::Packed as u32;

/// One way of storing elements.
#[derive(Clone, Copy)]
pub(super) enum Storage {
    /// With the mask of its kinds.
    Values(u32),
    Typed(ElementType, Width),
}

impl Storage {
    pub(super) fn kinds(self) -> u32 {
        match self {
            Self::Values(kinds) => kinds,
            Self::Typed(element, _) => 1 << ElementsKind::byte_for(element),
        }
    }

    /// `None` if there is one that optimised code does not access itself.
    fn all_of(seen: Seen) -> Option<Vec<Self>> {
        const MOST: usize = 4;
        let values = seen.bits() & READABLE_KINDS;
        let mut all = Vec::from_iter((values != 0).then_some(Self::Values(values)));
        for byte in seen
            .kinds()
            .filter(|&byte| byte >= ElementsKind::Typed as u8)
        {
            let element = ElementType::ALL[usize::from(byte - ElementsKind::Typed as u8)];
            all.push(Self::Typed(element, width_of(element)?));
        }
        (1..=MOST).contains(&all.len()).then_some(all)
    }
}

impl Builder<'_> {
    pub(super) fn below(&mut self, index: NodeId, length: NodeId) -> NodeId {
        self.pure(Op::CompareUint(Relation::Less), &[index, length])
    }

    pub(super) fn guard_index(&mut self, index: NodeId, length: NodeId) -> Built<()> {
        let is_within = self.below(index, length);
        self.guard(is_within, Reason::OutOfBounds, Some(index))
    }

    fn index(&mut self, key: NodeId, seen: Seen) -> Built {
        let key = if seen.contains(Seen::DOUBLE_KEY) {
            self.float64(key, Types::NUMBER)?
        } else {
            key
        };
        self.int32(key)
    }

    pub(super) fn has_kind(&mut self, object: NodeId, kinds: u32) -> NodeId {
        let kind = match self.as_constant::<TypedArray>(object) {
            Some(view) => self
                .graph
                .int(ElementsKind::byte_for(view.element_type()).into()),
            None => self.load_int(object, Access::ELEMENTS_KIND),
        };
        self.pure(Op::InSet(kinds), &[kind])
    }

    /// Builds `access` for whichever storage the object has.
    fn by_storage(
        &mut self,
        object: NodeId,
        all: &[Storage],
        mut access: impl FnMut(&mut Self, Storage) -> Built,
    ) -> Built {
        self.guard_types(object, Types::OBJECTS, Reason::WrongElementsKind)?;
        let mut arms = Arms::default();
        let (&last, others) = all.split_last().expect("the site has seen some storage");
        for &storage in others {
            if self.block.is_some() {
                let condition = self.has_kind(object, storage.kinds());
                arms.when(self, condition, |builder| access(builder, storage));
            }
        }
        arms.otherwise(self, |builder| {
            let condition = builder.has_kind(object, last.kinds());
            builder.guard(condition, Reason::WrongElementsKind, Some(object))?;
            access(builder, last)
        })
    }

    fn is_elements_site(&self, seen: Seen) -> bool {
        !seen.intersects(Seen::NAMED | Seen::GENERIC) && self.may_guess()
    }

    pub(super) fn get_keyed(&mut self, receiver: NodeId, key: NodeId, site: Site) -> Built {
        let seen = site.seen();
        if seen.is_empty() {
            self.leave_unless_needed()?;
        }
        if seen == Seen::NAMED && self.guard_cached_key(key, site)? {
            return self.get_named(receiver, site);
        }
        if self.is_elements_site(seen) && seen - Seen::DOUBLE_KEY == Seen::STRING {
            let index = self.index(key, seen)?;
            let code = self.char_code(receiver, index)?;
            return self.string_from_code(code);
        }
        if self.is_elements_site(seen) && seen == Seen::STRING | Seen::OUT_OF_BOUNDS {
            let index = self.int32(key)?;
            return self.by_unit(receiver, index, Self::string_from_code, |builder| {
                let undefined = builder.helper(helpers::ABSENT_CHARACTER, &[index])?;
                builder.guard_present(undefined, Reason::Unusual, Some(index))?;
                Ok(builder.undefined())
            });
        }
        if let Some(all) = Storage::all_of(seen)
            .filter(|_| self.is_elements_site(seen) && !seen.contains(Seen::STRING))
        {
            let index = self.index(key, seen)?;
            return self.by_storage(receiver, &all, |builder, storage| match storage {
                Storage::Values(kinds) => builder.load_element(receiver, index, kinds, seen),
                Storage::Typed(element, width) => {
                    builder.load_typed(receiver, index, element, width, seen)
                }
            });
        }
        let [owner, entry] = self.site_words(site);
        self.helper(helpers::LOAD_KEYED, &[owner, entry, receiver, key])
    }

    /// The elements, and the bound below which they may be read.
    fn elements_and_bound(&mut self, object: NodeId, kinds: u32) -> (NodeId, NodeId) {
        let elements = self.load_cell(object, Access::ELEMENTS);
        // Only arrays are packed. Other elements end in holes.
        let bound = if kinds & !PACKED_KINDS == 0 {
            self.load_int(object, Access::LENGTH)
        } else {
            self.load_int(elements, Access::EXTENT)
        };
        (elements, bound)
    }

    pub(super) fn load_element(
        &mut self,
        object: NodeId,
        index: NodeId,
        kinds: u32,
        seen: Seen,
    ) -> Built {
        let types = [
            (SMI_KINDS, Types::SMI),
            (DOUBLE_KINDS, Types::DOUBLE),
            (!(SMI_KINDS | DOUBLE_KINDS), Types::VALUE),
        ];
        let types = types
            .into_iter()
            .filter(|(mask, _)| kinds & mask != 0)
            .fold(Types::empty(), |all, (_, types)| all | types);
        let is_holey = kinds & !PACKED_KINDS != 0;
        if !seen.intersects(Seen::HOLE | Seen::OUT_OF_BOUNDS) {
            let (elements, bound) = self.elements_and_bound(object, kinds);
            self.guard_index(index, bound)?;
            let value = self.load_indexed(elements, index, Access::ELEMENT, types);
            if is_holey {
                self.guard_present(value, Reason::Hole, Some(index))?;
            }
            return match types {
                Types::SMI => self.int32(value),
                Types::DOUBLE => self.float64(value, Types::NUMBER),
                _ => Ok(value),
            };
        }
        let object = self.real(object);
        let absent = |builder: &mut Self| {
            let undefined = builder.helper(helpers::ABSENT_ELEMENT, &[object, index])?;
            builder.guard_present(undefined, Reason::Unusual, Some(index))?;
            Ok(builder.undefined())
        };
        let (elements, bound) = self.elements_and_bound(object, kinds);
        let is_within = self.below(index, bound);
        let within = |builder: &mut Self| {
            let value = builder.load_indexed(elements, index, Access::ELEMENT, types);
            let is_hole = if is_holey {
                builder.pure(Op::IsZero, &[value])
            } else {
                builder.graph.boolean(false)
            };
            builder.choose(is_hole, absent, |_| Ok(value))
        };
        self.choose(is_within, within, absent)
    }

    /// An element of an array of any fast kind. It exits at a hole.
    pub(super) fn present_element(&mut self, array: NodeId, index: NodeId) -> Built {
        let (index, is_readable) = (self.int32(index)?, self.has_kind(array, READABLE_KINDS));
        self.guard(is_readable, Reason::WrongElementsKind, Some(array))?;
        self.load_element(array, index, READABLE_KINDS, Seen::empty())
    }

    pub(super) fn set_keyed(
        &mut self,
        target: NodeId,
        key: NodeId,
        site: Site,
        mode: StoreMode,
    ) -> Built<()> {
        let (seen, value) = (site.seen(), self.accumulator());
        if seen.is_empty() {
            self.leave_unless_needed()?;
        }
        if seen == Seen::NAMED
            && site.state.get() != State::Megamorphic
            && self.guard_cached_key(key, site)?
        {
            return self.set_named(target, site, mode);
        }
        if let Some(mut all) = Storage::all_of(seen).filter(|_| self.is_elements_site(seen)) {
            let is_general = seen.intersects(Seen::HOLE | Seen::OUT_OF_BOUNDS | Seen::TRANSITION);
            let index = self.index(key, seen)?;
            if let Storage::Values(kinds) = &mut all[0]
                && is_general
            {
                // Objects come here with the kind that they had before the store.
                let widest = *kinds;
                *kinds = FAST_KINDS | 1 << ElementsKind::None as u32;
                return self.store_by_storage(target, index, value, &all, seen, widest);
            }
            return self.store_by_storage(target, index, value, &all, seen, 0);
        }
        let ([owner, entry], mode) = (self.site_words(site), self.graph.word(mode as u64));
        self.helper(
            helpers::STORE_KEYED,
            &[owner, entry, target, key, value, mode],
        )
        .map(drop)
    }

    /// `general` has the kinds that stores have left behind, if they may grow or widen elements.
    fn store_by_storage(
        &mut self,
        target: NodeId,
        index: NodeId,
        value: NodeId,
        all: &[Storage],
        seen: Seen,
        general: u32,
    ) -> Built<()> {
        self.by_storage(target, all, |builder, storage| {
            match storage {
                Storage::Typed(element, width) => {
                    builder.store_typed(target, index, value, (element, width), seen)?
                }
                Storage::Values(_) if general != 0 => {
                    builder.store_any_element(target, index, value, general, seen)?
                }
                Storage::Values(kinds) => {
                    builder.overwrite_element(target, index, value, kinds, seen)?
                }
            }
            Ok(builder.undefined())
        })
        .map(drop)
    }

    fn overwrite_element(
        &mut self,
        object: NodeId,
        index: NodeId,
        value: NodeId,
        kinds: u32,
        seen: Seen,
    ) -> Built<()> {
        let stored = if kinds & !SMI_KINDS == 0 {
            self.int32(value)?
        } else if kinds & !DOUBLE_KINDS == 0 {
            self.boxed_double(value)?
        } else if kinds & !VALUE_KINDS == 0 {
            value
        } else {
            return self.store_any_element(object, index, value, kinds, seen | Seen::NOT_ARRAY);
        };
        let (elements, bound) = self.elements_and_bound(object, kinds);
        self.guard_index(index, bound)?;
        if kinds & !PACKED_KINDS != 0 {
            let old = self.load_indexed(elements, index, Access::ELEMENT, Types::VALUE);
            self.guard_present(old, Reason::Hole, Some(index))?;
        }
        self.store_indexed(elements, index, Access::ELEMENT, stored);
        Ok(())
    }

    pub(super) fn boxed_double(&mut self, value: NodeId) -> Built {
        let float = self.float64(value, Types::NUMBER)?;
        Ok(self.pure(Op::BoxDouble, &[float]))
    }

    /// Whether the object's elements can hold the value as it is.
    fn fits(&mut self, object: NodeId, value: NodeId) -> NodeId {
        let mut fits = self.has_kind(object, VALUE_KINDS);
        for (kinds, types) in [(SMI_KINDS, Types::SMI), (DOUBLE_KINDS, Types::DOUBLE)] {
            let (has_kind, has_type) = (
                self.has_kind(object, kinds),
                self.pure(Op::Is(types), &[value]),
            );
            let both = self.pure(Op::And, &[has_kind, has_type]);
            fits = self.pure(Op::Or, &[fits, both]);
        }
        fits
    }

    /// Whether holes in this realm's plain arrays can be filled without a look at their prototypes.
    pub(super) fn assume_arrays_inherit_no_elements(&mut self) -> Built<bool> {
        let realm = self.info().realm();
        let chain = [Intrinsic::ArrayPrototype, Intrinsic::ObjectPrototype]
            .map(|intrinsic| realm.object(intrinsic));
        if chain[0].prototype() != Some(chain[1])
            || chain
                .iter()
                .any(|object| object.elements_kind() != ElementsKind::None)
        {
            return Ok(false);
        }
        for object in chain {
            self.vm
                .watch(object, Object::elements_watch_key(), self.request.watcher);
        }
        self.guard_assumptions().map(|()| true)
    }

    /// A store that may append, fill a hole, or change the kind. `likely` are the kinds expected.
    pub(super) fn store_any_element(
        &mut self,
        object: NodeId,
        index: NodeId,
        value: NodeId,
        likely: u32,
        seen: Seen,
    ) -> Built<()> {
        let (object, value) = (self.real(object), self.real(value));
        let is_array =
            !seen.contains(Seen::NOT_ARRAY) && self.assume_arrays_inherit_no_elements()?;
        let mut slow = Vec::new();
        let mut require = |builder: &mut Self, condition| {
            let (holds, fails) = builder.branch(condition);
            slow.extend(fails);
            holds
                .map(|holds| builder.resume(holds))
                .ok_or(super::Unreachable)
        };
        let fast = (|| {
            let stored = if likely & !DOUBLE_KINDS == 0 {
                self.boxed_double(value)?
            } else {
                value
            };
            let mut fits = if stored == value {
                self.fits(object, value)
            } else {
                self.has_kind(object, DOUBLE_KINDS)
            };
            if is_array {
                let is_plain = self.has_shape(object, &[self.info().realm().array_shape()]);
                fits = self.pure(Op::And, &[is_plain, fits]);
            }
            require(self, fits)?;
            let (elements, capacity) = self.elements_and_bound(object, FAST_KINDS);
            let has_room = self.below(index, capacity);
            require(self, has_room)?;
            if is_array {
                let length = self.load_int(object, Access::LENGTH);
                let leaves_no_gap = self.pure(
                    Op::CompareInt(Comparison::Ordered(Relation::LessOrEqual)),
                    &[index, length],
                );
                require(self, leaves_no_gap)?;
                let one = self.graph.int(1);
                let end = self.pure(Op::Int(IntOp::Add), &[index, one]);
                let length = if index == length {
                    end
                } else {
                    self.pure(Op::Int(IntOp::Max), &[length, end])
                };
                self.store(object, Access::LENGTH, length);
            } else {
                let old = self.load_indexed(elements, index, Access::ELEMENT, Types::VALUE);
                let is_hole = self.pure(Op::IsZero, &[old]);
                let is_present = self.not(is_hole);
                require(self, is_present)?;
            }
            self.store_indexed(elements, index, Access::ELEMENT, stored);
            Ok::<_, super::Unreachable>(())
        })();
        let mut ends = Vec::from_iter(fast.ok().and_then(|()| self.suspend()));
        if self.merge_unchanged(slow).is_ok() {
            self.mark_cold();
            let stored = self.helper(helpers::STORE_ELEMENT, &[object, index, value])?;
            // It is no guard, which would have to come before the store.
            let has_declined = self.pure(Op::IsZero, &[stored]);
            if self
                .branch_off(has_declined, |builder| {
                    Err::<(), _>(builder.exit(Reason::Unusual, Some(object)))
                })
                .is_ok()
            {
                ends.extend(self.suspend());
            }
        }
        self.merge(ends)
    }
}
