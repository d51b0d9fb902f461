//! `JSON.stringify`.

use rustc_hash::FxHashSet;
use tickscope_vm::{
    Args, Attributes, BigInt, BigIntWrapper, BooleanWrapper, CellKind, Function, HeapType, IntoKey,
    JsResult, Key, List, Object, StringBuilder, Symbol, Thrown, Units, Unpacked, Value, Vm, name,
};

use super::quote::quote;
use super::{RawJson, root_holder};

/// Ancestors down to this depth are searched one by one for a cycle; deeper ones are in a set.
const SHALLOW: usize = 32;
const LONGEST_GAP: usize = 10;

pub(super) fn stringify(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let mut serializer = Serializer {
        replacer: args.get(1).as_function(),
        chosen_keys: property_list(vm, args.get(1))?,
        gap: gap(vm, args.get(2))?,
        to_json: name!("toJSON").into_key(vm),
        output: StringBuilder::with_capacity(256),
        deep_ancestors: FxHashSet::default(),
    };
    let holder = match serializer.replacer {
        Some(_) => root_holder(vm, args.get(0)).into(),
        None => Value::UNDEFINED,
    };
    let key = name!("").into_key(vm);
    let Some(value) = serializer.prepare(vm, holder, key, args.get(0))? else {
        return Ok(Value::UNDEFINED);
    };
    serializer.write(vm, None, key, value)?;
    serializer.output.finish(vm).map(Value::from)
}

/// The keys that a replacer array selects.
fn property_list(vm: &mut Vm, replacer: Value) -> JsResult<Option<List<Key>>> {
    let Some(array) = replacer.as_object().filter(|_| !replacer.is_callable()) else {
        return Ok(None);
    };
    if !replacer.is_array(vm)? {
        return Ok(None);
    }
    let keys = List::new(&mut vm.heap);
    let mut seen = FxHashSet::default();
    for index in 0..array.length_of_array_like(vm)? {
        vm.poll()?;
        let item = array.get(vm, index)?;
        let kind = item.as_cell().map(|cell| cell.kind());
        if item.is_number()
            || matches!(
                kind,
                Some(CellKind::String | CellKind::StringWrapper | CellKind::NumberWrapper)
            )
        {
            let key = item.to_js_string(vm)?.into_key(vm);
            if seen.insert((key.as_index().is_some(), key.identity())) {
                keys.push(&mut vm.heap, key);
            }
        }
    }
    Ok(Some(keys))
}

/// One level of indentation.
fn gap(vm: &mut Vm, space: Value) -> JsResult<Units<'static>> {
    let space = match space.as_object() {
        Some(object) => unwrap(vm, object)?,
        None => space,
    };
    Ok(match space.unpack() {
        Unpacked::Number(count) => {
            Units::Latin1(&[b' '; LONGEST_GAP][..(count as usize).min(LONGEST_GAP)])
        }
        Unpacked::String(text) => text.units(vm).slice(0..text.len().min(LONGEST_GAP)),
        _ => Units::Latin1(&[]),
    })
}

/// The primitive that a wrapper stands for, or else the object.
#[inline]
fn unwrap(vm: &mut Vm, object: Object) -> JsResult {
    let value = Value::from(object);
    Ok(match object.kind() {
        CellKind::NumberWrapper => value.to_number(vm)?.into(),
        CellKind::StringWrapper => value.to_js_string(vm)?.into(),
        CellKind::BooleanWrapper => object
            .cast::<BooleanWrapper>()
            .map_or(value, |wrapper| wrapper.value().into()),
        CellKind::BigIntWrapper => object
            .cast::<BigIntWrapper>()
            .map_or(value, |wrapper| wrapper.value().into()),
        _ => value,
    })
}

/// An object or array that is being written. These form a list on the native stack.
struct Level<'a> {
    object: Object,
    /// Its key in its parent.
    key: Key,
    parent: Option<&'a Level<'a>>,
    /// The outermost level's members have depth 1.
    depth: usize,
    /// The deepest level that is no deeper than `SHALLOW`, if this one is.
    last_shallow: Option<&'a Level<'a>>,
}

impl Level<'_> {
    fn outwards(&self) -> impl Iterator<Item = &Level<'_>> {
        std::iter::successors(Some(self), |level| level.parent)
    }
}

