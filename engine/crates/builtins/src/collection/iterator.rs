//! Iterators over maps and sets.

use tickscope_vm::{Array, Intrinsic, JsResult, Native, Object, Value, Vm, object_struct};

use super::table::{Cursor, HashTable, Numbering};
use crate::array::IterationKind;
use crate::support::step_receiver;

/// The two differ only in their cell kind, which keeps each `next` to its own iterators.
macro_rules! collection_iterator {
    ($name:ident, $fields:ident, $prototype:ident) => {
        object_struct! {
            pub(super) struct $name: $name {
                /// `None` once it has ended.
                table: Option<HashTable>,
                numbering: Numbering,
                position: u32,
                yields: IterationKind,
            }
        }

        impl $name {
            pub(super) fn over(vm: &mut Vm, table: HashTable, yields: IterationKind) -> Value {
                let Cursor {
                    numbering,
                    position,
                    ..
                } = table.cursor(vm);
                let fields = $fields {
                    table: Some(table),
                    numbering,
                    position,
                    yields,
                };
                Self::create(vm, vm.intrinsic(Intrinsic::$prototype), fields).into()
            }

            fn cursor(self) -> Option<Cursor> {
                Some(Cursor {
                    table: self.table()?,
                    numbering: self.numbering(),
                    position: self.position(),
                })
            }

            fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
                let iterator = step_receiver::<Self>(vm, this)?;
                let Some(mut cursor) = iterator.cursor() else {
                    return Ok(None);
                };
                let Some(entry) = cursor.next() else {
                    iterator.set_table(None);
                    return Ok(None);
                };
                if cursor.numbering != iterator.numbering() {
                    iterator.set_numbering(cursor.numbering);
                }
                iterator.set_position(cursor.position);
                Ok(Some(present(vm, iterator.yields(), entry)))
            }
        }
    };
}

collection_iterator!(MapIterator, MapIteratorFields, MapIteratorPrototype);
collection_iterator!(SetIterator, SetIteratorFields, SetIteratorPrototype);

pub(super) static MAP_METHODS: [Native; 1] = [Native::iterator_next(MapIterator::step)];
pub(super) static SET_METHODS: [Native; 1] = [Native::iterator_next(SetIterator::step)];

#[inline(always)]
fn present(vm: &mut Vm, yields: IterationKind, (key, value): (Value, Value)) -> Value {
    match yields {
        IterationKind::Keys => key,
        IterationKind::Values => value,
        IterationKind::Entries => Array::from_values(vm, &[key, value]).into(),
    }
}

/// What a map's or set's iterator has yet to yield. The iterator does not advance.
pub fn remaining_entries(vm: &mut Vm, iterator: Object) -> Option<(Array, IterationKind)> {
    let (cursor, yields) = match iterator.cast::<MapIterator>() {
        Some(iterator) => (iterator.cursor(), iterator.yields()),
        None => iterator
            .cast::<SetIterator>()
            .map(|iterator| (iterator.cursor(), iterator.yields()))?,
    };
    let remaining = Array::new(vm);
    for entry in cursor.into_iter().flatten() {
        let value = present(vm, yields, entry);
        remaining.push(vm, value);
    }
    Some((remaining, yields))
}
