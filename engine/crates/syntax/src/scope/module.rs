//! Chooses which of a module's variables outlive the call that links it.

use rustc_hash::FxHashSet;

use super::{Scopes, Time};
use crate::ast::*;

/// Past this many, a module's variables are cells, which take no room in its frame.
const MAX_REGISTERS: usize = 4096;

impl Scopes {
    /// Makes cells, which the root function captures, of what other modules or functions can see.
    pub(super) fn capture_module_variables(&mut self, first_capture: &[Time]) {
        let Some(module) = &self.ast.module else {
            return;
        };
        let facts = &mut self.scopes[self.ast[self.ast.root()].scope.index()];
        let exported = module
            .exports
            .iter()
            .filter_map(|export| match export.source {
                ExportSource::Local(variable) => Some(variable),
                ExportSource::Indirect(_) => None,
            });
        let functions = facts
            .hoisted
            .iter()
            .filter_map(|hoisted| match hoisted.target.kind {
                ExprKind::Variable { variable, .. } => Some(variable),
                _ => None,
            });
        let linked: FxHashSet<_> = exported.chain(functions).collect();
        let mut registers = 0;
        let shared = facts
            .variables
            .extract_if(.., |&mut id| match self.ast[id].kind {
                VariableKind::This => false,
                VariableKind::Import => true,
                _ if linked.contains(&id) || first_capture[id.index()] != Time::NEVER => true,
                _ => {
                    registers += 1;
                    registers > MAX_REGISTERS
                }
            });
        self.functions[0].captures = shared.collect();
        for &variable in &self.functions[0].captures {
            self.ast[variable].in_cell = true;
        }
    }
}
