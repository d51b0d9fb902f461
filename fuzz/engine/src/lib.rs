//! What the targets that need a VM's parts share.

use std::rc::Rc;

use tickscope_bytecode::{CompileError, CompiledScript, Compiler, SourceInput};

/// Refuses every source, which keeps the parser out of the build.
pub struct NoParser;

impl Compiler for NoParser {
    fn compile(&self, _: &SourceInput) -> Result<Rc<dyn CompiledScript>, CompileError> {
        Err(CompileError::Syntax {
            message: "there is no parser".to_owned(),
            position: 0,
        })
    }
}
