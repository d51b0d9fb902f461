//! Collects one function's instructions, labels, registers and constants.

use tickscope_bytecode::operand::OperandKind;
use tickscope_bytecode::{
    ArgumentsMode, CaptureSource, Constant, ConstantIndex, Instruction, JumpTable, Listing,
    Register, SlotIndex, Step,
};

/// Until assembly numbers the inline caches, a `Slot` operand is the constant that names the
/// cache's property, or this for a cache without a name.
pub(crate) const SLOT: SlotIndex = SlotIndex(u32::MAX);

/// Lasting registers are numbered from here until the rest are counted. They go last in the frame,
/// so that temporaries keep one-byte operands however many variables a function has.
const FIRST_LASTING: u32 = 1 << 30;

/// A place in the code. Zero is no label, as it is no entry of a jump table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(u32);

impl Label {
    pub(crate) fn operand(self) -> i32 {
        self.0 as i32
    }
}

/// A test of the accumulator that a jump can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    Truthy,
    Falsy,
    Undefined,
    NotUndefined,
    Null,
    NotNull,
    Nullish,
    NotNullish,
}

impl When {
    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Truthy => Self::Falsy,
            Self::Falsy => Self::Truthy,
            Self::Undefined => Self::NotUndefined,
            Self::NotUndefined => Self::Undefined,
            Self::Null => Self::NotNull,
            Self::NotNull => Self::Null,
            Self::Nullish => Self::NotNullish,
            Self::NotNullish => Self::Nullish,
        }
    }

    /// This test if `holds`, or else its negation.
    pub(crate) fn is(self, holds: bool) -> Self {
        if holds { self } else { self.negated() }
    }

    pub(crate) fn jump(self, offset: i32) -> Instruction {
        match self {
            Self::Truthy => Instruction::JumpIfTrue { offset },
            Self::Falsy => Instruction::JumpIfFalse { offset },
            Self::Undefined => Instruction::JumpIfUndefined { offset },
            Self::NotUndefined => Instruction::JumpIfNotUndefined { offset },
            Self::Null => Instruction::JumpIfNull { offset },
            Self::NotNull => Instruction::JumpIfNotNull { offset },
            Self::Nullish => Instruction::JumpIfNullish { offset },
            Self::NotNullish => Instruction::JumpIfNotNullish { offset },
        }
    }

    pub(crate) fn of(jump: Instruction) -> Option<Self> {
        Some(match jump {
            Instruction::JumpIfTrue { .. } => Self::Truthy,
            Instruction::JumpIfFalse { .. } => Self::Falsy,
            Instruction::JumpIfUndefined { .. } => Self::Undefined,
            Instruction::JumpIfNotUndefined { .. } => Self::NotUndefined,
            Instruction::JumpIfNull { .. } => Self::Null,
            Instruction::JumpIfNotNull { .. } => Self::NotNull,
            Instruction::JumpIfNullish { .. } => Self::Nullish,
            Instruction::JumpIfNotNullish { .. } => Self::NotNullish,
            _ => return None,
        })
    }
}

/// A function between generation and assembly.
pub(crate) struct Draft {
    pub(crate) listing: Listing,
    pub(crate) constants: Vec<Constant>,
    pub(crate) parameter_count: u32,
    pub(crate) register_count: u32,
    pub(crate) arguments: ArgumentsMode,
}

/// The temporaries in use at some moment.
#[derive(Clone, Copy)]
pub(crate) struct Mark(u32);

pub(crate) struct Builder {
    /// Targets are labels until `finish`.
    listing: Listing,
    constants: Vec<Constant>,
    /// The step that each label stands before.
    labels: Vec<u32>,
    parameter_count: u32,
    next_register: u32,
    register_peak: u32,
    lasting_count: u32,
    /// Where exceptions from new instructions go.
    pub(crate) handler: Option<Label>,
    /// The byte of the source that new instructions come from.
    pub(crate) position: u32,
}

impl Builder {
    pub(crate) fn new(parameter_count: u32, position: u32) -> Self {
        Self {
            listing: Listing {
                steps: Vec::with_capacity(64),
                jump_tables: Vec::new(),
            },
            constants: Vec::new(),
            labels: vec![0],
            parameter_count,
            next_register: parameter_count + 1,
            register_peak: parameter_count + 1,
            lasting_count: 0,
            handler: None,
            position,
        }
    }

    pub(crate) fn emit(&mut self, instruction: Instruction) {
        let handler = self.handler.map(|label| label.0);
        self.listing.steps.push(Step {
            instruction,
            handler,
            source: self.position,
        });
    }

    /// The index of the next step.
    pub(crate) fn here(&self) -> usize {
        self.listing.steps.len()
    }

    pub(crate) fn replace(&mut self, step: usize, instruction: Instruction) {
        self.listing.steps[step].instruction = instruction;
    }

    /// Whether the last instruction left a copy of `register` in the accumulator. Only a hint for
    /// choosing between equal forms, because a jump may lead here too.
    pub(crate) fn just_stored(&self, register: Register) -> bool {
        use Instruction::{DecReg, IncReg, Star};
        let last = self.listing.steps.last().map(|step| step.instruction);
        matches!(last, Some(Star { target } | IncReg { target, .. } | DecReg { target, .. }) if target == register)
    }

