//! What the code at one site appears to do.

use crate::source::{is_identifier_part, leading_identifier};
use crate::syntax::{REACH, bare_name, blank, brackets, first_expression, last_path};

/// The code on a line, in two at a site, without the contents of strings and comments.
#[derive(Default)]
pub(super) struct Snippet {
    text: String,
    at: usize,
}

impl Snippet {
    /// `before` is on the site's line, and `after` may go on past its end.
    pub(super) fn new(before: &str, after: &str) -> Self {
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
        let mut lines = after[..after.floor_char_boundary(REACH)].lines();
        let mut text = blank(&[before, lines.next().unwrap_or_default()].concat());
        // A formatter puts a long value on a line of its own.
        if text.trim_end().ends_with(" =") {
            text += " ";
            text += &blank(lines.next().unwrap_or_default().trim());
        }
        Self {
            text,
            at: before.len(),
        }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn before(&self) -> &str {
        &self.text[..self.at]
    }

    pub(super) fn after(&self) -> &str {
        &self.text[self.at..]
    }

    /// The statement that holds the site, as far as this line shows it.
    pub(super) fn statement(&self) -> &str {
        let start = self.text[..self.at].rfind(';').map_or(0, |at| at + 1);
        let end = self
            .after()
            .find(';')
            .map_or(self.text.len(), |at| self.at + at);
        &self.text[start..end]
    }

    /// The code from the operator at the site on. A source map has no entry for an operator, and
    /// gives the operand before it.
    pub(super) fn operator(&self) -> &str {
        let is_operand = |c: char| is_identifier_part(c) || " )]".contains(c);
        self.after().trim_start_matches(is_operand)
    }

    /// The same code at the `%` that stands at the site.
    pub(super) fn at_remainder(mut self) -> Option<Self> {
        self.at = match self.before().trim_end().strip_suffix("%=") {
            Some(target) => target.len(),
            None => self.text.len() - self.operator().len(),
        };
        self.after().starts_with('%').then_some(self)
    }

    /// The two sides of the multiplicative operator at the site.
    pub(super) fn operands(&self) -> (&str, &str) {
        let is_operand = |c: char| is_identifier_part(c) || ". ".contains(c);
        let left = brackets::suffix(self.before(), |c| is_operand(c) || ")]*".contains(c));
        let after = self.after().trim_start_matches(['*', '/', '%', '=']);
        (
            left.trim_start().trim_start_matches("return "),
            brackets::prefix(after, |c| is_operand(c) || "([".contains(c)),
        )
    }

    /// What the assignment at the site stores.
    pub(super) fn stored(&self) -> &str {
        let statement = self.after().split(';').next().unwrap_or_default();
        match statement.split_once('=') {
            // The operator of `+=` is part of the calculation.
            Some((target, _)) if target.ends_with(['+', '-', '*', '/']) => {
                &statement[target.len() - 1..]
            }
            Some((_, value)) => value,
            None => statement,
        }
    }

    /// The first argument of the method that is called at the site.
    pub(super) fn argument(&self) -> &str {
        let list = self.after().split_once('(').unwrap_or_default().1;
        first_expression(list)
    }

    /// Whether the site is the name of a method being called.
    pub(super) fn is_call(&self) -> bool {
        let after = self.after().trim_start_matches('.');
        let name = leading_identifier(after);
        !name.is_empty() && after[name.len()..].trim_start().starts_with('(')
    }

    /// What the site assigns to, such as `this.x` or `rows[i]`. Engines place an assignment at
    /// its `=` or at its target.
    pub(super) fn assigned(&self) -> Option<&str> {
        let is_path = |c: char| is_identifier_part(c) || c == '.';
        // Some place it at the index.
        let index = match self.before().ends_with('[') {
            true => brackets::prefix(self.after(), |c| c != ']').len() + 1,
            false => 0,
        };
        let after = self.after().get(index..)?;
        let operator =
            self.at + index + brackets::prefix(after, |c| is_path(c) || "[ ".contains(c)).len();
        let rest =
            self.text[operator..].trim_start_matches(['+', '-', '*', '/', '%', '|', '&', '?']);
        if !rest.starts_with('=') || rest[1..].starts_with(['=', '>']) {
            return None;
        }
        let before = self.text[..operator].trim_end();
        Some(brackets::suffix(before, |c| is_path(c) || c == ']'))
            .filter(|target| target.contains(['.', '[']))
    }

    /// The name of what the site indexes, such as `counts` for `this.counts[word]`.
    pub(super) fn indexed(&self) -> Option<&str> {
        self.indexed_path().map(bare_name)
    }

    pub(super) fn indexed_path(&self) -> Option<&str> {
        let path = match self.assigned() {
            _ if self.after().starts_with('[') => self.before(),
            Some(target) => target.rsplit_once('[')?.0,
            None => self.before().rsplit_once('[')?.0,
        };
        Some(last_path(path))
    }
}

/// The snippet of a line whose site is marked with `¦`.
#[cfg(test)]
pub(super) fn at_bar(line: &str) -> Snippet {
    let (before, after) = line.split_once('¦').unwrap();
    Snippet::new(before, after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_assignments_from_literals() {
        assert_eq!(at_bar("if (a) this.x ¦= 1;").assigned(), Some("this.x"));
        assert_eq!(at_bar("row.¦größe = 1;").assigned(), Some("row.größe"));
        assert_eq!(at_bar("t[n * 50] ¦+= 1").assigned(), Some("t[n * 50]"));
        assert_eq!(at_bar("rows[¦i] = { x: 1 }").assigned(), Some("rows[i]"));
        assert_eq!(at_bar("return ¦{ x: a.b == 1 }").assigned(), None);
        assert_eq!(at_bar("const row ¦= { x: 1 }").assigned(), None);
        assert_eq!(at_bar("a.b ¦=== 1").assigned(), None);
    }
}