struct Serializer {
    replacer: Option<Function>,
    chosen_keys: Option<List<Key>>,
    gap: Units<'static>,
    to_json: Key,
    output: StringBuilder,
    /// Compressed addresses, which the levels keep alive.
    deep_ancestors: FxHashSet<u32>,
}

impl Serializer {
    /// The first half of SerializeJSONProperty: the value to write, unless it is left out.
    #[inline(always)]
    fn prepare(
        &self,
        vm: &mut Vm,
        holder: Value,
        key: Key,
        mut value: Value,
    ) -> JsResult<Option<Value>> {
        if value.is_object() || value.cast::<BigInt>().is_some() || self.replacer.is_some() {
            value = self.transform(vm, holder, key, value)?;
        }
        let is_left_out =
            value.is_undefined() || value.is_callable() || value.cast::<Symbol>().is_some();
        Ok((!is_left_out).then_some(value))
    }

    fn transform(&self, vm: &mut Vm, holder: Value, key: Key, mut value: Value) -> JsResult {
        if (value.is_object() || value.cast::<BigInt>().is_some())
            && let Some(to_json) = value.get(vm, self.to_json)?.as_function()
        {
            let name = key.to_value(vm);
            value = to_json.call(vm, value, &[name])?;
        }
        if let Some(replacer) = self.replacer {
            let name = key.to_value(vm);
            value = replacer.call(vm, holder, &[name, value])?;
        }
        value
            .as_object()
            .map_or(Ok(value), |object| unwrap(vm, object))
    }

    /// The second half, for a value from `prepare`.
    fn write(
        &mut self,
        vm: &mut Vm,
        parent: Option<&Level<'_>>,
        key: Key,
        value: Value,
    ) -> JsResult<()> {
        if let Some(integer) = value.as_smi() {
            self.push_ascii(itoa::Buffer::new().format(integer));
            return Ok(());
        }
        match value.unpack() {
            Unpacked::String(string) => quote(&mut self.output, string.units(vm)),
            Unpacked::Number(number) if number.is_finite() => {
                self.push_ascii(ryu_js::Buffer::new().format_finite(number))
            }
            Unpacked::Boolean(true) => self.push_ascii("true"),
            Unpacked::Boolean(false) => self.push_ascii("false"),
            Unpacked::BigInt(_) => {
                return Err(vm.type_error("Do not know how to serialize a BigInt"));
            }
            Unpacked::Object(object) => match object.cast::<RawJson>() {
                Some(raw) => self.output.push_string(vm, raw.text()),
                None => self.write_container(vm, parent, key, object)?,
            },
            _ => self.push_ascii("null"),
        }
        Ok(())
    }

    #[inline(always)]
    fn push_ascii(&mut self, text: &str) {
        self.output.push_units(Units::Latin1(text.as_bytes()));
    }

    #[inline(never)]
    fn write_container(
        &mut self,
        vm: &mut Vm,
        parent: Option<&Level<'_>>,
        key: Key,
        object: Object,
    ) -> JsResult<()> {
        vm.check_stack()?;
        let depth = parent.map_or(1, |parent| parent.depth + 1);
        let shallow = parent.map(|parent| parent.last_shallow.unwrap_or(parent));
        let is_deep = depth > SHALLOW;
        let level = Level {
            object,
            key,
            parent,
            depth,
            last_shallow: shallow.filter(|_| is_deep),
        };
        if shallow.is_some_and(|shallow| shallow.outwards().any(|level| level.object == object))
            || is_deep && !self.deep_ancestors.insert(object.ptr().compressed())
        {
            return Err(circular(vm, &level));
        }
        let is_array = object.kind() != CellKind::Object && Value::from(object).is_array(vm)?;
        self.push_ascii(if is_array { "[" } else { "{" });
        let start = self.output.len();
        if is_array {
            self.write_elements(vm, &level, start)?;
        } else {
            self.write_properties(vm, &level, start)?;
        }
        if self.output.len() > start {
            self.start_line(depth - 1);
        }
        self.push_ascii(if is_array { "]" } else { "}" });
        if is_deep {
            self.deep_ancestors.remove(&object.ptr().compressed());
        }
        Ok(())
    }

