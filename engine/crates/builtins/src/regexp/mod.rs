//! `RegExp`.
//!
//! A regular expression object is its `lastIndex` and a shared [`RegExpPattern`]. The spec lets
//! scripts observe and replace nearly every step of a match, so each method has two forms: the
//! spec's, and a direct one for [`RegExp::unmodified`] objects.

mod constructor;
mod escape;
mod exec;
mod legacy;
mod matching;
mod pattern;
mod properties;
mod replace;
mod replacement;
mod searcher;
mod split;
mod state;

use tickscope_regexp::Flags;
use tickscope_vm::watch::Protector;
use tickscope_vm::{
    Family, Intrinsic, JsResult, JsString, Native, Object, Shape, SlotPlace, Value, Vm, WellKnown,
    name, object_struct,
};

use crate::support::SPECIES;

pub(crate) use matching::{match_unmodified, search_unmodified};
use pattern::RegExpPattern;
pub(crate) use replace::replace;
pub(crate) use replacement::{Replacement, Splicer};
pub(crate) use split::{split, to_split_limit};
use state::RegExpState;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &OWN,
        STATICS,
        METHODS,
        legacy::ACCESSORS,
        matching::ITERATOR_METHODS,
    ]
}

static OWN: [Native; 2] = [
    Native::constructor("RegExp", 2, constructor::construct).kept_as(Intrinsic::RegExp),
    Native::method("RegExp literal", 1, constructor::literal)
        .kept_as(Intrinsic::CreateRegExpLiteral),
];

static STATICS: &[Native] = &[Native::method("escape", 1, escape::escape), SPECIES];

static METHODS: &[Native] = &[
    Native::method("exec", 1, exec::exec),
    Native::getter("dotAll", |vm, args| {
        properties::flag(vm, args, Flags::DOT_ALL)
    }),
    Native::getter("flags", properties::flags),
    Native::getter("global", |vm, args| {
        properties::flag(vm, args, Flags::GLOBAL)
    }),
    Native::getter("hasIndices", |vm, args| {
        properties::flag(vm, args, Flags::HAS_INDICES)
    }),
    Native::getter("ignoreCase", |vm, args| {
        properties::flag(vm, args, Flags::IGNORE_CASE)
    }),
    Native::getter("multiline", |vm, args| {
        properties::flag(vm, args, Flags::MULTILINE)
    }),
    Native::getter("source", properties::source),
    Native::getter("sticky", |vm, args| {
        properties::flag(vm, args, Flags::STICKY)
    }),
    Native::getter("unicode", |vm, args| {
        properties::flag(vm, args, Flags::UNICODE)
    }),
    Native::getter("unicodeSets", |vm, args| {
        properties::flag(vm, args, Flags::UNICODE_SETS)
    }),
    Native::method("compile", 2, constructor::compile),
    Native::method("toString", 0, properties::to_string),
    Native::method("test", 1, exec::test),
    Native::method("@@match", 1, matching::match_),
    Native::method("@@matchAll", 1, matching::match_all),
    Native::method("@@replace", 2, |vm, args| {
        let regexp = args.this_as(vm)?;
        replace(vm, regexp, args.get(0), args.get(1))
    }),
    Native::method("@@search", 1, matching::search),
    Native::method("@@split", 2, |vm, args| {
        let regexp = args.this_as(vm)?;
        split(vm, regexp, args.get(0), args.get(1))
    }),
];

fn install(vm: &mut Vm) {
    let constructor = vm.define_class(&OWN[0], Intrinsic::RegExpPrototype, STATICS, METHODS);
    constructor.define_natives(vm, "RegExp", legacy::ACCESSORS);
    vm.define_global("RegExp", constructor);
    OWN[1].instantiate(vm, "");
    let iterator_prototype = vm.intrinsic(Intrinsic::RegExpStringIteratorPrototype);
    iterator_prototype.define_natives(vm, "RegExpStringIterator", matching::ITERATOR_METHODS);
    iterator_prototype.define_tag(vm, "RegExp String Iterator");
    RegExpState::install(vm);
}

object_struct! {
    /// A regular expression object. Its first property is always `lastIndex`.
    pub struct RegExp: RegExp {
        pattern: RegExpPattern,
        /// Of the realm whose `compile` may change it. An instance of a subclass has none.
        legacy_state: Option<RegExpState>,
    }
}

impl RegExp {
    #[inline]
    fn new(
        vm: &mut Vm,
        shape: Shape,
        pattern: RegExpPattern,
        legacy_state: Option<RegExpState>,
    ) -> Self {
        let regexp = Self::with_shape(
            vm,
            shape.root(),
            RegExpFields {
                pattern,
                legacy_state,
            },
        );
        regexp.gain_properties(vm, shape, &[Value::smi(0)]);
        regexp
    }

    /// A direct instance of this realm's `RegExp`.
    #[inline]
    fn of_pattern(vm: &mut Vm, pattern: RegExpPattern) -> Self {
        let state = RegExpState::current(vm);
        Self::new(vm, state.instance_shape(), pattern, Some(state))
    }

    /// RegExpCreate.
    pub fn from_source(vm: &mut Vm, source: Value, flags: Flags) -> JsResult<Self> {
        let source = constructor::string_or_empty(vm, source)?;
        let pattern = RegExpPattern::get(vm, source, flags)?;
        Ok(Self::of_pattern(vm, pattern))
    }

    /// The value, if it is a regular expression on which no step of a built-in would run a script.
    #[inline(always)]
    pub(crate) fn unmodified(vm: &mut Vm, value: Value) -> Option<Self> {
        value.cast::<Self>().filter(|regexp| {
            regexp.shape() == RegExpState::current(vm).instance_shape()
                && regexp.last_index().is_smi()
                && vm.holds(Protector::RegExpMethods)
        })
    }

    /// The pattern as it was given, without the escapes that the `source` property adds.
    pub fn original_source(self) -> JsString {
        self.pattern().source()
    }

    #[inline]
    pub fn flags(self) -> Flags {
        self.pattern().flags()
    }

    #[inline(always)]
    fn last_index(self) -> Value {
        self.slot(SlotPlace::FIRST_OUTSIDE)
            .unwrap_or(Value::UNDEFINED)
    }

    /// Throws if the property has been made read-only.
    #[inline(always)]
    fn set_last_index(self, vm: &mut Vm, index: usize) -> JsResult<()> {
        if self.shape() != RegExpState::current(vm).instance_shape() {
            return self.set(vm, name!("lastIndex"), index);
        }
        self.set_slot(vm, SlotPlace::FIRST_OUTSIDE, Some(index.into()));
        Ok(())
    }
}

/// IsRegExp.
#[inline]
pub(crate) fn is_regexp(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(object) = value.cast::<Object>() else {
        return Ok(false);
    };
    let matcher = object.get(vm, WellKnown::Match)?.defined();
    Ok(matcher.map_or(object.cast::<RegExp>().is_some(), Value::is_truthy))
}
