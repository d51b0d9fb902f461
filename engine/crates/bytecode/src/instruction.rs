//! The opcode table. Encoding, decoding, liveness and disassembly all derive from it.
//!
//! Rules that the compiler keeps, and the VM relies on:
//! - Registers other than `this` and the parameters start with garbage, as does the accumulator
//!   unless [`ArgumentsMode`](crate::ArgumentsMode) fills it. Nothing is read before it is written.
//! - `JumpLoop` is the only backward jump, a loop has exactly one, and a loop is entered only at
//!   its header.
//! - The *uninitialised* marker of a binding in its dead zone reaches only moves, cells, the
//!   `Check…` instructions, and `JumpIfObject`, for which it is no object.
//!
//! The interpreter runs a `Star` that follows a load, an operator or a call, and a `JumpIfTrue` or
//! `JumpIfFalse` that follows a `Test…`, without another dispatch, so these need no fused opcodes.

use crate::operand::{Operand, OperandKind, types};

/// Whether an instruction reads or writes the accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccumulatorUse {
    /// It keeps its value.
    Keep,
    Read,
    Write,
    ReadWrite,
}

macro_rules! instruction_set {
    ($($(#[$doc:meta])* $name:ident [$accumulator:ident] { $($field:ident: $kind:ident),* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Opcode {
            $($name,)*
        }

        /// An opcode with its operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Instruction {
            $($(#[$doc])* $name { $($field: types::$kind),* },)*
        }

        impl Opcode {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            #[inline(always)]
            pub const fn operand_kinds(self) -> &'static [OperandKind] {
                match self {
                    $(Self::$name => &[$(OperandKind::$kind),*],)*
                }
            }

            pub const fn accumulator_use(self) -> AccumulatorUse {
                match self {
                    $(Self::$name => AccumulatorUse::$accumulator,)*
                }
            }

            fn read_instruction(self, mut next: impl FnMut(OperandKind) -> Option<i32>) -> Option<Instruction> {
                Some(match self {
                    $(Self::$name => Instruction::$name {
                        $($field: Operand::from_raw(next(OperandKind::$kind)?)),*
                    },)*
                })
            }
        }

        impl Instruction {
            pub const fn opcode(&self) -> Opcode {
                match self {
                    $(Self::$name { .. } => Opcode::$name,)*
                }
            }

            /// Calls `visit` with each operand in order. It may change them.
            pub fn visit_operands(&mut self, mut visit: impl FnMut(OperandKind, &mut i32)) {
                match self {
                    $(Self::$name { $($field),* } => {
                        $(
                            let mut raw = $field.to_raw();
                            visit(OperandKind::$kind, &mut raw);
                            *$field = Operand::from_raw(raw);
                        )*
                    })*
                }
            }
        }
    };
}

instruction_set! {
    /// A prefix: the next instruction has wide operands.
    Wide [Keep] {}

    Ldar [Write] { source: In }
    Star [Read] { target: Out }
    Mov [Keep] { source: In, target: Out }
    LdaSmi [Write] { value: Imm8 }
    LdaInt [Write] { value: Imm32 }
    /// Loads a `Number`, `String`, `BigInt` or `TemplateObject` constant.
    LdaConstant [Write] { constant: Const }
    LdaUndefined [Write] {}
    LdaNull [Write] {}
    LdaTrue [Write] {}
    LdaFalse [Write] {}
    LdaUninitialized [Write] {}
    /// Loads the running closure.
    LdaCallee [Write] {}
    /// Not for generators and async functions, where `new.target` is always undefined.
    LdaNewTarget [Write] {}
    /// Turns register 0 into the `this` of a sloppy function.
    CoerceThis [Keep] { this: InOut }

    /// Makes a cell that holds the accumulator.
    NewCell [Read] { cell: Out }
    /// Makes a cell that holds the accumulator, for a variable that has one `StaCell` at most: the
    /// one that replaces the uninitialised marker or undefined. Optimised code folds such cells.
    NewConstCell [Read] { cell: Out }
    LdaCell [Write] { cell: In }
    StaCell [Read] { cell: In }
    /// Loads a capture as it is: the value of one captured by value, or else the cell itself.
    LdaCapture [Write] { capture: Capture }
    LdaCaptureCell [Write] { capture: Capture }
    StaCaptureCell [Read] { capture: Capture }
    /// `LdaCaptureCell`, then `CheckInitialized`.
    LdaCaptureCellChecked [Write] { capture: Capture, name: Const }
    /// Throws a ReferenceError on the uninitialised marker. The name `this` has its own message.
    CheckInitialized [Read] { name: Const }

    /// Loads the global that `slot` names, or throws. Loads of one name may share a slot.
    LdaGlobal [Write] { slot: Slot }
    /// As `LdaGlobal`, but a missing global is undefined.
    LdaGlobalInsideTypeof [Write] { slot: Slot }
    /// Like every store, it takes its strictness from the running function.
    StaGlobal [Read] { slot: Slot }

    /// Loads the property that `slot` names. The name is never an array index.
    GetNamed [Write] { object: In, slot: Slot }
    /// As `GetNamed`, from the object in the accumulator.
    GetNamedOfAcc [ReadWrite] { slot: Slot }
    SetNamed [Read] { object: In, slot: Slot }
    /// CreateDataPropertyOrThrow, for class fields and object literals.
    DefineNamed [Read] { object: In, slot: Slot }
    /// The key is in the accumulator.
    GetKeyed [ReadWrite] { object: In, slot: Slot }
    /// As `GetKeyed`, with the key in a register.
    GetKeyedBy [Write] { object: In, key: In, slot: Slot }
    /// As `GetKeyedBy`, from the object in the accumulator.
    GetKeyedOfAcc [ReadWrite] { key: In, slot: Slot }
    SetKeyed [Read] { object: In, key: In, slot: Slot }
    /// CreateDataPropertyOrThrow; with a private name, it adds a field or a brand, or throws if
    /// the object has it.
    DefineKeyed [Read] { object: In, key: In, slot: Slot }
    /// Loads the own private field whose name is in the accumulator, or throws. It also checks
    /// brands.
    GetPrivate [ReadWrite] { object: In, slot: Slot }
    SetPrivate [Read] { object: In, key: In, slot: Slot }
    /// `super[key]`: looks the key in the accumulator up from `start`, the home object's prototype.
    GetSuper [ReadWrite] { start: In, receiver: In, slot: Slot }
    /// Loads the prototype of the ordinary object in the accumulator: a home object or a class.
    GetPrototype [ReadWrite] {}

    /// `left + accumulator`. The other plain operators have the same form.
    Add [ReadWrite] { left: In, hint: Hint }
    Sub [ReadWrite] { left: In, hint: Hint }
    Mul [ReadWrite] { left: In, hint: Hint }
    Div [ReadWrite] { left: In, hint: Hint }
    Mod [ReadWrite] { left: In, hint: Hint }
    Exp [ReadWrite] { left: In, hint: Hint }
    BitAnd [ReadWrite] { left: In, hint: Hint }
    BitOr [ReadWrite] { left: In, hint: Hint }
    BitXor [ReadWrite] { left: In, hint: Hint }
    ShiftLeft [ReadWrite] { left: In, hint: Hint }
    ShiftRight [ReadWrite] { left: In, hint: Hint }
    ShiftRightLogical [ReadWrite] { left: In, hint: Hint }
    /// `accumulator + right`. The other `…Reg` operators have the same form.
    AddReg [ReadWrite] { right: In, hint: Hint }
    SubReg [ReadWrite] { right: In, hint: Hint }
    MulReg [ReadWrite] { right: In, hint: Hint }
    DivReg [ReadWrite] { right: In, hint: Hint }
    BitAndReg [ReadWrite] { right: In, hint: Hint }
    BitOrReg [ReadWrite] { right: In, hint: Hint }
    BitXorReg [ReadWrite] { right: In, hint: Hint }
    /// `accumulator + right`. The other `…Smi` operators have the same form.
    AddSmi [ReadWrite] { right: Imm16, hint: Hint }
    SubSmi [ReadWrite] { right: Imm16, hint: Hint }
    MulSmi [ReadWrite] { right: Imm16, hint: Hint }
    DivSmi [ReadWrite] { right: Imm16, hint: Hint }
    ModSmi [ReadWrite] { right: Imm32, hint: Hint }
    BitAndSmi [ReadWrite] { right: Imm32, hint: Hint }
    BitOrSmi [ReadWrite] { right: Imm8, hint: Hint }
    BitXorSmi [ReadWrite] { right: Imm16, hint: Hint }
    ShiftLeftSmi [ReadWrite] { right: Imm8, hint: Hint }
    ShiftRightSmi [ReadWrite] { right: Imm8, hint: Hint }
    ShiftRightLogicalSmi [ReadWrite] { right: Imm8, hint: Hint }
    /// ToNumeric, then adds one.
    Inc [ReadWrite] { hint: Hint }
    Dec [ReadWrite] { hint: Hint }
    /// `++target` on a register. The new value is left in the accumulator too.
    IncReg [Write] { target: InOut, hint: Hint }
    DecReg [Write] { target: InOut, hint: Hint }
    Negate [ReadWrite] { hint: Hint }
    BitNot [ReadWrite] { hint: Hint }
    ToNumber [ReadWrite] { hint: Hint }
    ToNumeric [ReadWrite] { hint: Hint }
    ToString [ReadWrite] {}
    /// ToPropertyKey, which leaves integers as they are.
    ToKey [ReadWrite] {}
    LogicalNot [ReadWrite] {}
    TypeOf [ReadWrite] {}

    /// `left == accumulator`. The other plain tests have the same form.
    TestEqual [ReadWrite] { left: In, hint: Hint }
    TestStrictEqual [ReadWrite] { left: In, hint: Hint }
    TestLess [ReadWrite] { left: In, hint: Hint }
    TestGreater [ReadWrite] { left: In, hint: Hint }
    TestLessOrEqual [ReadWrite] { left: In, hint: Hint }
    TestGreaterOrEqual [ReadWrite] { left: In, hint: Hint }
    /// `accumulator == right`. The other `Test…Smi` have the same form.
    TestEqualSmi [ReadWrite] { right: Imm16, hint: Hint }
    TestStrictEqualSmi [ReadWrite] { right: Imm16, hint: Hint }
    TestLessSmi [ReadWrite] { right: Imm16, hint: Hint }
    TestGreaterSmi [ReadWrite] { right: Imm16, hint: Hint }
    TestLessOrEqualSmi [ReadWrite] { right: Imm16, hint: Hint }
    TestGreaterOrEqualSmi [ReadWrite] { right: Imm16, hint: Hint }
    /// `accumulator === constant`, for a `String` constant.
    TestStrictEqualString [ReadWrite] { right: Const }
    /// `left instanceof accumulator`.
    TestInstanceOf [ReadWrite] { left: In, slot: Slot }
    /// `key in accumulator`. The key may be a private name.
    TestIn [ReadWrite] { key: In, slot: Slot }
    /// `typeof accumulator === name`, with a [`TypeName`](crate::TypeName).
    TestTypeOf [ReadWrite] { name: Byte }
    TestUndefined [ReadWrite] {}
    TestNull [ReadWrite] {}
    TestNullish [ReadWrite] {}

    Jump [Keep] { offset: Jump }
    /// The back edge of a loop, where the VM polls and counts. The accumulator is dead here.
    JumpLoop [Keep] { offset: Jump }
    /// Jumps if ToBoolean of the accumulator is true.
    JumpIfTrue [Read] { offset: Jump }
    JumpIfFalse [Read] { offset: Jump }
    JumpIfUndefined [Read] { offset: Jump }
    JumpIfNotUndefined [Read] { offset: Jump }
    JumpIfNull [Read] { offset: Jump }
    JumpIfNotNull [Read] { offset: Jump }
    JumpIfNullish [Read] { offset: Jump }
    JumpIfNotNullish [Read] { offset: Jump }
    JumpIfObject [Read] { offset: Jump }
    /// Jumps through [`jump_tables[table]`](crate::FunctionTemplate::jump_tables) if the
    /// accumulator is a number with an entry there; otherwise goes on.
    Switch [Read] { table: Count }

    /// Calls with an undefined receiver. The position of a call is that of the last name in its
    /// callee, or else of its opening parenthesis.
    Call0 [Write] { callee: In, slot: Slot }
    Call1 [Write] { callee: In, first: In, slot: Slot }
    Call2 [Write] { callee: In, first: In, second: In, slot: Slot }
    Call3 [Write] { callee: In, first: In, second: In, third: In, slot: Slot }
    Call [Write] { callee: In, arguments: List, count: Count, slot: Slot }
    CallMethod0 [Write] { callee: In, receiver: In, slot: Slot }
    CallMethod1 [Write] { callee: In, receiver: In, first: In, slot: Slot }
    CallMethod2 [Write] { callee: In, receiver: In, first: In, second: In, slot: Slot }
    CallMethod [Write] { callee: In, receiver: In, arguments: List, count: Count, slot: Slot }
    /// The arguments are the array in the accumulator, which the caller built.
    CallWithArray [ReadWrite] { callee: In, receiver: In }
    /// `new callee(…)`.
    Construct [Write] { callee: In, arguments: List, count: Count, slot: Slot }
    /// `super(…)`, with `new.target` in the accumulator.
    ConstructSuper [ReadWrite] { callee: In, arguments: List, count: Count, slot: Slot }
    /// The arguments are the array in the accumulator, which the caller built.
    ConstructWithArray [ReadWrite] { callee: In, new_target: In }
    /// Calls a [`RuntimeFunction`](crate::RuntimeFunction).
    CallRuntime [Write] { function: Byte, arguments: List, count: Count }
    /// The VM supplies `this` for a base constructor that returns no object. A derived
    /// constructor must return an object; see `RuntimeFunction::DerivedResult`.
    Return [Read] {}
    Throw [Read] {}

    /// Instantiates a `Closure` constant, reading the registers that it captures.
    CreateClosure [Write] { closure: Const }
    /// Compiles the string in the accumulator at an `EvalSite` constant, reading the registers
    /// that it captures. The result is a closure, to be called without arguments.
    CreateEvalClosure [ReadWrite] { site: Const }
    /// An object whose properties are a `Keys` constant, with their values in registers.
    CreateObject [Write] { keys: Const, values: List, count: Count, slot: Slot }
    CreateArray [Write] { values: List, count: Count, hint: Hint }
    /// A copy of an `Array` constant.
    CreateConstantArray [Write] { values: Const }
    CreateRegExp [Write] { pattern: Const }
    /// Appends the accumulator to an array that is being built. The uninitialised marker appends
    /// a hole.
    AppendElement [Read] { array: In }
    /// Appends everything that the iterable in the accumulator yields.
    AppendSpread [Read] { array: In }

    /// Starts iterating over the accumulator. The pair is opaque: the VM may make no iterator.
    GetIterator [Read] { iterator: OutPair, hint: Hint }
    /// Loads the next value, or jumps when there is none. It must lie outside the handler that
    /// closes the iterator.
    IteratorStep [Write] { iterator: InOutPair, done: Jump, hint: Hint }
    /// IteratorClose for a normal completion.
    IteratorClose [Keep] { iterator: InPair }
    /// IteratorClose for a throw completion: errors are ignored.
    IteratorAbort [Keep] { iterator: InPair }
    /// Starts a `for…in` over the accumulator, which may be null or undefined.
    ForInPrepare [Read] { subject: Out, state: OutPair }
    /// Loads the next key that is still present, or jumps when there is none.
    ForInNext [Write] { subject: In, state: InOutPair, done: Jump }

    /// Ends the prologue of a generator or async generator: makes its object, returns that to
    /// the caller, and goes on here at the first `next`.
    StartGenerator [Write] {}
    /// Yields the accumulator. `next` goes on with its value, `throw` throws here, and `return`
    /// jumps with its value. In an async generator the compiler adds the spec's awaits around it.
    Yield [ReadWrite] { on_return: Jump }
    /// For `yield*`. A generator hands the accumulator on as the result object; an async
    /// generator yields it. Always goes on, with `mode` 0 for `next`, 1 `throw`, 2 `return`.
    YieldDelegated [ReadWrite] { mode: Out }
    /// The first instruction of an async function, or of a module with top-level await: makes its
    /// promise. The compiler wraps the rest in a handler that ends in `AsyncReject`.
    StartAsync [Keep] {}
    /// Suspends until the accumulator settles, then goes on with its value or throws.
    Await [ReadWrite] {}
    /// Resolves an async function's promise with the accumulator, and returns the promise.
    AsyncResolve [Read] {}
    /// Rejects an async function's promise with the accumulator, and returns the promise.
    AsyncReject [Read] {}
}

impl Opcode {
    pub fn from_byte(byte: u8) -> Option<Self> {
        Self::ALL.get(usize::from(byte)).copied()
    }

    /// The distance from the opcode to operand number `operand`; past the last, the length.
    pub const fn operand_offset(self, operand: usize, wide: bool) -> usize {
        let kinds = self.operand_kinds();
        let mut offset = 1;
        let mut index = 0;
        while index < operand && index < kinds.len() {
            offset += kinds[index].size(wide);
            index += 1;
        }
        offset
    }

    /// The length of the instruction, without any prefix.
    pub const fn length(self, wide: bool) -> usize {
        self.operand_offset(usize::MAX, wide)
    }
}

/// An instruction and its place in the bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoded {
    pub instruction: Instruction,
    /// Where it starts, with any prefix. Jumps, handlers and positions name this offset.
    pub start: u32,
    /// Where the next instruction starts.
    pub end: u32,
    pub wide: bool,
}

impl Decoded {
    /// Where a `Jump` operand of this instruction leads.
    pub fn target(&self, jump: i32) -> u32 {
        (self.start + u32::from(self.wide)).wrapping_add_signed(jump)
    }
}

/// Decodes the instruction at `start`, or gives `None` if there is no whole, valid one.
pub fn decode(bytecode: &[u8], start: u32) -> Option<Decoded> {
    let wide = *bytecode.get(start as usize)? == Opcode::Wide as u8;
    let mut cursor = start as usize + usize::from(wide);
    let opcode = Opcode::from_byte(*bytecode.get(cursor)?).filter(|&op| op != Opcode::Wide)?;
    cursor += 1;
    let instruction = opcode.read_instruction(|kind| {
        let raw = kind.read(bytecode.get(cursor..)?, wide);
        cursor += kind.size(wide);
        raw
    })?;
    Some(Decoded {
        instruction,
        start,
        end: cursor as u32,
        wide,
    })
}

/// The instructions of a function, in order.
pub fn instructions(bytecode: &[u8]) -> impl Iterator<Item = Decoded> + '_ {
    std::iter::successors(decode(bytecode, 0), |last| decode(bytecode, last.end))
}