    #[inline(always)]
    fn start_line(&mut self, depth: usize) {
        if !self.gap.is_empty() {
            self.push_ascii("\n");
            (0..depth).for_each(|_| self.output.push_units(self.gap));
        }
    }

    /// `start` is the length that the output had before the container's first member.
    #[inline(always)]
    fn start_member(&mut self, vm: &mut Vm, level: &Level<'_>, start: usize) -> JsResult<()> {
        if self.output.len() > start {
            self.push_ascii(",");
        }
        self.start_line(level.depth);
        self.output.check(vm)?;
        vm.poll()
    }

    fn write_elements(&mut self, vm: &mut Vm, level: &Level<'_>, start: usize) -> JsResult<()> {
        let array = level.object;
        let length = array.length_of_array_like(vm)? as usize;
        // Each element takes at least a character and a comma.
        vm.check_string_length(2 * length)?;
        for index in 0..length {
            let key = Key::index(index as u32);
            let element = match array.fast_element(index) {
                Some(element) => element,
                None => array.get(vm, key)?,
            };
            let value = self.prepare(vm, array.into(), key, element)?;
            self.start_member(vm, level, start)?;
            self.write(vm, Some(level), key, value.unwrap_or(Value::NULL))?;
        }
        Ok(())
    }

    fn write_properties(&mut self, vm: &mut Vm, level: &Level<'_>, start: usize) -> JsResult<()> {
        let (object, shape) = (level.object, level.object.shape());
        let is_record = object.kind() == CellKind::Object
            && object.has_only_named_properties()
            && !shape.is_dictionary();
        if !is_record || self.chosen_keys.is_some() {
            let keys = self
                .chosen_keys
                .map_or_else(|| object.enumerable_own_keys(vm), Ok)?;
            for key in keys.iter() {
                let value = object.get(vm, key)?;
                self.write_property(vm, level, start, key, value)?;
            }
            return Ok(());
        }
        // A shared shape never changes, so it is a snapshot of the keys whatever scripts do.
        for (key, found) in shape.properties() {
            if key.as_name().is_none() || !found.attributes.contains(Attributes::ENUMERABLE) {
                continue;
            }
            let value =
                if object.shape() == shape && !found.attributes.contains(Attributes::ACCESSOR) {
                    object.property_at(found).value
                } else {
                    object.get(vm, key)?
                };
            self.write_property(vm, level, start, key, value)?;
        }
        Ok(())
    }

    fn write_property(
        &mut self,
        vm: &mut Vm,
        level: &Level<'_>,
        start: usize,
        key: Key,
        value: Value,
    ) -> JsResult<()> {
        let Some(value) = self.prepare(vm, level.object.into(), key, value)? else {
            return Ok(());
        };
        self.start_member(vm, level, start)?;
        let name = key.to_value(vm).to_js_string(vm)?;
        quote(&mut self.output, name.units(vm));
        self.push_ascii(":");
        if !self.gap.is_empty() {
            self.push_ascii(" ");
        }
        self.write(vm, Some(level), key, value)
    }
}

/// The TypeError for a level whose object is also one of its ancestors. It traces the circle.
#[cold]
fn circular(vm: &mut Vm, closing: &Level<'_>) -> Thrown {
    let name = |level: &Level<'_>| match level.parent.map(|parent| parent.object.kind()) {
        Some(CellKind::Array) => format!("index {}", level.key),
        _ => format!("property '{}'", level.key),
    };
    let object = |level: &Level<'_>| {
        format!(
            "object with constructor '{}'",
            level.object.shape().constructor_name()
        )
    };
    let step = |level: &Level<'_>| format!("\n    |     {} -> {}", name(level), object(level));
    let between: Vec<_> = closing
        .outwards()
        .skip(1)
        .take_while(|level| level.object != closing.object)
        .collect();
    let path = match between[..] {
        [last, _, .., second, first] => {
            step(first) + &step(second) + "\n    |     ..." + &step(last)
        }
        _ => between.iter().rev().map(|level| step(level)).collect(),
    };
    vm.type_error(format!(
        "Converting circular structure to JSON\n    --> starting at {}{path}\n    --- {} closes the circle",
        object(closing),
        name(closing)
    ))
}
