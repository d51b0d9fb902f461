//! What each opcode does.
//!
//! A line names the operands, gives the arguments of its methods, and lists those methods:
//! - `do` always succeeds, and calls nothing.
//! - `try` calls nothing either, and may decline, having changed nothing.
//! - `slow` may do anything but change frames.
//! - `exit` gives the step's result.

use tickscope_bytecode::{Opcode, Register};

use super::FrameRef;
use super::machine::{Machine, Step, read_operand};
use crate::Relation::{Greater, GreaterOrEqual, Less, LessOrEqual};
use crate::ic::{InlineCaches, StoreMode};
use crate::{JsResult, Operator as Binary, Thrown, UnaryOperator as Unary, Value, Vm};

/// Declares the machine and the operands, from the parameters of a step.
macro_rules! decode {
    ($m:ident, $opcode:ident ($($operand:ident),*), $vm:ident, $pc:ident, $frame:ident, $acc:ident, $caches:ident) => {
        #[allow(non_camel_case_types, dead_code)]
        enum Index { $($operand,)* End }
        const fn kind(index: Index) -> tickscope_bytecode::operand::OperandKind {
            Opcode::$opcode.operand_kinds()[index as usize]
        }
        $(
            // SAFETY: the table says that the opcode has this operand here.
            let $operand = unsafe {
                let address = $pc.add(const { Opcode::$opcode.operand_offset(Index::$operand as usize, WIDE) });
                if WIDE {
                    read_operand::<_, { kind(Index::$operand).size(true) }, { kind(Index::$operand).is_signed() }>(address)
                } else {
                    read_operand::<_, { kind(Index::$operand).size(false) }, { kind(Index::$operand).is_signed() }>(address)
                }
            };
        )*
        let next = $pc.wrapping_add(const { Opcode::$opcode.length(WIDE) });
        #[allow(unused_mut)]
        let mut $m = Machine { vm: &mut *$vm, pc: $pc, next, frame: $frame, acc: $acc, caches: $caches };
    };
}

macro_rules! step {
    ($name:ident, $m:ident, $opcode:ident $operands:tt, $arguments:tt, $($stages:tt)+) => {
        #[inline(never)]
        #[allow(non_snake_case, dead_code)]
        unsafe extern "C-unwind" fn $name<const WIDE: bool>(vm: &mut Vm, pc: *const u8, frame: FrameRef, acc: Value, caches: InlineCaches) -> JsResult {
            stages!($m, $opcode $operands, $arguments, vm, pc, frame, acc, caches; $($stages)+)
        }
    };
}

macro_rules! stages {
    ($m:ident, $opcode:ident $operands:tt, $arguments:tt, $($state:ident),+; do $method:ident) => {{
        decode!($m, $opcode $operands, $($state),+);
        $m.$method $arguments;
        $m.dispatch()
    }};
    ($m:ident, $opcode:ident $operands:tt, $arguments:tt, $($state:ident),+; exit $method:ident) => {{
        decode!($m, $opcode $operands, $($state),+);
        $m.$method $arguments
    }};
    ($m:ident, $opcode:ident $operands:tt, $arguments:tt, $($state:ident),+; try $method:ident $($rest:tt)+) => {{
        step!(otherwise, $m, $opcode $operands, $arguments, $($rest)+);
        decode!($m, $opcode $operands, $($state),+);
        if $m.$method $arguments.is_some() {
            return $m.dispatch();
        }
        // SAFETY: it is a step for the same instruction.
        unsafe { otherwise::<WIDE>($($state),+) }
    }};
    ($m:ident, $opcode:ident $operands:tt, $arguments:tt, $vm:ident, $pc:ident, $frame:ident, $acc:ident, $caches:ident; slow $method:ident) => {{
        #[inline(never)]
        fn slow<const WIDE: bool>(vm: &mut Vm, pc: *const u8, frame: FrameRef, acc: Value, caches: InlineCaches) -> (Option<Value>, *const u8) {
            decode!($m, $opcode $operands, vm, pc, frame, acc, caches);
            let outcome: JsResult<()> = $m.$method $arguments;
            (outcome.ok().map(|()| $m.acc), $m.next)
        }
        let (acc, next) = slow::<WIDE>($vm, $pc, $frame, $acc, $caches);
        let acc = acc.ok_or(Thrown)?;
        Machine { vm: $vm, pc: $pc, next, frame: $frame, acc, caches: $caches }.dispatch()
    }};
}

