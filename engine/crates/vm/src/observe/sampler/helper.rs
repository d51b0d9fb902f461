//! Slow parts of the engine that get a frame of their own in a tick, under V8's names for them.
//!
//! They are told from the instruction that a frame is at, and its feedback, so they cost the
//! engine nothing.

use tickscope_bytecode::{Instruction, RuntimeFunction, SlotIndex, decode};
use tickscope_events::Address;

use crate::Frame;
use crate::ic::{Hint, Seen, State};

macro_rules! helpers {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Helper {
            $($variant,)*
        }

        impl Helper {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

helpers! {
    Load = "LoadIC",
    DictionaryStore = "StoreIC",
    MegamorphicLoad = "LoadIC_Megamorphic",
    MegamorphicStore = "StoreIC_Megamorphic",
    AbsentLoad = "KeyedLoadIC",
    SparseLoad = "KeyedLoadIC_DictionaryElements",
    SparseStore = "KeyedStoreIC_DictionaryElements",
    MegamorphicKeyedLoad = "KeyedLoadIC_Megamorphic",
    MegamorphicKeyedStore = "KeyedStoreIC_Megamorphic",
    Delete = "DeleteProperty",
    Lookup = "LoadLookupSlot",
    Add = "Add",
    Subtract = "Subtract",
    Multiply = "Multiply",
    Divide = "Divide",
    Modulus = "Modulus",
    Exponentiate = "Exponentiate",
    BitAnd = "BitwiseAnd",
    BitOr = "BitwiseOr",
    BitXor = "BitwiseXor",
    ShiftLeft = "ShiftLeft",
    ShiftRight = "ShiftRight",
    ShiftRightLogical = "ShiftRightLogical",
    Less = "LessThan",
    LessOrEqual = "LessThanOrEqual",
    Greater = "GreaterThan",
    GreaterOrEqual = "GreaterThanOrEqual",
    ToNumber = "NonNumberToNumber",
    StringToNumber = "StringToNumber",
    NewObject = "CreateShallowObjectLiteral",
    NewArray = "CreateShallowArrayLiteral",
    NewClosure = "FastNewClosure",
    SpreadElements = "IterableToList",
    SpreadProperties = "CopyDataProperties",
}

impl Helper {
    /// Made up: nothing is mapped this low.
    pub(crate) fn address(self) -> Address {
        Address(0x1000 + 16 * self as u64)
    }

    /// For a frame that is interpreted, or whose optimised code has called out.
    pub(super) fn running_in(frame: &Frame) -> Option<Self> {
        use Instruction as I;
        let at = frame.functions().next()?;
        // The first of the choices whose condition the site meets.
        let by_site = |slot: SlotIndex, choices: &[(Seen, Self)], megamorphic: Self| {
            let entry = at.info.caches()?.entries().get(slot.index())?;
            let chosen = choices
                .iter()
                .find(|(seen, _)| seen.bits() & entry.seen.get() != 0)
                .map(|&(_, helper)| helper);
            chosen.or((entry.state.get() == State::Megamorphic).then_some(megamorphic))
        };
        // The interpreter does these itself, so only a call from optimised code is a slow path.
        let called_out = |helper| frame.site().is_some().then_some(helper);
        let by_hint =
            |hint: u8, helper| called_out(helper).filter(|_| hint & Hint::OTHER.bits() != 0);
        // Only `+` and the comparisons take two strings as they are.
        let converted = Hint::OTHER | Hint::STRING;
        let on_numbers =
            |hint: u8, helper| called_out(helper).filter(|_| hint & converted.bits() != 0);
        match decode(at.info.bytecode()?.as_slice(), at.offset)?.instruction {
            I::GetNamed { slot, .. } | I::GetNamedOfAcc { slot } => by_site(
                slot,
                &[(Seen::DICTIONARY, Self::Load)],
                Self::MegamorphicLoad,
            )
            .or(called_out(Self::Load)),
            I::SetNamed { slot, .. } | I::DefineNamed { slot, .. } => by_site(
                slot,
                &[(Seen::DICTIONARY, Self::DictionaryStore)],
                Self::MegamorphicStore,
            ),
            I::GetKeyed { slot, .. }
            | I::GetKeyedBy { slot, .. }
            | I::GetKeyedOfAcc { slot, .. } => {
                let absent = if frame.site().is_some() {
                    Seen::HOLE | Seen::OUT_OF_BOUNDS
                } else {
                    Seen::empty()
                };
                by_site(
                    slot,
                    &[
                        (Seen::DICTIONARY, Self::SparseLoad),
                        (absent, Self::AbsentLoad),
                    ],
                    Self::MegamorphicKeyedLoad,
                )
            }
            I::SetKeyed { slot, .. } => by_site(
                slot,
                &[(Seen::DICTIONARY, Self::SparseStore)],
                Self::MegamorphicKeyedStore,
            ),
            I::CallRuntime { function, .. } => match RuntimeFunction::from_byte(function)? {
                RuntimeFunction::DeleteProperty => Some(Self::Delete),
                RuntimeFunction::HasWithBinding => Some(Self::Lookup),
                RuntimeFunction::CopyDataProperties => Some(Self::SpreadProperties),
                _ => None,
            },
            I::AppendSpread { .. } => Some(Self::SpreadElements),
            I::CreateObject { .. } => called_out(Self::NewObject),
            I::CreateArray { .. } | I::CreateConstantArray { .. } => called_out(Self::NewArray),
            I::CreateClosure { .. } => called_out(Self::NewClosure),
            I::Add { hint, .. } | I::AddReg { hint, .. } | I::AddSmi { hint, .. } => {
                by_hint(hint, Self::Add)
            }
            I::Sub { hint, .. } | I::SubReg { hint, .. } | I::SubSmi { hint, .. } => {
                on_numbers(hint, Self::Subtract)
            }
            I::Mul { hint, .. } | I::MulReg { hint, .. } | I::MulSmi { hint, .. } => {
                on_numbers(hint, Self::Multiply)
            }
            I::Div { hint, .. } | I::DivReg { hint, .. } | I::DivSmi { hint, .. } => {
                on_numbers(hint, Self::Divide)
            }
            I::Mod { hint, .. } | I::ModSmi { hint, .. } => on_numbers(hint, Self::Modulus),
            I::Exp { hint, .. } => on_numbers(hint, Self::Exponentiate),
            I::BitAnd { hint, .. } | I::BitAndReg { hint, .. } | I::BitAndSmi { hint, .. } => {
                on_numbers(hint, Self::BitAnd)
            }
            I::BitOr { hint, .. } | I::BitOrReg { hint, .. } | I::BitOrSmi { hint, .. } => {
                on_numbers(hint, Self::BitOr)
            }
            I::BitXor { hint, .. } | I::BitXorReg { hint, .. } | I::BitXorSmi { hint, .. } => {
                on_numbers(hint, Self::BitXor)
            }
            I::ShiftLeft { hint, .. } | I::ShiftLeftSmi { hint, .. } => {
                on_numbers(hint, Self::ShiftLeft)
            }
            I::ShiftRight { hint, .. } | I::ShiftRightSmi { hint, .. } => {
                on_numbers(hint, Self::ShiftRight)
            }
            I::ShiftRightLogical { hint, .. } | I::ShiftRightLogicalSmi { hint, .. } => {
                on_numbers(hint, Self::ShiftRightLogical)
            }
            I::TestLess { hint, .. } | I::TestLessSmi { hint, .. } => by_hint(hint, Self::Less),
            I::TestLessOrEqual { hint, .. } | I::TestLessOrEqualSmi { hint, .. } => {
                by_hint(hint, Self::LessOrEqual)
            }
            I::TestGreater { hint, .. } | I::TestGreaterSmi { hint, .. } => {
                by_hint(hint, Self::Greater)
            }
            I::TestGreaterOrEqual { hint, .. } | I::TestGreaterOrEqualSmi { hint, .. } => {
                by_hint(hint, Self::GreaterOrEqual)
            }
            I::TestEqual { hint, .. } | I::TestEqualSmi { hint, .. } => {
                called_out(Self::StringToNumber).filter(|_| hint & Hint::PARSED.bits() != 0)
            }
            I::ToNumber { hint } | I::ToNumeric { hint } => on_numbers(hint, Self::ToNumber),
            _ => None,
        }
    }
}
