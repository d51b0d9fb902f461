//! A regular expression's source and flags, as scripts read them.

use tickscope_regexp::Flags;
use tickscope_vm::{Args, Intrinsic, JsResult, JsString, Object, StringBuilder, Value, Vm, name};

use super::RegExp;

/// `this`, or `None` for the prototype, which has these accessors but is no regular expression.
fn this_regexp(vm: &mut Vm, args: &Args<'_>) -> JsResult<Option<RegExp>> {
    let regexp = args.this.cast();
    if regexp.is_none() && args.this != vm.intrinsic(Intrinsic::RegExpPrototype).into() {
        let name = args.callee.info().name().to_string().replace("get ", "");
        return Err(vm.type_error(format!(
            "RegExp.prototype.{name} getter called on non-RegExp object"
        )));
    }
    Ok(regexp)
}

pub(super) fn flag(vm: &mut Vm, args: &Args<'_>, flag: Flags) -> JsResult {
    Ok(this_regexp(vm, args)?.map_or(Value::UNDEFINED, |regexp| regexp.flags().has(flag).into()))
}

pub(super) fn flags(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object: Object = args.this_as(vm)?;
    if let Some(regexp) = RegExp::unmodified(vm, args.this) {
        return Ok(vm.string(&regexp.flags().to_string()).into());
    }
    let mut flags = Flags::default();
    for (name, flag) in [
        (name!("hasIndices"), Flags::HAS_INDICES),
        (name!("global"), Flags::GLOBAL),
        (name!("ignoreCase"), Flags::IGNORE_CASE),
        (name!("multiline"), Flags::MULTILINE),
        (name!("dotAll"), Flags::DOT_ALL),
        (name!("unicode"), Flags::UNICODE),
        (name!("unicodeSets"), Flags::UNICODE_SETS),
        (name!("sticky"), Flags::STICKY),
    ] {
        if object.get(vm, name)?.is_truthy() {
            flags = flags.with(flag);
        }
    }
    Ok(vm.string(&flags.to_string()).into())
}

/// An object's `flags` property, which a script may have made any text at all.
pub(super) struct ObservedFlags {
    pub(super) text: JsString,
    pub(super) global: bool,
    pub(super) sticky: bool,
    pub(super) unicode: bool,
}

impl ObservedFlags {
    pub(super) fn of(vm: &mut Vm, regexp: Object) -> JsResult<Self> {
        let text = regexp.get(vm, name!("flags"))?.to_js_string(vm)?;
        let units = text.units(vm);
        let has = |letter: u8| units.iter().any(|unit| unit == u16::from(letter));
        Ok(Self {
            text,
            global: has(b'g'),
            sticky: has(b'y'),
            unicode: has(b'u') || has(b'v'),
        })
    }
}

impl RegExp {
    /// EscapeRegExpPattern: the source as it would stand in a literal.
    pub fn escaped_source(self, vm: &mut Vm) -> JsResult<JsString> {
        let source = self.original_source();
        if source.is_empty() {
            return Ok(name!("(?:)").string(vm));
        }
        let mut text = StringBuilder::with_capacity(source.len());
        let (mut in_class, mut is_escaped, mut changed) = (false, false, false);
        for unit in source.units(vm).iter() {
            let character = char::from_u32(unit.into());
            let escape = match character {
                Some('\n') => Some("n"),
                Some('\r') => Some("r"),
                Some('\u{2028}') => Some("u2028"),
                Some('\u{2029}') => Some("u2029"),
                Some('/') if !is_escaped && !in_class => Some("/"),
                _ => None,
            };
            match escape {
                Some(escape) => {
                    text.push_str(if is_escaped { "" } else { "\\" });
                    text.push_str(escape);
                    changed = true;
                }
                None => text.push_unit(unit),
            }
            if !is_escaped {
                in_class = character == Some('[') || in_class && character != Some(']');
            }
            is_escaped = !is_escaped && character == Some('\\');
        }
        if changed { text.finish(vm) } else { Ok(source) }
    }
}

pub(super) fn source(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    match this_regexp(vm, args)? {
        Some(regexp) => regexp.escaped_source(vm).map(Value::from),
        None => Ok(name!("(?:)").string(vm).into()),
    }
}

pub(super) fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let regexp: Object = args.this_as(vm)?;
    let mut text = StringBuilder::new();
    for name in [name!("source"), name!("flags")] {
        let part = regexp.get(vm, name)?.to_js_string(vm)?;
        text.push_str("/");
        text.push_string(vm, part);
    }
    text.finish(vm).map(Value::from)
}
