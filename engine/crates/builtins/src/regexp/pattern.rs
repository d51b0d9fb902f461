//! A source and its flags, compiled once for all the objects that have them.

use std::cell::RefCell;
use std::rc::Rc;

use tickscope_regexp::{Flags, Matcher, Regex, Tiering};
use tickscope_vm::heap::External;
use tickscope_vm::{
    Attributes, CellKind, Function, IntoKey, JsResult, JsString, Shape, Value, Vm, heap_struct,
};

use super::state::RegExpState;

/// The part of a pattern that lives outside the heap.
pub(super) struct Compiled {
    pub(super) regex: Regex,
    /// The VM's, kept here to save looking it up for each search.
    pub(super) matcher: Rc<RefCell<Matcher>>,
}

#[derive(Default)]
struct SharedMatcher(Option<Rc<RefCell<Matcher>>>);

heap_struct! {
    pub(super) struct RegExpPattern {
        /// Interned.
        pub(super) source: JsString,
        flag_bits: u8,
        /// Empty after a snapshot, until the next search.
        external: External<Compiled>,
        /// What a profile shows while it is searching.
        known_frame: Option<Function>,
        known_groups_shape: Option<Shape>,
    }
}

impl RegExpPattern {
    /// Throws a SyntaxError if the source is no pattern.
    pub(super) fn get(vm: &mut Vm, source: JsString, flags: Flags) -> JsResult<Self> {
        let source = source.intern(vm);
        let cache = RegExpState::current(vm).patterns();
        let slot = (source.hash(vm) ^ u32::from(flags.bits())) as usize % cache.len();
        let cached = cache.get(slot).and_then(Value::cast::<Self>);
        if let Some(pattern) =
            cached.filter(|pattern| pattern.source() == source && pattern.flags() == flags)
        {
            return Ok(pattern);
        }
        let fields = RegExpPatternFields {
            source,
            flag_bits: flags.bits(),
            external: External::EMPTY,
            known_frame: None,
            known_groups_shape: None,
        };
        let pattern = Self::create(&mut vm.heap, fields);
        pattern.compile(vm)?;
        cache.set(slot, Value::from(pattern));
        Ok(pattern)
    }

    #[inline(always)]
    pub(super) fn flags(self) -> Flags {
        Flags::from_bits(self.flag_bits())
    }

    #[inline(always)]
    pub(super) fn compiled(self, vm: &mut Vm) -> JsResult<Rc<Compiled>> {
        match vm.heap.attached(self, self.external()) {
            Some(compiled) => Ok(compiled),
            None => self.compile(vm),
        }
    }

    #[cold]
    fn compile(self, vm: &mut Vm) -> JsResult<Rc<Compiled>> {
        let (source, flags) = (self.source(), self.flags());
        let regex = Regex::new(&source.to_utf16(), flags).map_err(|error| {
            vm.syntax_error(format!(
                "Invalid regular expression: /{source}/{flags}: {error}"
            ))
        })?;
        let tiering = if vm.options().jit {
            Tiering::WhenHot
        } else {
            Tiering::InterpretOnly
        };
        let shared = &mut vm.extension::<SharedMatcher>().0;
        let matcher = shared
            .get_or_insert_with(|| Rc::new(RefCell::new(Matcher::new(tiering))))
            .clone();
        let compiled = Rc::new(Compiled { regex, matcher });
        // A tree, a program and perhaps a page of machine code.
        let estimated_size = 4096 + 128 * source.len();
        self.set_external(vm.heap.attach(self, compiled.clone(), estimated_size));
        Ok(compiled)
    }

    #[inline(always)]
    pub(super) fn frame(self, vm: &mut Vm) -> Function {
        self.known_frame().unwrap_or_else(|| {
            let frame = Function::for_regexp(vm, self.source());
            self.set_known_frame(Some(frame));
            frame
        })
    }

    /// The shape of a result's `groups`: the names in the order of [`Regex::names`].
    pub(super) fn groups_shape(self, vm: &mut Vm, regex: &Regex) -> Shape {
        self.known_groups_shape().unwrap_or_else(|| {
            let mut shape = vm.root_shape(
                None,
                CellKind::Object,
                Shape::capacity_for(regex.names().len()),
            );
            for group in regex.names() {
                let key = group.name.as_str().into_key(vm);
                shape = shape.with_property(vm, key, Attributes::DEFAULT);
            }
            self.set_known_groups_shape(Some(shape));
            shape
        })
    }
}
