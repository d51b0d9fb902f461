//! The keys that `for…in` visits.

use rustc_hash::FxHashSet;

use crate::heap::ValueArray;
use crate::{JsResult, Key, List, Object, Value, Vm};

impl Object {
    /// The enumerable string keys of the object and its prototypes. Do not change the array.
    pub fn for_in_keys(self, vm: &mut Vm) -> JsResult<ValueArray> {
        let mut prototypes = std::iter::successors(self.prototype(), |object| object.prototype());
        let adds_nothing = |object: Self| {
            object.has_only_named_properties() && object.shape().enumerable_names(vm).is_empty()
        };
        let inherits_nothing = self.exotic().is_none() && prototypes.all(adds_nothing);
        if inherits_nothing && self.has_only_named_properties() {
            return Ok(self.shape().enumerable_names(vm));
        }
        let keys = if inherits_nothing {
            self.enumerable_own_keys(vm)?
        } else {
            self.inherited_keys(vm)?
        };
        let names = ValueArray::new(&mut vm.heap, keys.len());
        for (index, key) in keys.iter().enumerate() {
            names.set(index, key.to_value(vm));
            vm.poll()?;
        }
        Ok(names)
    }

    fn inherited_keys(self, vm: &mut Vm) -> JsResult<List<Key>> {
        let enumerable = List::new(&mut vm.heap);
        // The list keeps the keys alive, so that the words in the set stay distinct.
        let (visited, mut words) = (List::new(&mut vm.heap), FxHashSet::default());
        let mut current = Some(self);
        while let Some(object) = current {
            vm.poll()?;
            for key in object
                .own_keys(vm)?
                .iter()
                .filter(|key| key.as_symbol().is_none())
            {
                let Some(property) = object.get_own_property(vm, key)? else {
                    continue;
                };
                if words.insert(key.raw().bits()) {
                    visited.push(&mut vm.heap, key);
                    if property.is_enumerable() {
                        enumerable.push(&mut vm.heap, key);
                    }
                }
            }
            current = object.get_prototype_of(vm)?;
        }
        std::hint::black_box(visited);
        Ok(enumerable)
    }
}

/// The state of a `for…in` loop, as it lies in two registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ForInState {
    pub keys: Value,
    pub index: Value,
}

impl ForInState {
    /// Also gives the object whose keys they are; undefined for null and undefined.
    pub fn prepare(vm: &mut Vm, subject: Value) -> JsResult<(Value, Self)> {
        let (object, keys) = if subject.is_nullish() {
            (Value::UNDEFINED, vm.roots.empty_array())
        } else {
            let object = subject.to_object(vm)?;
            (object.into(), object.for_in_keys(vm)?)
        };
        Ok((
            object,
            Self {
                keys: keys.into(),
                index: Value::smi(0),
            },
        ))
    }

    /// The next key that the object still has.
    #[inline]
    pub fn next_key(&mut self, vm: &mut Vm, subject: Value) -> JsResult<Option<Value>> {
        let (Some(keys), Some(object)) = (self.keys.cast::<ValueArray>(), subject.as_object())
        else {
            return Ok(None);
        };
        while let Some(index) = self.index.as_smi()
            && let Some(name) = keys.get(index as usize)
        {
            self.index = Value::smi(index + 1);
            if object.shape().enumerable_keys() == Some(keys) {
                return Ok(Some(name));
            }
            let key = name.to_key(vm)?;
            if object.has_property(vm, key)? {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}
