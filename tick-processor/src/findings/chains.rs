//! Variables whose each new value holds the one before, so that none is ever let go.

use super::context::Context;
use super::creation;
use crate::profile::*;
use crate::source::leading_identifier;
use crate::syntax::{self, brackets};

/// The variable to whose chain a line adds a link.
pub(super) fn lengthened<'a>(context: &Context, site: Site, code: &'a str) -> Option<&'a str> {
    let (target, value) = code.split_once(" = ")?;
    let name = syntax::last_path(target);
    let is_complete = value.trim_end().ends_with(';') && !is_function(value);
    let whole = (!is_complete).then(|| assigned_in_full(context, site, target));
    let whole = whole.flatten().unwrap_or(value);
    let is_link = wraps(whole, name)
        || holds_alias(context, site, name, whole)
        || was_linked(context, site, name, value.trim().trim_end_matches(';'))
        || linker(context, code).is_some();
    is_link.then_some(name)
}

/// What a line assigns to its target, with any further lines and any functions in it.
fn assigned_in_full<'a>(context: &'a Context, site: Site, target: &str) -> Option<&'a str> {
    let body = context.code_of(site.function);
    let earlier = site
        .line?
        .checked_sub(context.profile.functions[site.function].line?)?;
    let start: usize = body
        .split_inclusive('\n')
        .take(earlier as usize)
        .map(str::len)
        .sum();
    let value = body[start..]
        .trim_start()
        .strip_prefix(target.trim_start())?
        .strip_prefix(" = ")?;
    Some(syntax::first_expression(value))
}

/// The old value may be put aside under another name, which the new value then holds.
fn holds_alias(context: &Context, site: Site, old: &str, new: &str) -> bool {
    if !is_function(new) && !is_new(new) {
        return false;
    }
    let body = context.code_of(site.function);
    let putting_aside = format!(" = {old};");
    let mut aliases = body
        .match_indices(&putting_aside)
        .map(|(at, _)| syntax::last_path(&body[..at]));
    aliases.any(|alias| wraps(new, alias) || (has_function(new) && is_captured(body, alias)))
}

/// In V8, the closures of one call share their variables: each keeps what any of them uses.
fn is_captured(body: &str, name: &str) -> bool {
    let uses = |code: &str| syntax::occurrences(code, name).count();
    uses(body) > uses(&syntax::without_functions(body))
}

fn has_function(value: &str) -> bool {
    let mut heads = value.match_indices('{').map(|(at, _)| &value[..at]);
    value.contains("=>") || heads.any(syntax::starts_function)
}

fn is_function(value: &str) -> bool {
    let head = brackets::prefix(value, |c| c != '=' && c != '.');
    value.starts_with("function") || value[head.len()..].starts_with("=>")
}

/// Whether a line steps along a chain with a variable of its own, as in `node = node.next`. To do
/// that with the chain's head is to take a link off.
pub(super) fn walks(code: &str, head: &str) -> bool {
    code.match_indices(" = ").any(|(at, sign)| {
        let value = syntax::first_expression(&code[at + sign.len()..]).trim();
        value.rsplit_once('.').is_some_and(|(object, field)| {
            object != head
                && object == syntax::last_path(&code[..at])
                && leading_identifier(field) == field
        })
    })
}

/// The new value may be linked to the old one, either way, before it takes its place.
fn was_linked(context: &Context, site: Site, old: &str, new: &str) -> bool {
    let links = |(_, code): (Site, &str)| {
        let (holder, value) = code.split_once(" = ").unwrap_or_default();
        let holder = syntax::last_path(holder);
        let is_field_of = |owner| {
            holder
                .strip_prefix(owner)
                .is_some_and(|rest| rest.starts_with('.'))
        };
        let stored = syntax::first_expression(value).trim();
        (holder == new && wraps(value, old))
            || (is_field_of(new) && stored == old)
            || (is_field_of(old) && stored == new)
    };
    let mut earlier = context
        .body(site.function)
        .take_while(|(line, _)| line.line < site.line)
        .filter(|(_, code)| code.contains(new));
    leading_identifier(new) == new && !new.is_empty() && earlier.any(links)
}

/// For `last = next(last)`: the line at which the function that is called keeps the old value.
pub(super) fn linker(context: &Context, code: &str) -> Option<Site> {
    let (target, value) = code.split_once(" = ")?;
    let (callee, arguments) = syntax::as_call(syntax::first_expression(value).trim())?;
    let variable = syntax::last_path(target);
    let index = syntax::items(arguments).position(|item| item == variable);
    if index.is_none() && callee.rsplit_once('.')?.0 != variable {
        return None;
    }
    let function = *context.functions_named(syntax::bare_name(callee)).first()?;
    let (_, list) = context.text_from(function)?.split_once('(')?;
    let mut names = syntax::items(brackets::prefix(list, |c| c != ')')).map(leading_identifier);
    let parameter = index.map_or(Some("this"), |index| names.nth(index))?;
    let body = context.code_of(function);
    let at = syntax::occurrences(body, parameter).find(|&at| keeps(body, at, parameter))?;
    let mut lines = context.body(function);
    Some(lines.nth(body[..at].matches('\n').count())?.0)
}

/// Whether the name at an offset in a function's body is put in an object, or in a closure that the
/// function returns.
fn keeps(body: &str, at: usize, name: &str) -> bool {
    let (before, after) = (body[..at].trim_end(), body[at + name.len()..].trim_start());
    let is_field = before
        .strip_suffix('=')
        .is_some_and(|target| syntax::last_path(target).contains('.'));
    let is_item =
        before.ends_with([':', ',', '{', '[']) && creation::literal_around(body, at).is_some();
    let is_argument_of_new = syntax::enclosing_call(before).is_some_and(|(class, list)| {
        let head = &before[..before.len() - list.len() - 1];
        head.trim_end()
            .strip_suffix(class)
            .is_some_and(|head| head.ends_with("new "))
    });
    let is_captured = before.rmatch_indices("return ").any(|(start, word)| {
        let result = syntax::first_expression(&body[start + word.len()..]);
        at < start + word.len() + result.len() && is_function(result)
    });
    let is_whole = after.starts_with([',', ';', '}', ']', ')']);
    is_captured || (is_whole && (is_field || is_item || is_argument_of_new))
}

/// Whether a value is something new that holds the whole of `name`.
fn wraps(value: &str, name: &str) -> bool {
    let value = syntax::first_expression(value).trim_start();
    let is_whole = |at: usize| {
        let after = &value[at + name.len()..];
        !after.starts_with(['.', '[', ':']) || after.starts_with(".concat(")
    };
    is_new(value) && syntax::occurrences(value, name).any(is_whole)
}

fn is_new(value: &str) -> bool {
    let value = value.trim_start();
    value.starts_with(['{', '[']) || value.starts_with("new ") || value.contains(".concat(")
}
