//! Tests of the parser and the compiler that need no VM.

mod early_errors;
mod limits;
mod listings;
mod verifier;

use tickscope_bytecode::{
    CompileError, Compiler, Constant, FunctionHeader, FunctionTemplate, Goal, SourceInput, verify,
};
use tickscope_compiler::BytecodeCompiler;

/// Compiles and verifies every function, outermost first.
fn compile(
    text: &str,
    goal: Goal,
) -> Result<Vec<(FunctionHeader, FunctionTemplate)>, CompileError> {
    let script = BytecodeCompiler.compile(&SourceInput::javascript(text, goal))?;
    let header = script.header();
    let mut pending = vec![(
        header.top_level.clone(),
        header
            .module
            .as_ref()
            .map_or(0, |module| module.bindings.len()),
    )];
    let mut compiled = Vec::new();
    while let Some((header, capture_count)) = pending.pop() {
        let template = script.function(header.id)?;
        assert_eq!(verify(&template, capture_count), Ok(()));
        pending.extend(
            template
                .constants
                .iter()
                .rev()
                .filter_map(|constant| match constant {
                    Constant::Closure(closure) => {
                        Some((closure.header.clone(), closure.captures.len()))
                    }
                    _ => None,
                }),
        );
        compiled.push((header, template));
    }
    Ok(compiled)
}
