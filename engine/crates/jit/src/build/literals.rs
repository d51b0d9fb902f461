//! Cells, closures, objects and arrays. Each starts out virtual.

use tickscope_bytecode::{ArgumentsMode, CaptureSource, ConstantIndex, Register};
use tickscope_vm::heap::size_class_of;
use tickscope_vm::ic::Site;
use tickscope_vm::watch::Protector;
use tickscope_vm::{
    Array, Cell, CellKind, ElementsKind, FunctionInfo, Intrinsic, Object, Shape, Value,
};

use super::{Builder, Built};
use crate::graph::{Access, Header, NodeId, Op, Reason, Types};
use crate::runtime::helpers;

/// Longer arrays are made by a helper.
const LONGEST_ARRAY: usize = 32;

impl Builder<'_> {
    pub(super) fn create_cell(&mut self, value: NodeId, is_constant: bool) -> NodeId {
        let header = Header::new(
            0,
            CellKind::Cell,
            0,
            if is_constant { Cell::CONSTANT } else { 0 },
        );
        self.new_virtual(header, vec![value], Types::INTERNAL)
    }

    /// `words` follow the slots and the elements.
    fn new_instance(
        &mut self,
        shape: Shape,
        variant: ElementsKind,
        flags: u8,
        [slots, elements]: [Option<NodeId>; 2],
        words: &[NodeId],
    ) -> NodeId {
        self.constant(shape);
        let none = self.graph.word(0);
        let words = [&[slots.unwrap_or(none), elements.unwrap_or(none)], words].concat();
        self.new_virtual(
            Header::new(shape.id().0, shape.kind(), variant as u8, flags),
            words,
            Types::of_kind(shape.kind()),
        )
    }

    /// An array of values with room for as many as its size class holds.
    fn new_storage(&mut self, values: &[NodeId]) -> NodeId {
        if values.is_empty() {
            return self.constant(self.vm.roots.empty_array());
        }
        let mut words = values.to_vec();
        words.resize(
            size_class_of(8 + 8 * values.len()).map_or(values.len(), |(_, size)| size / 8 - 1),
            self.graph.word(0),
        );
        self.new_virtual(
            Header::new(words.len() as u32, CellKind::ValueArray, 0, 0),
            words,
            Types::INTERNAL,
        )
    }

    pub(super) fn new_object(&mut self, shape: Shape, values: &[NodeId]) -> NodeId {
        let (inline, outside) = values.split_at(values.len().min(shape.inline_capacity()));
        let mut words = inline.to_vec();
        words.resize(shape.inline_capacity(), self.graph.word(0));
        let slots = (!outside.is_empty()).then(|| self.new_storage(outside));
        self.new_instance(shape, ElementsKind::None, 0, [slots, None], &words)
    }

    pub(super) fn create_object(
        &mut self,
        keys: ConstantIndex,
        values: &[NodeId],
        site: Site,
    ) -> NodeId {
        let (info, realm) = (self.info(), self.info().realm());
        let shape = self
            .vm
            .enter_realm(realm, |vm| site.literal_shape(vm, || info.constant(keys)));
        self.new_object(shape, values)
    }

    pub(super) fn create_closure(&mut self, constant: ConstantIndex) -> NodeId {
        let info: FunctionInfo = self
            .pool(constant)
            .cast()
            .expect("the constant is a function");
        // Optimised code does not count the closures that it makes.
        info.count_closure();
        info.count_closure();
        let template = self.activation().analysis.template.clone();
        let mut words = vec![self.constant(info), self.graph.word(0)];
        for source in template.constants[constant.index()].captures() {
            words.push(match *source {
                CaptureSource::Register(register) => self.get(register),
                CaptureSource::Capture(capture) => self.capture(capture),
            });
        }
        self.new_instance(
            info.closure_shape(),
            ElementsKind::None,
            Object::LAZY_FUNCTION,
            [None; 2],
            &words,
        )
    }

    /// The values must be as the kind stores them.
    fn new_array(&mut self, values: &[NodeId], kind: ElementsKind) -> NodeId {
        let (elements, length) = (
            self.new_storage(values),
            self.graph.word(values.len() as u64),
        );
        self.new_instance(
            self.info().realm().array_shape(),
            kind,
            0,
            [None, Some(elements)],
            &[length],
        )
    }

    pub(super) fn create_array(&mut self, values: &[NodeId]) -> Built {
        let mut kind = ElementsKind::from_byte(self.hint_byte());
        if kind == ElementsKind::None {
            self.leave_unless_needed()?;
        }
        if kind == ElementsKind::None
            || !self.may_guess()
            || values
                .iter()
                .any(|&value| !self.graph[value].types.intersects(Types::NUMBER))
        {
            kind = if values.is_empty() {
                ElementsKind::PackedSmi
            } else {
                ElementsKind::Packed
            };
        }
        if values.len() > LONGEST_ARRAY {
            return self.helper_with(helpers::CREATE_ARRAY, &[], Some(values), Op::Call);
        }
        let encode = |&value: &NodeId| match kind {
            ElementsKind::PackedSmi => self.int32(value),
            ElementsKind::PackedDouble => self.boxed_double(value),
            _ => Ok(value),
        };
        let values = values.iter().map(encode).collect::<Built<Vec<_>>>()?;
        Ok(self.new_array(&values, kind))
    }

    /// `new Array(…)`, or the same without `new`.
    pub(super) fn construct_array(&mut self, arguments: &[NodeId]) -> Built {
        match *arguments {
            [] => Ok(self.new_array(&[], ElementsKind::PackedSmi)),
            [length] => {
                let (length, limit) = (self.int32(length)?, self.graph.int(i32::MAX));
                let is_valid = self.below(length, limit);
                self.guard(is_valid, Reason::Unusual, Some(length))?;
                self.helper(helpers::ARRAY_WITH_LENGTH, &[length])
            }
            _ => self.helper_with(helpers::CREATE_ARRAY, &[], Some(arguments), Op::Call),
        }
    }

    pub(super) fn copy_array(&mut self, constant: Value) -> Built {
        let array: Array = constant.cast().expect("the constant is an array");
        let Some(values) = array
            .fast_values()
            .filter(|values| values.len() <= LONGEST_ARRAY)
        else {
            let array = self.constant(array);
            return self.helper(helpers::COPY_ARRAY, &[array]);
        };
        let encode = |&value: &Value| {
            let value = self.constant(value);
            if array.elements_kind().is_double() {
                self.boxed_double(value)
            } else {
                Ok(value)
            }
        };
        let values = values
            .iter()
            .flatten()
            .map(encode)
            .collect::<Built<Vec<_>>>()?;
        Ok(self.new_array(&values, array.elements_kind()))
    }

    /// The `arguments` or the rest parameter of a call that is being inlined.
    pub(super) fn collect_arguments(
        &mut self,
        callee: NodeId,
        info: FunctionInfo,
        arguments: &[NodeId],
    ) -> Built {
        if arguments.len() > LONGEST_ARRAY {
            return self.helper_with(
                helpers::CREATE_ARGUMENTS,
                &[callee],
                Some(arguments),
                Op::Call,
            );
        }
        let realm = info.realm();
        let intrinsic = |builder: &mut Self, intrinsic| {
            builder.constant(realm.value(intrinsic).unwrap_or(Value::UNDEFINED))
        };
        let (shape, callee) = match info.arguments_mode() {
            ArgumentsMode::Sloppy => (Intrinsic::SloppyArgumentsShape, callee),
            ArgumentsMode::Strict => (
                Intrinsic::StrictArgumentsShape,
                intrinsic(self, Intrinsic::ThrowingAccessors),
            ),
            _ => {
                let rest = arguments
                    .get(info.parameter_count() as usize..)
                    .unwrap_or(&[]);
                // The kind must be the one that the interpreter would choose, which sites expect.
                if !rest.iter().all(|&value| self.is(value, Types::SMI))
                    && rest
                        .iter()
                        .all(|&value| self.graph[value].types.intersects(Types::NUMBER))
                    && !self.is_spread_only(info)
                {
                    return self.helper_with(helpers::CREATE_ARRAY, &[], Some(rest), Op::Call);
                }
                let is_smi = rest.iter().all(|&value| self.is(value, Types::SMI));
                return Ok(self.new_array(
                    rest,
                    if is_smi {
                        ElementsKind::PackedSmi
                    } else {
                        ElementsKind::Packed
                    },
                ));
            }
        };
        let words = [
            self.graph.int(arguments.len() as i32),
            callee,
            intrinsic(self, Intrinsic::ArrayPrototypeValues),
        ];
        let elements = self.new_storage(arguments);
        Ok(self.new_instance(
            realm.shape(shape),
            ElementsKind::Holey,
            0,
            [None, Some(elements)],
            &words,
        ))
    }

    /// Whether the function has no keyed access that could see the kind of its rest parameter.
    fn is_spread_only(&mut self, info: FunctionInfo) -> bool {
        use tickscope_bytecode::Opcode::{GetKeyed, GetKeyedBy, GetKeyedOfAcc};
        let is_keyed = |decoded: &tickscope_bytecode::Decoded| {
            matches!(
                decoded.instruction.opcode(),
                GetKeyed | GetKeyedBy | GetKeyedOfAcc
            )
        };
        self.analysis_of(info)
            .is_some_and(|analysis| !analysis.instructions.iter().any(is_keyed))
    }

    /// The elements of a virtual array or `arguments` that has no holes.
    pub(super) fn known_elements(&mut self, list: NodeId) -> Option<Vec<NodeId>> {
        let object = self.environment.object(self.environment.current(list))?;
        let kind = object.header.read(Access::KIND)?;
        let is_list = kind == CellKind::Array as i32 || kind == CellKind::Arguments as i32;
        // Both keep their length in the word after their elements.
        let &[_, elements, length] = object.words.first_chunk().filter(|_| is_list)?;
        let length = self
            .graph
            .bits(length)
            .filter(|_| self.graph[length].repr != crate::graph::Repr::Tagged)?
            as usize;
        if length == 0 {
            return Some(Vec::new());
        }
        let values = self.environment.object(elements)?.words.get(..length)?;
        values
            .iter()
            .all(|&value| self.graph[value].repr != crate::graph::Repr::Word)
            .then(|| values.to_vec())
    }

    pub(super) fn append_spread(&mut self, array: Register) -> Built<()> {
        let (target, source) = (self.get(array), self.accumulator());
        // `f(...rest)` with both arrays virtual. The literal is in no other register yet.
        if let Some((head, tail)) = self.known_elements(target).zip(self.known_elements(source))
            && head.len() + tail.len() <= LONGEST_ARRAY
            && self
                .environment
                .slots
                .iter()
                .filter(|slot| **slot == Some(target))
                .count()
                == 1
            && self.environment.object(source).is_some_and(|object| {
                object.header.read(Access::SHAPE)
                    == Some(self.info().realm().array_shape().id().0 as i32)
            })
            && self.assume(Protector::ArrayIteration)?
        {
            let values = [head, tail].concat();
            let is_smi = values.iter().all(|&value| self.is(value, Types::SMI));
            let joined = self.new_array(
                &values,
                if is_smi {
                    ElementsKind::PackedSmi
                } else {
                    ElementsKind::Packed
                },
            );
            self.set(array, joined);
            return Ok(());
        }
        self.helper(helpers::APPEND_SPREAD, &[target, source])
            .map(drop)
    }
}
