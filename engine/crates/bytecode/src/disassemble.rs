//! Bytecode as text, for `--print-bytecode` and tests.

use std::fmt::{self, Write};

use crate::operand::OperandKind;
use crate::{
    CaptureSource, Constant, Decoded, FunctionTemplate, Instruction, RuntimeFunction, Text,
    TypeName, instructions,
};

/// Longer strings and lists are cut.
const SHOWN_CHARACTERS: usize = 60;

/// One line for each instruction, with its offset and after an `@` its byte of the source.
pub fn disassemble(template: &FunctionTemplate) -> String {
    let mut text = String::new();
    write_function(&mut text, template).expect("writing to a string cannot fail");
    text
}

fn write_function(out: &mut String, template: &FunctionTemplate) -> fmt::Result {
    let FunctionTemplate {
        parameter_count,
        register_count,
        ..
    } = template;
    writeln!(
        out,
        "parameters {parameter_count}, registers {register_count}, bytes {}",
        template.bytecode.len()
    )?;
    let mut positions = template.positions.iter().peekable();
    for decoded in instructions(&template.bytecode) {
        let position = positions.next_if(|position| position.offset == decoded.start);
        let source = position.map_or(String::new(), |position| format!("@{}", position.source));
        let line = format!(
            "{:>5} {source:<7} {}",
            decoded.start,
            instruction_text(decoded, template)
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    for handler in &template.handlers {
        writeln!(
            out,
            "handler {}..{} -> {}",
            handler.start, handler.end, handler.target
        )?;
    }
    Ok(())
}

/// One instruction of the function, with its constants spelt out. A profiled run lists every hot
/// function, so this writes into one string.
pub fn instruction_text(decoded: Decoded, template: &FunctionTemplate) -> String {
    const USUAL_LENGTH: usize = 48;
    let mut text = String::with_capacity(USUAL_LENGTH);
    let mut instruction = decoded.instruction;
    let wide = if decoded.wide { ".Wide" } else { "" };
    let _ = write!(text, "{:?}{wide}", instruction.opcode());
    let (mut separator, mut list) = (" ", None);
    instruction.visit_operands(|kind, &mut raw| {
        let mut show = |operand: &dyn fmt::Display| {
            let _ = write!(text, "{separator}{operand}");
            separator = ", ";
        };
        let index = raw as usize;
        match kind {
            OperandKind::In | OperandKind::Out | OperandKind::InOut => show(&register(raw)),
            OperandKind::InPair | OperandKind::OutPair | OperandKind::InOutPair => {
                show(&format_args!("r{raw}-r{}", raw + 1));
            }
            OperandKind::List => list = Some(raw),
            OperandKind::Count => match list {
                Some(first) => {
                    let registers = (first..first + raw).map(|it| register(it).to_string());
                    show(&format_args!("({})", join(registers)));
                }
                None => show(&jump_table(template, index)),
            },
            OperandKind::Capture => show(&format_args!("c{raw}")),
            OperandKind::Const | OperandKind::Slot => {
                let index = match kind {
                    OperandKind::Slot => template
                        .slots
                        .get(index)
                        .and_then(|it| Some((*it)?.index())),
                    _ => Some(index),
                };
                if let Some(value) = index.and_then(|index| template.constants.get(index)) {
                    show(&constant(value));
                }
            }
            OperandKind::Jump => show(&format_args!("-> {}", decoded.target(raw))),
            OperandKind::Imm8 | OperandKind::Imm16 | OperandKind::Imm32 => show(&raw),
            OperandKind::Byte => {
                let name = match decoded.instruction {
                    Instruction::TestTypeOf { name } => {
                        TypeName::from_byte(name).map(|it| format!("{it:?}"))
                    }
                    _ => RuntimeFunction::from_byte(raw as u8).map(|it| format!("{it:?}")),
                };
                name.iter().for_each(|name| show(name));
            }
            OperandKind::Hint => {}
        }
    });
    text
}

fn join(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

fn register(number: i32) -> impl fmt::Display {
    fmt::from_fn(move |out| match number {
        0 => out.write_str("this"),
        _ => write!(out, "r{number}"),
    })
}

fn jump_table(template: &FunctionTemplate, index: usize) -> String {
    let entries = template
        .jump_tables
        .get(index)
        .into_iter()
        .flat_map(|table| (i64::from(table.first)..).zip(&table.targets));
    join(
        entries
            .filter(|(_, target)| **target != 0)
            .map(|(value, target)| format!("{value} -> {target}")),
    )
}

fn cut(text: String) -> String {
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn quoted(text: &Text) -> String {
    format!("{:?}", cut(text.to_string()))
}

fn constant(value: &Constant) -> String {
    let captures = join(value.captures().iter().map(|capture| match capture {
        CaptureSource::Register(source) => register(source.0 as i32).to_string(),
        CaptureSource::Capture(source) => format!("c{}", source.0),
    }));
    match value {
        Constant::Number(number) => format!("{number:?}"),
        Constant::String(text) => quoted(text),
        Constant::BigInt(digits) => format!("{}n", cut(digits.clone())),
        Constant::Closure(closure) => format!("{} [{captures}]", quoted(&closure.header.name)),
        Constant::EvalSite(_) => format!("[{captures}]"),
        Constant::Keys(keys) => format!("{{{}}}", join(keys.iter().map(quoted))),
        Constant::Array(items) => format!("[{}]", cut(join(items.iter().map(constant)))),
        Constant::RegExp(literal) => format!("{} {}", quoted(&literal.0), quoted(&literal.1)),
        Constant::TemplateObject(parts) => format!(
            "template [{}]",
            join(parts.iter().map(|(_, raw)| quoted(raw)))
        ),
    }
}
