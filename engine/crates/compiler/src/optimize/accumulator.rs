//! The register optimiser: follows what the accumulator is a copy of, and drops the moves that
//! would change nothing.

use tickscope_bytecode::{AccumulatorUse, CaptureIndex, Instruction, Listing, Register, Step};

use super::loop_headers;

/// A value that loading again gives again.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fixed {
    Undefined,
    Null,
    Uninitialized,
    Boolean(bool),
    Integer(i32),
    Capture(CaptureIndex),
}

impl Fixed {
    fn loaded_by(instruction: Instruction) -> Option<Self> {
        Some(match instruction {
            Instruction::LdaUndefined {} => Self::Undefined,
            Instruction::LdaNull {} => Self::Null,
            Instruction::LdaUninitialized {} => Self::Uninitialized,
            Instruction::LdaTrue {} => Self::Boolean(true),
            Instruction::LdaFalse {} => Self::Boolean(false),
            Instruction::LdaSmi { value } => Self::Integer(value),
            Instruction::LdaCapture { capture } => Self::Capture(capture),
            _ => return None,
        })
    }
}

/// What the accumulator is known to equal.
#[derive(Clone, Copy, Default)]
struct Known {
    /// The two registers that were last copied to or from it.
    registers: [Option<Register>; 2],
    value: Option<Fixed>,
}

impl Known {
    fn copy_of(register: Register) -> Self {
        Self {
            registers: [Some(register), None],
            value: None,
        }
    }

    fn holds(&self, register: Register) -> bool {
        self.registers.contains(&Some(register))
    }

    /// What holds on both of two paths.
    fn meet(self, other: Option<Self>) -> Self {
        let Some(other) = other else { return self };
        Self {
            registers: self
                .registers
                .map(|register| register.filter(|&it| other.holds(it))),
            value: self.value.filter(|_| self.value == other.value),
        }
    }

    /// Takes `instruction` into account, and returns what is left of it.
    fn apply(&mut self, instruction: Instruction) -> Instruction {
        use Instruction::{DecReg, IncReg, Ldar, Mov, Star};
        match instruction {
            Ldar { source: register } | Star { target: register } if self.holds(register) => {
                return Step::NOTHING;
            }
            Mov { source, target } if source == target => return Step::NOTHING,
            Mov { source, target } if self.holds(source) => return self.apply(Star { target }),
            Ldar { source: register }
            | IncReg {
                target: register, ..
            }
            | DecReg {
                target: register, ..
            } => {
                *self = Self::copy_of(register);
            }
            Star { target } => {
                self.registers = [Some(target), self.registers[0].or(self.registers[1])]
            }
            _ if matches!(
                instruction.opcode().accumulator_use(),
                AccumulatorUse::Keep | AccumulatorUse::Read
            ) =>
            {
                instruction.for_each_write(|written| {
                    self.registers = self
                        .registers
                        .map(|register| register.filter(|&it| it != written));
                });
            }
            _ => {
                let value = Fixed::loaded_by(instruction);
                if value.is_some() && value == self.value {
                    return Step::NOTHING;
                }
                *self = Self {
                    registers: [None; 2],
                    value,
                };
            }
        }
        instruction
    }
}

pub(super) fn remove_redundant_moves(listing: &mut Listing) {
    let mut arriving: Vec<Option<Known>> = loop_headers(listing)
        .into_iter()
        .map(|it| it.then(Known::default))
        .collect();
    let mut falling = Some(Known::default());
    for index in 0..listing.steps.len() {
        let Some(mut known) = falling
            .map(|known| known.meet(arriving[index]))
            .or(arriving[index])
        else {
            continue;
        };
        let instruction = known.apply(listing.steps[index].instruction);
        listing.steps[index].instruction = instruction;
        listing.for_each_jump(index, |target| {
            arriving[target] = Some(known.meet(arriving[target]))
        });
        if let Some(handler) = listing.catcher(index) {
            arriving[handler] = Some(Known::default());
        }
        falling = instruction.opcode().falls_through().then_some(known);
    }
}
