//! `Atomics`.

mod waiting;

use tickscope_vm::{Args, ElementType, Family, JsResult, Native, Object, TypedArray, Value, Vm};

use crate::buffer::require_mutable;
use crate::number::is_integer;
use crate::typed_array::validated_length;
pub use waiting::{block_on_async_waits, settle_async_waits};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![&FUNCTIONS]
}

static FUNCTIONS: [Native; 14] = [
    Native::method("load", 2, load),
    Native::method("store", 3, store),
    Native::method("add", 3, |vm, args| modify(vm, args, u64::wrapping_add)),
    Native::method("sub", 3, |vm, args| modify(vm, args, u64::wrapping_sub)),
    Native::method("and", 3, |vm, args| {
        modify(vm, args, |old, operand| old & operand)
    }),
    Native::method("or", 3, |vm, args| {
        modify(vm, args, |old, operand| old | operand)
    }),
    Native::method("xor", 3, |vm, args| {
        modify(vm, args, |old, operand| old ^ operand)
    }),
    Native::method("exchange", 3, |vm, args| {
        modify(vm, args, |_, operand| operand)
    }),
    Native::method("compareExchange", 4, compare_exchange),
    Native::method("isLockFree", 1, |vm, args| {
        Ok([1.0, 2.0, 4.0, 8.0]
            .contains(&args.get(0).to_integer(vm)?)
            .into())
    }),
    Native::method("wait", 4, waiting::wait),
    Native::method("waitAsync", 4, waiting::wait_async),
    Native::method("notify", 3, waiting::notify),
    Native::method("pause", 0, pause),
];

fn install(vm: &mut Vm) {
    let atomics = Object::new(vm);
    atomics.define_natives(vm, "Atomics", &FUNCTIONS);
    atomics.define_tag(vm, "Atomics");
    vm.define_global("Atomics", atomics);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
    Notify,
    Wait,
}

/// The element that the first two arguments name.
#[derive(Clone, Copy)]
struct Element {
    view: TypedArray,
    index: usize,
}

const INVALID_INDEX: &str = "Invalid atomic access index";

impl Element {
    /// ValidateAtomicAccessOnIntegerTypedArray.
    fn new(vm: &mut Vm, args: &Args<'_>, access: Access) -> JsResult<Self> {
        let is_waitable = matches!(access, Access::Notify | Access::Wait);
        let is_allowed = |view: &TypedArray| match view.element_type() {
            ElementType::Int32 | ElementType::BigInt64 => true,
            other => !is_waitable && !other.is_float() && other != ElementType::Uint8Clamped,
        };
        let first = args.get(0);
        let Some(view) = first.cast().filter(is_allowed) else {
            let wanted = if is_waitable {
                "an int32 or BigInt64"
            } else {
                "an integer"
            };
            return Err(vm.type_error(format!("{first:?} is not {wanted} typed array.")));
        };
        let length = validated_length(vm, args, view)?;
        match access {
            Access::Write => require_mutable(vm, args, view.buffer())?,
            Access::Wait if !view.buffer().is_shared() => {
                return Err(vm.type_error(format!("{first:?} is not a shared typed array.")));
            }
            _ => {}
        }
        let index = args.get(1).to_index(vm, "atomic access index")? as usize;
        if index >= length {
            return Err(vm.range_error(INVALID_INDEX));
        }
        Ok(Self { view, index })
    }

    /// The bits that storing the value would leave in the element.
    fn encode(self, vm: &mut Vm, value: Value) -> JsResult<u64> {
        let element = self.view.element_type();
        Ok(element.encode(vm, value)? & u64::MAX >> (64 - 8 * element.size()))
    }

    /// RevalidateAtomicAccess, then the access itself. Gives the old value.
    fn update(self, vm: &mut Vm, args: &Args<'_>, change: &dyn Fn(u64) -> Option<u64>) -> JsResult {
        validated_length(vm, args, self.view)?;
        let old = self
            .view
            .update_atomically(self.index, change)
            .ok_or_else(|| vm.range_error(INVALID_INDEX))?;
        Ok(self.view.element_type().decode(vm, old))
    }
}

fn load(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    Element::new(vm, args, Access::Read)?.update(vm, args, &|_| None)
}

fn store(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let element = Element::new(vm, args, Access::Write)?;
    let value = match element.view.element_type().is_bigint() {
        true => args.get(2).to_bigint(vm)?.into(),
        false => args.get(2).to_integer(vm)?.into(),
    };
    let bits = element.encode(vm, value)?;
    element.update(vm, args, &|_| Some(bits))?;
    Ok(value)
}

/// AtomicReadModifyWrite.
fn modify(vm: &mut Vm, args: &Args<'_>, operation: fn(u64, u64) -> u64) -> JsResult {
    let element = Element::new(vm, args, Access::Write)?;
    let operand = element.encode(vm, args.get(2))?;
    element.update(vm, args, &|old| Some(operation(old, operand)))
}

fn compare_exchange(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let element = Element::new(vm, args, Access::Write)?;
    let expected = element.encode(vm, args.get(2))?;
    let replacement = element.encode(vm, args.get(3))?;
    element.update(vm, args, &|old| (old == expected).then_some(replacement))
}

fn pause(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if args
        .get(0)
        .defined()
        .is_some_and(|count| !count.as_number().is_some_and(is_integer))
    {
        return Err(vm.type_error("Atomics.pause argument must be undefined or an integer"));
    }
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}
