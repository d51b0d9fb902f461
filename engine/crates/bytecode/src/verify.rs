//! Checks a function against the rules of the instruction set, which the VM does not check.

use crate::operand::OperandKind;
use crate::{
    ArgumentsMode, CaptureSource, Constant, FunctionTemplate, Instruction, Listing, LivenessWalk,
    Register, RuntimeFunction, TypeName,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid bytecode at offset {offset}: {reason}")]
pub struct VerifyError {
    pub offset: u32,
    pub reason: &'static str,
}

/// Checks a function whose closures have `capture_count` captures.
pub fn verify(template: &FunctionTemplate, capture_count: usize) -> Result<(), VerifyError> {
    let whole = |reason| VerifyError { offset: 0, reason };
    let (listing, offsets) =
        Listing::decode(template).ok_or(whole("an instruction or a target is malformed"))?;
    let at = |index: usize, reason| VerifyError {
        offset: offsets[index],
        reason,
    };
    if template.parameter_count >= template.register_count
        || template.register_count > Register::LIMIT
    {
        return Err(whole("the frame has the wrong size"));
    }
    let is_string = |constant| matches!(constant, Some(&Constant::String(_)));
    if !template
        .slots
        .iter()
        .flatten()
        .all(|name| is_string(template.constants.get(name.index())))
    {
        return Err(whole("a slot's name is no string"));
    }
    for (index, step) in listing.steps.iter().enumerate() {
        if !operands_are_in_range(step.instruction, template, capture_count) {
            return Err(at(index, "an operand is out of range"));
        }
        if !operands_have_their_kinds(step.instruction, template, capture_count) {
            return Err(at(index, "an operand names the wrong kind of thing"));
        }
    }
    if listing
        .steps
        .last()
        .is_some_and(|last| last.instruction.opcode().falls_through())
    {
        return Err(at(listing.steps.len() - 1, "control runs off the end"));
    }
    check_loops(&listing).map_err(|(index, reason)| at(index, reason))?;
    check_initialization(&listing, template).map_err(whole)
}

fn operands_are_in_range(
    mut instruction: Instruction,
    template: &FunctionTemplate,
    capture_count: usize,
) -> bool {
    let registers = template.register_count as usize;
    let mut valid = true;
    let mut list = None;
    instruction.visit_operands(|kind, &mut raw| {
        let raw = raw as u32 as usize;
        valid &= match kind {
            OperandKind::In | OperandKind::Out | OperandKind::InOut => raw < registers,
            OperandKind::InPair | OperandKind::OutPair | OperandKind::InOutPair => {
                raw + 1 < registers
            }
            OperandKind::List => list.replace(raw).is_none(),
            OperandKind::Count => list.map_or(raw < template.jump_tables.len(), |first| {
                first + raw <= registers
            }),
            OperandKind::Capture => raw < capture_count,
            OperandKind::Const => raw < template.constants.len(),
            OperandKind::Slot => raw < template.slots.len(),
            OperandKind::Hint => raw == 0,
            OperandKind::Jump
            | OperandKind::Imm8
            | OperandKind::Imm16
            | OperandKind::Imm32
            | OperandKind::Byte => true,
        };
    });
    valid
}

fn operands_have_their_kinds(
    instruction: Instruction,
    template: &FunctionTemplate,
    capture_count: usize,
) -> bool {
    use Instruction::*;
    let constants = &template.constants;
    let captures_exist = |constant: &Constant| {
        constant.captures().iter().all(|capture| match capture {
            CaptureSource::Register(register) => register.0 < template.register_count,
            CaptureSource::Capture(capture) => capture.index() < capture_count,
        })
    };
    match instruction {
        LdaConstant { constant } => matches!(
            constants[constant.index()],
            Constant::Number(_)
                | Constant::String(_)
                | Constant::BigInt(_)
                | Constant::TemplateObject(_)
        ),
        LdaCaptureCellChecked { name, .. }
        | CheckInitialized { name }
        | TestStrictEqualString { right: name } => {
            matches!(constants[name.index()], Constant::String(_))
        }
        CreateClosure { closure } => {
            matches!(&constants[closure.index()], it @ Constant::Closure(_) if captures_exist(it))
        }
        CreateEvalClosure { site } => {
            matches!(&constants[site.index()], it @ Constant::EvalSite(_) if captures_exist(it))
        }
        CreateObject { keys, count, .. } => {
            matches!(&constants[keys.index()], Constant::Keys(keys) if keys.len() == count as usize)
        }
        CreateConstantArray { values } => matches!(constants[values.index()], Constant::Array(_)),
        CreateRegExp { pattern } => matches!(constants[pattern.index()], Constant::RegExp(_)),
        LdaGlobal { slot }
        | LdaGlobalInsideTypeof { slot }
        | StaGlobal { slot }
        | GetNamed { slot, .. }
        | GetNamedOfAcc { slot }
        | SetNamed { slot, .. }
        | DefineNamed { slot, .. } => template.slots[slot.index()].is_some(),
        TestTypeOf { name } => TypeName::from_byte(name).is_some(),
        CallRuntime { function, .. } => RuntimeFunction::from_byte(function).is_some(),
        _ => true,
    }
}

/// Loops nest, each has one back edge, and nothing enters one but at its header.
fn check_loops(listing: &Listing) -> Result<(), (usize, &'static str)> {
    // For each step, the header of the innermost loop that it is in, unless it is that header.
    let mut enclosing = vec![None; listing.steps.len()];
    let mut open: Vec<usize> = Vec::new();
    for (index, step) in listing.steps.iter().enumerate().rev() {
        if let Instruction::JumpLoop { offset } = step.instruction {
            let header = offset as usize;
            if header > index || open.last().is_some_and(|&outer| header <= outer) {
                return Err((index, "loops overlap or share a header"));
            }
            open.push(header);
        }
        open.pop_if(|header| *header == index);
        enclosing[index] = open.last().copied();
    }
    for (index, step) in listing.steps.iter().enumerate() {
        let is_allowed = |target: usize| {
            target > index && enclosing[target].is_none_or(|header| header <= index)
        };
        let mut valid = listing.catcher(index).is_none_or(is_allowed);
        if !matches!(step.instruction, Instruction::JumpLoop { .. }) {
            listing.for_each_jump(index, |target| valid &= is_allowed(target));
        }
        if !valid {
            return Err((index, "a jump goes backward or into a loop"));
        }
    }
    Ok(())
}

/// Nothing is read before it is written. A function too large to analyse is taken on trust.
fn check_initialization(
    listing: &Listing,
    template: &FunctionTemplate,
) -> Result<(), &'static str> {
    let Some(mut walk) = LivenessWalk::new(listing, &template.constants, template.register_count)
    else {
        return Ok(());
    };
    for (index, step) in listing.steps.iter().enumerate().rev() {
        walk.after(listing, index);
        let live = walk.before(listing, &template.constants, index);
        if matches!(step.instruction, Instruction::JumpLoop { .. }) && live.accumulator() {
            return Err("the accumulator is live at a back edge");
        }
        if index == 0
            && live
                .registers()
                .any(|register| register.0 > template.parameter_count)
        {
            return Err("a register is read before it is written");
        }
        if index == 0 && live.accumulator() && template.arguments == ArgumentsMode::Unused {
            return Err("the accumulator is read before it is written");
        }
    }
    Ok(())
}
