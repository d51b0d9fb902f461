//! Iteration over a string's code points.

use tickscope_vm::{Args, Intrinsic, JsResult, JsString, Native, Value, Vm, object_struct};

use super::{code_point_at, this_string};
use crate::support::step_receiver;

object_struct! {
    struct StringIterator: StringIterator {
        string: JsString,
        position: u32,
    }
}

pub(super) static METHODS: &[Native] = &[Native::iterator_next(step)];

pub(super) fn create(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let prototype = vm.intrinsic(Intrinsic::StringIteratorPrototype);
    Ok(StringIterator::create(
        vm,
        prototype,
        StringIteratorFields {
            string,
            position: 0,
        },
    )
    .into())
}

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let iterator: StringIterator = step_receiver(vm, this)?;
    let (units, start) = (iterator.string().units(vm), iterator.position() as usize);
    Ok(code_point_at(units, start).map(|(_, width)| {
        iterator.set_position((start + width) as u32);
        JsString::new(vm, units.slice(start..start + width)).into()
    }))
}