macro_rules! table {
    ($m:ident; $($opcode:ident $operands:tt => $arguments:tt $($stage:ident)+;)*) => {
        #[allow(non_snake_case)]
        mod steps {
            use super::*;
            $(step!($opcode, $m, $opcode $operands, $arguments, $($stage)+);)*

            pub(super) const fn all<const WIDE: bool>() -> [Step; 256] {
                let mut steps = [wide as Step; 256];
                let mut index = 0;
                while index < Opcode::ALL.len() {
                    steps[index] = match Opcode::ALL[index] {
                        Opcode::Wide => wide,
                        $(Opcode::$opcode => self::$opcode::<WIDE>,)*
                    };
                    index += 1;
                }
                steps
            }
        }
    };
}

pub(crate) static NARROW: [Step; 256] = steps::all::<false>();
static WIDE_STEPS: [Step; 256] = steps::all::<true>();

unsafe extern "C-unwind" fn wide(
    vm: &mut Vm,
    pc: *const u8,
    frame: FrameRef,
    acc: Value,
    caches: InlineCaches,
) -> JsResult {
    // SAFETY: an instruction with wide operands follows the prefix.
    unsafe { WIDE_STEPS[usize::from(*pc.add(1))](vm, pc.add(1), frame, acc, caches) }
}

const UNDEFINED: Value = Value::UNDEFINED;

