//! The byte of feedback that ends an operator's instruction.

use crate::{ElementType, Value};

bitflags::bitflags! {
    /// What an operator has met besides small integers. The commonest case writes nothing, so an
    /// empty hint may also mean that the instruction never ran.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hint: u8 {
        /// Small integers gave a result that is not one.
        const OVERFLOW = 1;
        const NUMBER = 2;
        /// Undefined, null or a boolean, among numbers.
        const ODDBALL = 4;
        /// Both operands were strings.
        const STRING = 8;
        /// Anything else. For iteration: anything but a present element of an array, or the
        /// elements of one type of typed array.
        const OTHER = 16;
        /// Beside `OTHER`: `==` read a number from a string.
        const PARSED = 32;
    }
}

impl Hint {
    /// The hint of an iteration that has now met a typed array. The low bits give its type.
    pub fn with_typed(self, element: ElementType) -> Self {
        let typed = Self::from_bits_retain(element as u8 + 1);
        if self.is_empty() || self == typed {
            typed
        } else {
            self | Self::OTHER
        }
    }

    /// The one type of typed array that an iteration has met.
    pub fn typed(self) -> Option<ElementType> {
        ElementType::ALL
            .get(usize::from(self.bits()).checked_sub(1)?)
            .copied()
    }

    /// For operands that are not both numbers.
    pub fn of_operands(left: Value, right: Value) -> Self {
        if left.is_string() && right.is_string() {
            Self::STRING
        } else if left.as_cell().is_some() || right.as_cell().is_some() {
            Self::OTHER
        } else {
            Self::ODDBALL
        }
    }
}
