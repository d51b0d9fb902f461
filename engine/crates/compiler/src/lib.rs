//! Compiles JavaScript to bytecode, one function at a time.
//!
//! `generate` walks a function's tree and fills a `Builder` with a listing, `optimize` tidies the
//! listing, and `assemble` encodes it.

#![forbid(unsafe_code)]

mod assemble;
mod builder;
mod generate;
mod header;
mod optimize;

use std::rc::Rc;

use tickscope_bytecode::{
    CompileError, CompiledScript, Compiler, FunctionId, FunctionTemplate, ScriptHeader, SourceInput,
};
use tickscope_stack::with_stack;
use tickscope_syntax::ast::{Ast, Function, Id};
use tickscope_syntax::parse;

/// An upper bound of the native stack that one level of a tree takes to compile.
const STACK_PER_LEVEL: usize = if cfg!(debug_assertions) {
    16 << 10
} else {
    4 << 10
};
/// What a function may take of its caller's stack.
const BORROWED_STACK: usize = 256 << 10;

/// The parser and the bytecode generator, as the VM takes them.
#[derive(Clone, Copy, Debug, Default)]
pub struct BytecodeCompiler;

impl Compiler for BytecodeCompiler {
    fn compile(&self, source: &SourceInput) -> Result<Rc<dyn CompiledScript>, CompileError> {
        let ast = parse(source)?;
        Ok(Rc::new(ParsedScript {
            header: header::script_header(&ast),
            ast,
        }))
    }
}

/// The tree of `source` as text.
pub fn print_ast(source: &SourceInput) -> Result<String, CompileError> {
    Ok(parse(source)?.print())
}

struct ParsedScript {
    ast: Ast,
    header: ScriptHeader,
}

impl CompiledScript for ParsedScript {
    fn header(&self) -> &ScriptHeader {
        &self.header
    }

    fn capture_name(&self, id: FunctionId, capture: usize) -> Option<String> {
        let function = &self.ast[Id::<Function>::new(id.0 as usize)];
        let &variable = self.ast[function.captures].get(capture)?;
        Some(self.ast.names.text(self.ast[variable].name).to_owned())
    }

    fn function(&self, id: FunctionId) -> Result<FunctionTemplate, CompileError> {
        let id = Id::new(id.0 as usize);
        let function: &Function = &self.ast[id];
        let stack = function.depth as usize * STACK_PER_LEVEL;
        let limit = |message| CompileError::Limit {
            message,
            position: function.start,
        };
        let generate = || generate::generate(&self.ast, id);
        let draft = if stack <= BORROWED_STACK {
            generate()
        } else {
            with_stack(stack + BORROWED_STACK, generate)
                .map_err(|error| limit(format!("The function is too large: {error}")))?
        };
        let mut draft =
            draft.ok_or_else(|| limit("The function has too many variables".to_owned()))?;
        optimize::optimize(&mut draft);
        let template = assemble::assemble(draft);
        debug_assert_eq!(
            tickscope_bytecode::verify(&template, function.captures.len()),
            Ok(()),
            "{}",
            tickscope_bytecode::disassemble(&template)
        );
        Ok(template)
    }
}