table! { m;
    Ldar(source) => (m.get(source)) do load;
    Star(target) => (target, m.acc) do set;
    Mov(source, target) => (target, m.get(source)) do set;
    LdaSmi(value) => (Value::smi(value)) do produce;
    LdaInt(value) => (Value::smi(value)) do produce;
    LdaConstant(constant) => (m.constant(constant)) do produce;
    LdaUndefined() => (UNDEFINED) do produce;
    LdaNull() => (Value::NULL) do produce;
    LdaTrue() => (Value::TRUE) do produce;
    LdaFalse() => (Value::FALSE) do produce;
    LdaUninitialized() => (Value::UNINITIALIZED) do produce;
    LdaCallee() => (m.frame.callee().into()) do produce;
    LdaNewTarget() => (m.frame.new_target().map_or(UNDEFINED, Value::from)) do produce;
    CoerceThis(this) => (this) try keep_this slow coerce_this;

    NewCell(cell) => (cell, false) try new_cell_quickly slow new_cell;
    NewConstCell(cell) => (cell, true) try new_cell_quickly slow new_cell;
    LdaCell(cell) => (m.get(cell)) do load_cell;
    StaCell(cell) => (m.get(cell)) try store_cell_quickly slow store_cell;
    LdaCapture(capture) => (m.capture(capture)) do produce;
    LdaCaptureCell(capture) => (m.capture(capture)) do load_cell;
    StaCaptureCell(capture) => (m.capture(capture)) try store_cell_quickly slow store_cell;
    LdaCaptureCellChecked(capture, name) => (m.cell_value(m.capture(capture)), name) try load_initialized exit uninitialized;
    CheckInitialized(name) => (m.acc, name) try load_initialized exit uninitialized;

    LdaGlobal(slot) => (m.site(slot), false) try cached_global slow load_global;
    LdaGlobalInsideTypeof(slot) => (m.site(slot), true) try cached_global slow load_global;
    StaGlobal(slot) => (m.site(slot)) try store_cached_global slow store_global;

    GetNamed(object, slot) => (m.get(object), m.site(slot)) try get_monomorphic try get_cached slow get_named;
    GetNamedOfAcc(slot) => (m.acc, m.site(slot)) try get_monomorphic try get_cached slow get_named;
    SetNamed(object, slot) => (m.get(object), m.site(slot), StoreMode::Set) try set_monomorphic try set_cached slow set_named;
    DefineNamed(object, slot) => (m.get(object), m.site(slot), StoreMode::Define) try set_monomorphic slow set_named;
    GetKeyed(object, slot) => (m.get(object), m.acc, m.site(slot)) try get_element try get_typed_element slow get_keyed;
    GetKeyedBy(object, key, slot) => (m.get(object), m.get(key), m.site(slot)) try get_element try get_typed_element slow get_keyed;
    GetKeyedOfAcc(key, slot) => (m.acc, m.get(key), m.site(slot)) try get_element try get_typed_element slow get_keyed;
    SetKeyed(object, key, slot) => (m.get(object), m.get(key), m.site(slot), StoreMode::Set) try set_element try set_typed_element slow set_keyed;
    DefineKeyed(object, key, slot) => (m.get(object), m.get(key), m.site(slot), StoreMode::Define) try set_by_cached_key slow set_keyed;
    GetPrivate(object, slot) => (m.get(object), m.acc, m.site(slot)) try get_by_cached_key slow get_private;
    SetPrivate(object, key, slot) => (m.get(object), m.get(key), m.site(slot), StoreMode::Private) try set_by_cached_key slow set_keyed;
    GetSuper(start, receiver, slot) => (m.get(start), m.get(receiver), m.site(slot)) slow get_super;
    GetPrototype() => () do get_prototype;

    Add(left) => (Binary::Add, m.get(left), m.acc) try on_integers try on_numbers slow on_values;
    Sub(left) => (Binary::Sub, m.get(left), m.acc) try on_integers try on_numbers slow on_values;
    Mul(left) => (Binary::Mul, m.get(left), m.acc) try on_integers try on_numbers slow on_values;
    Div(left) => (Binary::Div, m.get(left), m.acc) try on_integers try on_numbers slow on_values;
    Mod(left) => (Binary::Mod, m.get(left), m.acc) try on_integers slow on_values;
    Exp(left) => (Binary::Exp, m.get(left), m.acc) slow on_values;
    BitAnd(left) => (Binary::BitAnd, m.get(left), m.acc) try on_integers try on_numbers slow on_values;
    BitOr(left) => (Binary::BitOr, m.get(left), m.acc) try on_integers try on_numbers slow on_values;
    BitXor(left) => (Binary::BitXor, m.get(left), m.acc) try on_integers try on_numbers slow on_values;
    ShiftLeft(left) => (Binary::ShiftLeft, m.get(left), m.acc) try on_integers try on_numbers slow on_values;
    ShiftRight(left) => (Binary::ShiftRight, m.get(left), m.acc) try on_integers try on_numbers slow on_values;
    ShiftRightLogical(left) => (Binary::ShiftRightLogical, m.get(left), m.acc) try on_integers try on_numbers slow on_values;
    AddReg(right) => (Binary::Add, m.acc, m.get(right)) try on_integers try on_numbers slow on_values;
    SubReg(right) => (Binary::Sub, m.acc, m.get(right)) try on_integers try on_numbers slow on_values;
    MulReg(right) => (Binary::Mul, m.acc, m.get(right)) try on_integers try on_numbers slow on_values;
    DivReg(right) => (Binary::Div, m.acc, m.get(right)) try on_integers try on_numbers slow on_values;
    BitAndReg(right) => (Binary::BitAnd, m.acc, m.get(right)) try on_integers try on_numbers slow on_values;
    BitOrReg(right) => (Binary::BitOr, m.acc, m.get(right)) try on_integers try on_numbers slow on_values;
    BitXorReg(right) => (Binary::BitXor, m.acc, m.get(right)) try on_integers try on_numbers slow on_values;
    AddSmi(right) => (Binary::Add, m.acc, Value::smi(right)) try on_integers try on_numbers slow on_values;
    SubSmi(right) => (Binary::Sub, m.acc, Value::smi(right)) try on_integers try on_numbers slow on_values;
    MulSmi(right) => (Binary::Mul, m.acc, Value::smi(right)) try on_integers try on_numbers slow on_values;
    DivSmi(right) => (Binary::Div, m.acc, Value::smi(right)) try on_integers try on_numbers slow on_values;
    ModSmi(right) => (Binary::Mod, m.acc, Value::smi(right)) try on_integers slow on_values;
    BitAndSmi(right) => (Binary::BitAnd, m.acc, Value::smi(right)) try on_integers try on_numbers slow on_values;
    BitOrSmi(right) => (Binary::BitOr, m.acc, Value::smi(right)) try on_integers try on_numbers slow on_values;
    BitXorSmi(right) => (Binary::BitXor, m.acc, Value::smi(right)) try on_integers try on_numbers slow on_values;
    ShiftLeftSmi(right) => (Binary::ShiftLeft, m.acc, Value::smi(right)) try on_integers try on_numbers slow on_values;
    ShiftRightSmi(right) => (Binary::ShiftRight, m.acc, Value::smi(right)) try on_integers try on_numbers slow on_values;
    ShiftRightLogicalSmi(right) => (Binary::ShiftRightLogical, m.acc, Value::smi(right)) try on_integers try on_numbers slow on_values;
    Inc() => (Unary::Increment, None) try on_integer slow on_value;
    Dec() => (Unary::Decrement, None) try on_integer slow on_value;
    IncReg(target) => (Unary::Increment, Some::<Register>(target)) try on_integer slow on_value;
    DecReg(target) => (Unary::Decrement, Some::<Register>(target)) try on_integer slow on_value;
    Negate() => (Unary::Negate, None) try on_integer try on_number slow on_value;
    BitNot() => (Unary::BitNot, None) try on_integer try on_number slow on_value;
    ToNumber() => (Unary::ToNumber, None) try on_integer try on_number slow on_value;
    ToNumeric() => (Unary::ToNumeric, None) try on_integer try on_number slow on_value;
    ToString() => () try keep_string slow convert_to_string;
    ToKey() => () try keep_key slow convert_to_key;
    LogicalNot() => (!m.acc.is_truthy()) do decide;
    TypeOf() => () slow type_of;

    TestEqual(left) => (m.get(left), m.acc) try equal_integers slow loosely_equal;
    TestStrictEqual(left) => (m.get(left), m.acc) try equal_integers try equal_by_identity slow strictly_equal;
    TestLess(left) => (Less, m.get(left), m.acc) try order_integers try order_numbers slow order_values;
    TestGreater(left) => (Greater, m.get(left), m.acc) try order_integers try order_numbers slow order_values;
    TestLessOrEqual(left) => (LessOrEqual, m.get(left), m.acc) try order_integers try order_numbers slow order_values;
    TestGreaterOrEqual(left) => (GreaterOrEqual, m.get(left), m.acc) try order_integers try order_numbers slow order_values;
    TestEqualSmi(right) => (m.acc, Value::smi(right)) try equal_integers slow loosely_equal;
    TestStrictEqualSmi(right) => (m.acc, Value::smi(right)) try equal_integers try equal_by_identity slow strictly_equal;
    TestLessSmi(right) => (Less, m.acc, Value::smi(right)) try order_integers try order_numbers slow order_values;
    TestGreaterSmi(right) => (Greater, m.acc, Value::smi(right)) try order_integers try order_numbers slow order_values;
    TestLessOrEqualSmi(right) => (LessOrEqual, m.acc, Value::smi(right)) try order_integers try order_numbers slow order_values;
    TestGreaterOrEqualSmi(right) => (GreaterOrEqual, m.acc, Value::smi(right)) try order_integers try order_numbers slow order_values;
    TestStrictEqualString(right) => (m.constant(right)) try equal_to_interned slow equal_to_string;
    TestInstanceOf(left, slot) => (m.get(left), m.site(slot)) slow instance_of;
    TestIn(key, slot) => (m.get(key), m.site(slot)) slow has_property;
    TestTypeOf(name) => (name) do test_type;
    TestUndefined() => (m.acc.is_undefined()) do decide;
    TestNull() => (m.acc.is_null()) do decide;
    TestNullish() => (m.acc.is_nullish()) do decide;

    Jump(offset) => (offset) do jump;
    JumpLoop(offset) => (offset) try repeat exit repeat_after_poll;
    JumpIfTrue(offset) => (m.acc.is_truthy(), offset) do jump_if;
    JumpIfFalse(offset) => (!m.acc.is_truthy(), offset) do jump_if;
    JumpIfUndefined(offset) => (m.acc.is_undefined(), offset) do jump_if;
    JumpIfNotUndefined(offset) => (!m.acc.is_undefined(), offset) do jump_if;
    JumpIfNull(offset) => (m.acc.is_null(), offset) do jump_if;
    JumpIfNotNull(offset) => (!m.acc.is_null(), offset) do jump_if;
    JumpIfNullish(offset) => (m.acc.is_nullish(), offset) do jump_if;
    JumpIfNotNullish(offset) => (!m.acc.is_nullish(), offset) do jump_if;
    JumpIfObject(offset) => (m.acc.is_object(), offset) do jump_if;
    Switch(table) => (table) do switch;

    Call0(callee, slot) => (m.get(callee), UNDEFINED, [], m.site(slot)) try enter slow call;
    Call1(callee, first, slot) => (m.get(callee), UNDEFINED, [m.get(first)], m.site(slot)) try enter slow call;
    Call2(callee, first, second, slot) => (m.get(callee), UNDEFINED, [m.get(first), m.get(second)], m.site(slot)) try enter slow call;
    Call3(callee, first, second, third, slot) => (m.get(callee), UNDEFINED, [m.get(first), m.get(second), m.get(third)], m.site(slot)) try enter slow call;
    Call(callee, first, count, slot) => (m.get(callee), UNDEFINED, m.frame.list(first, count), m.site(slot)) try enter slow call;
    CallMethod0(callee, receiver, slot) => (m.get(callee), m.get(receiver), [], m.site(slot)) try enter slow call;
    CallMethod1(callee, receiver, first, slot) => (m.get(callee), m.get(receiver), [m.get(first)], m.site(slot)) try enter slow call;
    CallMethod2(callee, receiver, first, second, slot) => (m.get(callee), m.get(receiver), [m.get(first), m.get(second)], m.site(slot)) try enter slow call;
    CallMethod(callee, receiver, first, count, slot) => (m.get(callee), m.get(receiver), m.frame.list(first, count), m.site(slot)) try enter slow call;
    CallWithArray(callee, receiver) => (m.get(callee), m.get(receiver)) slow call_with_array;
    Construct(callee, first, count, slot) => (m.get(callee), m.get(callee), m.frame.list(first, count), m.site(slot)) try enter_constructor slow construct;
    ConstructSuper(callee, first, count, slot) => (m.get(callee), m.acc, m.frame.list(first, count), m.site(slot)) try enter_constructor slow construct;
    ConstructWithArray(callee, new_target) => (m.get(callee), m.get(new_target)) slow construct_with_array;
    CallRuntime(function, first, count) => (function, m.frame.list(first, count)) try derived_result slow call_runtime;
    Return() => () try return_to_bytecode exit return_to_native;
    Throw() => () exit throw;

    CreateClosure(closure) => (m.constant(closure)) slow create_closure;
    CreateEvalClosure(site) => (site) slow create_eval_closure;
    CreateObject(keys, first, count, slot) => (keys, m.frame.list(first, count), m.site(slot)) slow create_object;
    CreateArray(first, count) => (m.frame.list(first, count)) slow create_array;
    CreateConstantArray(values) => (m.constant(values)) slow copy_array;
    CreateRegExp(pattern) => (m.constant(pattern)) slow create_regexp;
    AppendElement(array) => (m.get(array)) slow append_element;
    AppendSpread(array) => (m.get(array)) slow append_spread;

    GetIterator(iterator) => (iterator) slow get_iterator;
    IteratorStep(iterator, done) => (iterator, done) try step_array slow step_iterator;
    IteratorClose(iterator) => (iterator) try close_array slow close_iterator;
    IteratorAbort(iterator) => (iterator) try close_array slow abort_iterator;
    ForInPrepare(subject, state) => (subject, state) slow prepare_for_in;
    ForInNext(subject, state, done) => (m.get(subject), state, done) slow next_key;

    StartGenerator() => () exit start_generator;
    Yield(on_return) => (on_return) exit yield_value;
    YieldDelegated(mode) => (mode) exit yield_delegated;
    StartAsync() => () slow start_async;
    Await() => () exit await_value;
    AsyncResolve() => (Ok(m.acc)) exit settle;
    AsyncReject() => (Err(m.acc)) exit settle;
}
