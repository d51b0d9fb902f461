//! `for…of` and `for…in`.

use tickscope_bytecode::Register;
use tickscope_vm::ic::{Hint, Seen};
use tickscope_vm::watch::Protector;

use super::elements::{READABLE_KINDS, Storage};
use super::typed_arrays::width_of;
use super::{Builder, Built};
use crate::graph::{Access, Class, IntOp, NodeId, Op, Reason, Types};
use crate::runtime::{Helper, helpers};

impl Builder<'_> {
    fn set_pair(&mut self, first: Register, values: [NodeId; 2]) {
        self.set(first, values[0]);
        self.set(first.plus(1), values[1]);
    }

    pub(super) fn get_iterator(&mut self, pair: Register) -> Built<()> {
        let iterable = self.accumulator();
        let values =
            if !self.hint().contains(Hint::OTHER) && self.assume(Protector::ArrayIteration)? {
                self.guard_shape(iterable, &[self.info().realm().array_shape()])?;
                [iterable, self.graph.int(0)]
            } else {
                [
                    self.helper(helpers::GET_ITERATOR, &[iterable])?,
                    self.second_result(),
                ]
            };
        self.set_pair(pair, values);
        Ok(())
    }

    fn next_index(&mut self, index: NodeId) -> NodeId {
        let one = self.graph.int(1);
        self.pure(Op::Int(IntOp::Add), &[index, one])
    }

    /// Jumps if a helper's result says that there is nothing more.
    fn value_or_done(&mut self, result: NodeId, done: i32) -> Built {
        let is_done = self.pure(Op::Is(Types::UNINITIALIZED), &[result]);
        self.jump_if(is_done, done).map(|()| result)
    }

    pub(super) fn iterator_step(&mut self, pair: Register, done: i32) -> Built {
        let (object, next) = (self.get(pair), self.get(pair.plus(1)));
        let typed = self.hint().typed().filter(|_| self.failures() < 2);
        let typed = typed.and_then(|element| Some((element, width_of(element)?)));
        if typed.is_none() && !self.hint().is_empty() {
            let result = self.helper(helpers::STEP_ITERATOR, &[object, next])?;
            let next = self.second_result();
            self.set(pair.plus(1), next);
            return self.value_or_done(result, done);
        }
        // Only an array has a small integer for its `next`. A float would pass for one below.
        self.guard_types(next, Types::SMI, Reason::Unusual)?;
        let kinds = typed.map_or(READABLE_KINDS, |(element, width)| {
            Storage::Typed(element, width).kinds()
        });
        let (index, is_expected) = (self.int32(next)?, self.has_kind(object, kinds));
        self.guard(is_expected, Reason::WrongElementsKind, Some(object))?;
        let length = match typed {
            Some(_) => self.fixed_typed_length(object)?,
            None => self.load_int(object, Access::LENGTH),
        };
        let has_more = self.below(index, length);
        let is_done = self.not(has_more);
        self.jump_if(is_done, done)?;
        let value = match typed {
            Some((element, width)) => {
                self.load_typed(object, index, element, width, Seen::empty())?
            }
            None => self.present_element(object, index)?,
        };
        let next = self.next_index(index);
        self.set(pair.plus(1), next);
        Ok(value)
    }

    pub(super) fn close_iterator(&mut self, pair: Register, close: Helper) -> Built<()> {
        let (object, next) = (self.get(pair), self.get(pair.plus(1)));
        let is_array = self.pure(Op::Is(Types::SMI), &[next]);
        let nothing = self.undefined();
        self.choose(
            is_array,
            |_| Ok(nothing),
            |builder| builder.helper(close, &[object, next]).map(|_| nothing),
        )
        .map(drop)
    }

    pub(super) fn for_in_prepare(&mut self, subject: Register, state: Register) -> Built<()> {
        let object = self.helper(helpers::PREPARE_FOR_IN, &[self.accumulator()])?;
        let values = [self.second_result(), self.graph.int(0)];
        self.set(subject, object);
        self.set_pair(state, values);
        Ok(())
    }

    pub(super) fn for_in_next(&mut self, subject: Register, state: Register, done: i32) -> Built {
        let (object, keys) = (self.get(subject), self.get(state));
        let (index, count) = (
            self.int32(self.get(state.plus(1)))?,
            self.load_int(keys, Access::EXTENT),
        );
        let has_more = self.below(index, count);
        let is_done = self.not(has_more);
        self.jump_if(is_done, done)?;
        // The keys are still the object's if they are those that its shape has listed.
        let id = self.load_int(object, Access::SHAPE);
        let shape = self.node(Op::ShapeAddress, &[id], Types::INTERNAL);
        let listed = self.load(
            shape,
            Access::field(tickscope_vm::Shape::ENUMERABLE_KEYS_WORD, Class::VOLATILE),
            Types::ANY,
        );
        let is_unchanged = self.pure(Op::Same, &[listed, keys]);
        let unchanged = |builder: &mut Self| {
            let next = builder.next_index(index);
            builder.set(state.plus(1), next);
            Ok(builder.node(
                Op::Load(Access::field(1, Class::FIXED)),
                &[keys, index],
                Types::STRING,
            ))
        };
        self.choose(is_unchanged, unchanged, |builder| {
            let key = builder.helper(helpers::NEXT_KEY, &[object, keys, index])?;
            let next = builder.second_result();
            let next = builder.pure(Op::ToInt32, &[next]);
            builder.set(state.plus(1), next);
            builder.value_or_done(key, done)
        })
    }
}
