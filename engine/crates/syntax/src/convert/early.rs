//! The early errors that oxc's parser leaves out, but for those that scope analysis finds.

use oxc_ast::ast as js;
use oxc_span::GetSpan;
use rustc_hash::FxHashMap;
use tickscope_regexp::{Flags, Regex};

use super::Converter;
use crate::ast::*;

fn has_octal_escape(literal: &str) -> bool {
    let mut rest = literal;
    while let Some((_, after)) = rest.split_once('\\') {
        match after.as_bytes() {
            [b'1'..=b'9', ..] | [b'0', b'0'..=b'9', ..] => return true,
            _ => rest = after.strip_prefix('\\').unwrap_or(after),
        }
    }
    false
}

fn is_loop(statement: &js::Statement<'_>) -> bool {
    unlabeled(statement).is_iteration_statement()
}

fn unlabeled<'s, 'a>(mut statement: &'s js::Statement<'a>) -> &'s js::Statement<'a> {
    while let js::Statement::LabeledStatement(labeled) = statement {
        statement = &labeled.body;
    }
    statement
}

impl<'a> Converter<'a> {
    pub(super) fn check_identifier(&mut self, name: &str, position: Position) {
        match name {
            "await"
                if self.source.goal == tickscope_bytecode::Goal::Module
                    || self.context().is_static_block =>
            {
                self.fail("Unexpected reserved word", position);
            }
            "implements" | "interface" | "let" | "package" | "private" | "protected" | "public"
            | "static" | "yield"
                if self.strict =>
            {
                self.fail("Unexpected strict mode reserved word", position);
            }
            _ => {}
        }
    }

    /// For a name that is declared or assigned.
    pub(super) fn check_target_name(&mut self, name: &str, position: Position) {
        self.check_identifier(name, position);
        if self.strict && matches!(name, "eval" | "arguments") {
            self.fail("Unexpected eval or arguments in strict mode", position);
        }
    }

    pub(super) fn check_number(&mut self, literal: &js::NumericLiteral<'a>) {
        if self.strict
            && matches!(
                literal.span.source_text(&self.source.text).as_bytes(),
                [b'0', b'0'..=b'9', ..]
            )
        {
            self.fail(
                "Octal literals are not allowed in strict mode",
                literal.span.start,
            );
        }
    }

    pub(super) fn check_string(&mut self, literal: &js::StringLiteral<'a>) {
        if self.strict && has_octal_escape(literal.span.source_text(&self.source.text)) {
            self.fail(
                "Octal escape sequences are not allowed in strict mode",
                literal.span.start,
            );
        }
    }

    /// Call it once the strictness that the directives give is in force.
    pub(super) fn check_directives(&mut self, directives: &[js::Directive<'a>]) {
        for directive in directives {
            self.check_string(&directive.expression);
            if directive.is_use_strict() && !self.context().has_simple_parameters {
                self.fail(
                    "Illegal 'use strict' directive in function with non-simple parameter list",
                    directive.span.start,
                );
            }
        }
    }

    pub(super) fn check_regexp(&mut self, pattern: Name, flags: Name, position: Position) {
        let names = &self.scopes.interner.names;
        let units = names.ill_formed(pattern).map_or_else(
            || names.text(pattern).encode_utf16().collect(),
            <[u16]>::to_vec,
        );
        if let Err(error) = names
            .text(flags)
            .parse::<Flags>()
            .and_then(|flags| Regex::new(&units, flags))
        {
            let shown = &names.text(pattern)[..names.text(pattern).floor_char_boundary(200)];
            self.fail(
                format!(
                    "Invalid regular expression: /{shown}/{}: {error}",
                    names.text(flags)
                ),
                position,
            );
        }
    }

    /// For `await` and `yield` expressions, and statements that await.
    pub(super) fn check_suspension(&mut self, position: Position) {
        let context = self.context();
        if context.in_parameters || context.is_static_block {
            self.fail(
                "await and yield are not allowed in parameters or static blocks",
                position,
            );
        }
    }

    pub(super) fn check_delete(&mut self, operand: &js::Expression<'a>) {
        let is_private = match operand {
            js::Expression::ChainExpression(chain) => matches!(
                chain.expression,
                js::ChainElement::PrivateFieldExpression(_)
            ),
            _ => matches!(operand, js::Expression::PrivateFieldExpression(_)),
        };
        if is_private {
            self.fail("Private fields can not be deleted", operand.span().start);
        } else if self.strict && operand.is_identifier_reference() {
            self.fail(
                "Delete of an unqualified identifier in strict mode",
                operand.span().start,
            );
        }
    }

    /// For the body of a statement. Sloppy code may have a bare function where `is_lenient`.
    pub(super) fn check_body(&mut self, body: &js::Statement<'a>, is_lenient: bool) {
        let is_allowed =
            is_lenient && !self.strict && !matches!(body, js::Statement::LabeledStatement(_));
        if !is_allowed && matches!(unlabeled(body), js::Statement::FunctionDeclaration(_)) {
            self.fail(
                "Functions can only be declared at top level or inside a block",
                body.span().start,
            );
        }
    }

    pub(super) fn enter_label(&mut self, statement: &js::LabeledStatement<'a>) -> Name {
        let (text, position) = (statement.label.name.as_str(), statement.span.start);
        self.check_identifier(text, position);
        if self.strict {
            self.check_body(&statement.body, false);
        }
        let label = self.name(text);
        if self
            .context()
            .labels
            .insert(label, is_loop(&statement.body))
            .is_some()
        {
            self.fail(
                format!("Label '{text}' has already been declared"),
                position,
            );
        }
        label
    }

    /// Checks a `break` or a `continue`, and returns its label.
    pub(super) fn jump_label(
        &mut self,
        label: Option<&js::LabelIdentifier<'a>>,
        continues: bool,
        position: Position,
    ) -> Option<Name> {
        let name = label.map(|label| self.name(label.name.as_str()));
        let context = self.context();
        let error = match name.map(|name| context.labels.get(&name)) {
            Some(None) => Some("Undefined label"),
            Some(Some(false)) if continues => {
                Some("Illegal continue statement: the label is not that of a loop")
            }
            None if continues && context.loop_depth == 0 => {
                Some("Illegal continue statement: no surrounding iteration statement")
            }
            None if context.loop_depth + context.switch_depth == 0 => {
                Some("Illegal break statement")
            }
            _ => None,
        };
        if let Some(error) = error {
            self.fail(error, position);
        }
        name
    }

    pub(super) fn check_class_elements(&mut self, elements: &[&js::ClassElement<'a>]) {
        use js::MethodDefinitionKind::{Constructor, Get, Set};
        let mut has_constructor = false;
        // For each private name, the one accessor that may still join it.
        let mut private_names = FxHashMap::default();
        for element in elements {
            let kind = element.method_definition_kind();
            if kind == Some(Constructor) && std::mem::replace(&mut has_constructor, true) {
                self.fail(
                    "A class may only have one constructor",
                    element.span().start,
                );
            }
            let Some(js::PropertyKey::PrivateIdentifier(private)) = element.property_key() else {
                continue;
            };
            let name = private.name.as_str();
            let partner = match (private_names.get(name), kind) {
                (None, Some(Get)) => Some((Some(Set), element.r#static())),
                (None, Some(Set)) => Some((Some(Get), element.r#static())),
                (Some(&allowed), _) if allowed != Some((kind, element.r#static())) => {
                    self.fail(
                        format!("Identifier '#{name}' has already been declared"),
                        private.span.start,
                    );
                    None
                }
                _ => None,
            };
            private_names.insert(name, partner);
        }
    }
}
