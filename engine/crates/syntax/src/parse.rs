//! Runs oxc for each goal, and reports its first error.

use oxc_allocator::Allocator;
use oxc_diagnostics::Diagnostics;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use tickscope_bytecode::{CompileError, Goal, SourceInput};
use tickscope_stack::with_stack;

use crate::ast::{Ast, OuterScopes};
use crate::convert::{convert, drop_unused_imports, too_deep};
use crate::nesting;

/// oxc recurses without a guard, and one byte of source can open one level.
const STACK_PER_SOURCE_BYTE: usize = if cfg!(debug_assertions) {
    8 << 10
} else {
    2 << 10
};
const BASE_STACK: usize = 1 << 20;
const MAX_SOURCE_BYTES: usize = 1 << 30;

/// Parses `source`, finds its early errors and resolves its names.
pub fn parse(source: &SourceInput) -> Result<Ast, CompileError> {
    let limit = |message| CompileError::Limit {
        message,
        position: 0,
    };
    if source.text.len() > MAX_SOURCE_BYTES {
        return Err(limit("The source is larger than 1 GiB".to_owned()));
    }
    if let Some(position) = nesting::find_excess(&source.text) {
        return Err(too_deep(position as u32));
    }
    let outer = match &source.goal {
        Goal::DirectEval(bytes) => Some(
            postcard::from_bytes(bytes)
                .map_err(|error| limit(format!("The scope of this eval is damaged: {error}")))?,
        ),
        _ => None,
    };
    let size = BASE_STACK + source.text.len() * STACK_PER_SOURCE_BYTE;
    with_stack(size, || parse_within(source, outer.as_ref()))
        .map_err(|error| limit(format!("The source is too large to parse: {error}")))?
}

impl OuterScopes {
    /// The bytes that [`Goal::DirectEval`] takes.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("plain data serialises")
    }
}

fn parse_within(source: &SourceInput, outer: Option<&OuterScopes>) -> Result<Ast, CompileError> {
    let source_type = match source.goal {
        Goal::Module => SourceType::mjs(),
        Goal::CommonJs => SourceType::cjs(),
        _ => SourceType::script(),
    };
    let allocator = Allocator::new();
    let parsed = Parser::new(
        &allocator,
        &source.text,
        source_type.with_typescript(source.typescript),
    )
    .with_options(ParseOptions {
        enable_ident_hashes: false,
        ..ParseOptions::default()
    })
    .parse();
    first_error(&parsed.diagnostics)?;
    let scopes = convert(&parsed.program, source, outer)?;
    // Resolution can reuse this memory, which is several times the size of the source.
    drop(parsed);
    drop(allocator);
    let mut ast = scopes.resolve();
    if source.typescript {
        drop_unused_imports(&mut ast);
    }
    Ok(ast)
}

fn first_error(diagnostics: &Diagnostics) -> Result<(), CompileError> {
    // Whether `new.target` is allowed may depend on the caller of an `eval`; conversion decides.
    let errors = diagnostics
        .errors()
        .filter(|error| !error.message.starts_with("Unexpected new.target"));
    // Where an error has several places, the last is the offender and the others explain it.
    let placed = errors.map(|error| {
        let label = error
            .labels
            .iter()
            .max_by_key(|label| (label.primary(), label.offset()));
        (label.map_or(0, |label| label.offset()), error)
    });
    match placed.min_by_key(|(position, _)| *position) {
        Some((position, error)) => Err(CompileError::Syntax {
            message: error.message.to_string(),
            position,
        }),
        None => Ok(()),
    }
}
