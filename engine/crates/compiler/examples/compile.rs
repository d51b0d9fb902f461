//! Compiles every function of some files, and prints their sizes and times.
//!
//! `cargo run --release -p tickscope-compiler --example compile -- [--print-ast] [--print-bytecode] FILE…`

use std::error::Error;
use std::time::Instant;

use tickscope_bytecode::{Compiler, Constant, Goal, SourceInput, disassemble, verify};
use tickscope_compiler::{BytecodeCompiler, print_ast};

fn main() -> Result<(), Box<dyn Error>> {
    let (options, paths): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|it| it.starts_with("--"));
    let has = |option: &str| options.iter().any(|it| it == option);
    for path in paths {
        let goal = if path.ends_with(".mjs") || path.ends_with(".mts") {
            Goal::Module
        } else {
            Goal::CommonJs
        };
        let mut source = SourceInput::javascript(std::fs::read_to_string(&path)?, goal);
        source.typescript = path.ends_with("ts");
        if has("--print-ast") {
            print!("{}", print_ast(&source)?);
        }
        if let Err(error) = measure(&path, &source, has("--print-bytecode")) {
            println!("{path}: {error:?}");
        }
    }
    Ok(())
}

fn measure(path: &str, source: &SourceInput, print: bool) -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    let script = BytecodeCompiler.compile(source)?;
    let parsing = start.elapsed();
    let header = script.header();
    let mut pending = vec![(
        header.top_level.clone(),
        header
            .module
            .as_ref()
            .map_or(0, |module| module.bindings.len()),
    )];
    let (mut bytes, mut table_bytes, mut compiling) = (0, 0, std::time::Duration::ZERO);
    while let Some((function, capture_count)) = pending.pop() {
        let start = Instant::now();
        let template = script.function(function.id)?;
        compiling += start.elapsed();
        verify(&template, capture_count)?;
        if print {
            println!("function {}: {}", function.name, disassemble(&template));
        }
        bytes += template.bytecode.len();
        table_bytes += template
            .jump_tables
            .iter()
            .map(|table| size_of_val(&*table.targets))
            .sum::<usize>();
        pending.extend(template.constants.into_iter().rev().filter_map(
            |constant| match constant {
                Constant::Closure(closure) => Some((closure.header, closure.captures.len())),
                _ => None,
            },
        ));
    }
    println!(
        "{path}: {} bytes of source, {bytes} of bytecode, {table_bytes} of jump tables; parsed in {parsing:.1?}, compiled in {compiling:.1?}",
        source.text.len()
    );
    Ok(())
}
