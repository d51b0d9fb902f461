//! Giving an object all the properties of another in one step, for spreads and `Object.assign`.

use super::MOST_SHARED_PROPERTIES;
use crate::heap::CellKind;
use crate::{Attributes, Object, Shape, Vm};

impl Shape {
    /// This shape with the properties of `added`, if all of those are plain and new.
    fn union(self, vm: &mut Vm, added: Self) -> Option<Self> {
        if let Some(known) = vm.known_union(self, added) {
            return Some(known);
        }
        let is_possible = [self, added]
            .iter()
            .all(|shape| shape.kind() == CellKind::Object && !shape.is_dictionary())
            && self.is_extensible()
            && self.count() + added.count() <= MOST_SHARED_PROPERTIES
            && added.properties().all(|(key, found)| {
                found.attributes == Attributes::DEFAULT
                    && !key.is_private()
                    && self.find(key).is_none()
            });
        is_possible.then(|| {
            let union = added.properties().fold(self, |shape, (key, _)| {
                shape.with_property(vm, key, Attributes::DEFAULT)
            });
            vm.remember_union(self, added, union);
            union
        })
    }
}

impl Object {
    /// Defines each property of `source`. Fails, changing nothing, unless all are plain and new.
    pub(super) fn try_define_all(self, vm: &mut Vm, source: Self) -> Option<()> {
        let (own, added) = (self.shape(), source.shape());
        let union = source
            .has_only_named_properties()
            .then(|| own.union(vm, added))??;
        for number in 0..added.count() {
            let value = source.slot(added.place_of(number));
            self.set_slot(vm, union.place_of(own.count() + number), value);
        }
        self.set_shape(union);
        Some(())
    }

    /// As `try_define_all`, where assigning would do the same.
    pub fn try_assign_all(self, vm: &mut Vm, source: Self) -> Option<()> {
        let mut prototypes = std::iter::successors(self.prototype(), |object| object.prototype());
        let has_no_say = |prototype: Self| {
            let mut keys = source.shape().properties().map(|(key, _)| key);
            prototype.kind() == CellKind::Object
                && keys.all(|key| prototype.shape().find(key).is_none())
        };
        (!source.shape().is_dictionary() && prototypes.all(has_no_say))
            .then(|| self.try_define_all(vm, source))?
    }
}