    pub(crate) fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    pub(crate) fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.here() as u32;
    }

    /// Starts a loop. Its header is an empty step of its own, which no other loop shares.
    pub(crate) fn loop_header(&mut self) -> Label {
        let header = self.label();
        self.bind(header);
        self.emit(Step::NOTHING);
        header
    }

    pub(crate) fn jump(&mut self, label: Label) {
        self.emit(Instruction::Jump {
            offset: label.operand(),
        });
    }

    pub(crate) fn jump_if(&mut self, when: When, label: Label) {
        self.emit(when.jump(label.operand()));
    }

    pub(crate) fn jump_back(&mut self, header: Label) {
        self.emit(Instruction::JumpLoop {
            offset: header.operand(),
        });
    }

    /// Whether the operand of `Switch` can name `count` more tables.
    pub(crate) fn has_room_for_tables(&self, count: usize) -> bool {
        self.listing.jump_tables.len() + count <= usize::from(u16::MAX)
    }

    /// Jumps on the accumulator's value. `cases` is ascending, and not empty.
    pub(crate) fn switch(&mut self, cases: &[(i32, Label)]) {
        let first = cases[0].0;
        let mut targets = Vec::new();
        for &(value, label) in cases {
            targets.resize(value.abs_diff(first) as usize, 0);
            targets.push(label.0);
        }
        self.emit(Instruction::Switch {
            table: self.listing.jump_tables.len() as u32,
        });
        self.listing.jump_tables.push(JumpTable { first, targets });
    }

    pub(crate) fn constant(&mut self, constant: Constant) -> ConstantIndex {
        self.constants.push(constant);
        ConstantIndex(self.constants.len() as u32 - 1)
    }

    /// The first of `count` adjacent temporaries, which last until the enclosing `release`.
    pub(crate) fn temporaries(&mut self, count: usize) -> Register {
        let first = Register(self.next_register);
        self.next_register += count as u32;
        self.register_peak = self.register_peak.max(self.next_register);
        first
    }

    pub(crate) fn temporary(&mut self) -> Register {
        self.temporaries(1)
    }

    /// A register that lasts for the whole function.
    pub(crate) fn lasting(&mut self) -> Register {
        self.lasting_count += 1;
        Register(FIRST_LASTING + self.lasting_count - 1)
    }

    /// Whether so many temporaries are taken that nested literals should do without lists.
    pub(crate) fn is_crowded(&self) -> bool {
        self.next_register > Register::LIMIT / 16
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.next_register)
    }

    pub(crate) fn release(&mut self, mark: Mark) {
        self.next_register = mark.0;
    }

    pub(crate) fn load(&mut self, source: Register) {
        self.emit(Instruction::Ldar { source });
    }

    pub(crate) fn store(&mut self, target: Register) {
        self.emit(Instruction::Star { target });
    }

    /// Copies the accumulator to a new temporary.
    pub(crate) fn spill(&mut self) -> Register {
        let target = self.temporary();
        self.store(target);
        target
    }

    pub(crate) fn copy(&mut self, source: Register, target: Register) {
        self.emit(Instruction::Mov { source, target });
    }

    pub(crate) fn load_integer(&mut self, value: i32) {
        self.emit(if i8::try_from(value).is_ok() {
            Instruction::LdaSmi { value }
        } else {
            Instruction::LdaInt { value }
        });
    }

    pub(crate) fn load_boolean(&mut self, value: bool) {
        self.emit(if value {
            Instruction::LdaTrue {}
        } else {
            Instruction::LdaFalse {}
        });
    }

    pub(crate) fn load_undefined(&mut self) {
        self.emit(Instruction::LdaUndefined {});
    }

    /// Resolves labels and places the lasting registers. `None` if the frame is too large.
    pub(crate) fn finish(self, arguments: ArgumentsMode) -> Option<Draft> {
        let Self {
            mut listing,
            mut constants,
            labels,
            parameter_count,
            register_peak,
            ..
        } = self;
        let register_count =
            Some(register_peak + self.lasting_count).filter(|&count| count < Register::LIMIT)?;
        let place = |register: u32| {
            register
                .checked_sub(FIRST_LASTING)
                .map_or(register, |lasting| register_peak + lasting)
        };
        for step in &mut listing.steps {
            step.handler = step.handler.map(|label| labels[label as usize]);
            step.instruction.visit_operands(|kind, raw| match kind {
                OperandKind::Jump => *raw = labels[*raw as usize] as i32,
                OperandKind::In | OperandKind::Out | OperandKind::InOut | OperandKind::List => {
                    *raw = place(*raw as u32) as i32
                }
                _ => {}
            });
        }
        for target in listing
            .jump_tables
            .iter_mut()
            .flat_map(|table| &mut table.targets)
        {
            *target = labels[*target as usize];
        }
        for constant in &mut constants {
            let captures = match constant {
                Constant::Closure(closure) => &mut closure.captures,
                Constant::EvalSite(site) => &mut site.captures,
                _ => continue,
            };
            for capture in captures {
                if let CaptureSource::Register(register) = capture {
                    register.0 = place(register.0);
                }
            }
        }
        Some(Draft {
            listing,
            constants,
            parameter_count,
            register_count,
            arguments,
        })
    }
}
