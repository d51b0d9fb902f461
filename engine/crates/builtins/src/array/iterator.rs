//! Iterators over arrays, typed arrays and array-likes.

use tickscope_vm::{
    Array, Intrinsic, JsResult, Native, Object, TypedArray, Value, Vm, object_struct, word_enum,
};

use crate::support::step_receiver;

/// What an iterator over an array or a collection yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

word_enum!(IterationKind);

object_struct! {
    pub(crate) struct ArrayIterator: ArrayIterator {
        /// `None` once it has ended.
        source: Option<Object>,
        index: f64,
        yields: IterationKind,
    }
}

impl ArrayIterator {
    /// CreateArrayIterator.
    pub(crate) fn new(vm: &mut Vm, source: Object, yields: IterationKind) -> Self {
        let fields = ArrayIteratorFields {
            source: Some(source),
            index: 0.0,
            yields,
        };
        Self::create(vm, vm.intrinsic(Intrinsic::ArrayIteratorPrototype), fields)
    }
}

pub(super) static METHODS: [Native; 1] =
    [Native::iterator_next(step).kept_as(Intrinsic::ArrayIteratorNext)];

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let iterator = step_receiver::<ArrayIterator>(vm, this)?;
    let Some(source) = iterator.source() else {
        return Ok(None);
    };
    let index = iterator.index() as u64;
    let length = match source.cast::<TypedArray>() {
        Some(view) => view.length_for_iterator(vm)? as u64,
        None => source.length_of_array_like(vm)?,
    };
    if index >= length {
        iterator.set_source(None);
        return Ok(None);
    }
    iterator.set_index((index + 1) as f64);
    if iterator.yields() == IterationKind::Keys {
        return Ok(Some(index.into()));
    }
    let value = super::read(vm, source, index)?;
    Ok(Some(match iterator.yields() {
        IterationKind::Entries => Array::from_values(vm, &[index.into(), value]).into(),
        _ => value,
    }))
}
