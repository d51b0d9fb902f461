//! Rebuilds the scopes around a direct `eval` from their description.

use super::Scopes;
use crate::ast::*;

/// The hidden variables that each function but an arrow has for itself, or not at all.
pub(crate) const FUNCTION_LOCAL_NAMES: [&str; 5] =
    ["this", "new.target", ".callee", ".home", ".initializer"];

impl Scopes {
    /// Enters the caller's scopes, whose variables become the root function's captures.
    pub(crate) fn enter_outer(&mut self, outer: &OuterScopes) {
        for described in &outer.scopes {
            let scope = self.enter(described.kind);
            for OuterVariable {
                name,
                kind,
                in_cell,
                reassigned,
                checked,
            } in &described.variables
            {
                let name = self.interner.intern(name.as_str());
                let variable = self.new_variable(name, *kind);
                if !checked {
                    self.initialize_on_entry(variable);
                }
                self.ast[variable].in_cell = *in_cell;
                self.ast[variable].reassigned = *reassigned;
                match kind {
                    VariableKind::WithObject | VariableKind::EvalObject => {
                        self.facts_mut(scope).object = Some(variable);
                    }
                    _ => self.bind(scope, name, variable),
                }
                self.functions[0].captures.push(variable);
            }
        }
    }
}
