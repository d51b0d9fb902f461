//! Calls and construction.

use tickscope_bytecode::RuntimeFunction;
use tickscope_vm::ic::{CallTarget, Site};
use tickscope_vm::{Function, FunctionInfo, Intrinsic, Value};

use super::emit::Arms;
use super::{Builder, Built};
use crate::graph::{Access, Class, Effects, NodeId, Op, Reason, Types, Width};
use crate::runtime::helpers;

const INFO: Access = Access::field(Function::INFO_WORD, Class::FIXED);

impl Builder<'_> {
    /// The function that a callee is a closure of, if the graph shows it.
    pub(super) fn known_info(&mut self, callee: NodeId) -> Option<FunctionInfo> {
        let callee = self.environment.current(callee);
        let is_transparent = matches!(
            self.graph[callee].op,
            Op::Constant(_) | Op::Virtual | Op::Allocate(_)
        );
        let info = (is_transparent && self.is(callee, Types::FUNCTION))
            .then(|| self.load_cell(callee, INFO))?;
        self.as_constant(info)
    }

    /// Guards for what the site has called. Gives the callee, and its function if that is known.
    fn expect_callee(
        &mut self,
        callee: NodeId,
        site: Site,
    ) -> Built<(NodeId, Option<FunctionInfo>)> {
        if let CallTarget::Never = site.call_target() {
            self.leave_unless_needed()?;
        }
        if let Some(info) = self.known_info(callee) {
            return Ok((callee, Some(info)));
        }
        match site.call_target() {
            CallTarget::Closure(closure) if self.failures() < 2 => Ok((
                self.guard_constant(callee, closure, Reason::WrongCallTarget)?,
                Some(closure.info()),
            )),
            CallTarget::Function(info) if self.failures() < 2 => {
                self.guard_types(callee, Types::FUNCTION, Reason::WrongCallTarget)?;
                let (actual, expected) = (self.load_cell(callee, INFO), self.constant(info));
                let condition = self.pure(Op::Same, &[actual, expected]);
                self.guard(condition, Reason::WrongCallTarget, Some(callee))?;
                Ok((callee, Some(info)))
            }
            _ => Ok((callee, None)),
        }
    }

    pub(super) fn call_at_site(
        &mut self,
        callee: NodeId,
        this: NodeId,
        arguments: &[NodeId],
        site: Site,
    ) -> Built {
        let (callee, info) = self.expect_callee(callee, site)?;
        let count = site.seen.get();
        let choices = self.method_choices(callee).filter(|_| info.is_none());
        let Some((last, others)) = choices.as_deref().and_then(<[NodeId]>::split_last) else {
            return self.call_known(callee, info, this, arguments, count);
        };
        let mut arms = Arms::default();
        for &choice in others {
            let is_chosen = self.pure(Op::Same, &[callee, choice]);
            arms.when(self, is_chosen, |builder| {
                builder.call(choice, this, arguments, count / 2)
            });
        }
        arms.otherwise(self, |builder| {
            builder.call(*last, this, arguments, count / 2)
        })
    }

    /// The functions that a polymorphic load of a method has chosen among.
    fn method_choices(&self, callee: NodeId) -> Option<Vec<NodeId>> {
        let node = &self.graph[callee];
        // A loop's phi has one input so far, and any types.
        let is_choice = node.op == Op::Phi
            && node.types == Types::FUNCTION
            && node
                .inputs
                .iter()
                .all(|&input| self.as_constant::<Function>(input).is_some());
        let mut choices = is_choice.then(|| node.inputs.to_vec())?;
        choices.sort_unstable();
        choices.dedup();
        Some(choices)
    }

    /// `count` is how often the call has been made.
    pub(super) fn call(
        &mut self,
        callee: NodeId,
        this: NodeId,
        arguments: &[NodeId],
        count: u32,
    ) -> Built {
        let info = self.known_info(callee);
        self.call_known(callee, info, this, arguments, count)
    }

    fn call_known(
        &mut self,
        callee: NodeId,
        info: Option<FunctionInfo>,
        this: NodeId,
        arguments: &[NodeId],
        count: u32,
    ) -> Built {
        let Some(info) = info else {
            if !self.may_guess() {
                return self.helper_with(helpers::CALL, &[callee, this], Some(arguments), Op::Call);
            }
            self.guard_types(callee, Types::FUNCTION, Reason::WrongCallTarget)?;
            return self.call_entry(callee, this, arguments, None);
        };
        if let Some((target, this, bound)) = self.binding_of(callee) {
            return self.call(target, this, &[&bound, arguments].concat(), count);
        }
        if info.native().is_some() {
            return self.call_native(callee, info, this, arguments, count);
        }
        if !info.is_class_constructor() && self.should_inline(info, count) {
            return self.inline(callee, info, this, arguments, None, None);
        }
        self.call_entry(callee, this, arguments, None)
    }

    /// The target, receiver and first arguments of a constant bound function, unless it is bound
    /// to another such.
    fn binding_of(&mut self, callee: NodeId) -> Option<(NodeId, NodeId, Vec<NodeId>)> {
        const MOST_ARGUMENTS: usize = 16;
        let (target, this, arguments) = self.as_constant::<Function>(callee)?.binding()?;
        (target.bound_target().is_none() && arguments.len() <= MOST_ARGUMENTS).then(|| {
            let arguments = arguments
                .iter()
                .map(|&value| self.constant(value))
                .collect();
            (self.constant(target), self.constant(this), arguments)
        })
    }

    /// Calls something that is known to be a function.
    pub(super) fn call_entry(
        &mut self,
        callee: NodeId,
        this: NodeId,
        arguments: &[NodeId],
        new_target: Option<NodeId>,
    ) -> Built {
        self.call_entry_with(
            callee,
            this,
            arguments,
            new_target,
            Effects::ALL,
            Types::VALUE,
        )
    }

    pub(super) fn call_entry_with(
        &mut self,
        callee: NodeId,
        this: NodeId,
        arguments: &[NodeId],
        new_target: Option<NodeId>,
        effects: Effects,
        types: Types,
    ) -> Built {
        let info = self.load_cell(callee, INFO);
        let entry = match self
            .as_constant::<FunctionInfo>(info)
            .filter(|info| info.native().is_some())
        {
            Some(native) => self.graph.word(native.entry() as usize as u64),
            None => {
                let offset = 8 * FunctionInfo::ENTRY_POINT_WORD;
                let word = self.load_cell(info, Access::new(offset, Width::Word, Class::VOLATILE));
                self.pure(Op::EntryAddress, &[word])
            }
        };
        let mut inputs = vec![entry, callee, this];
        inputs.extend(arguments);
        inputs.push(new_target.unwrap_or_else(|| self.graph.word(0)));
        self.throwing_call(
            &inputs,
            Some((3, arguments.len() as u32)),
            effects,
            types,
            Op::Call,
        )
    }

    pub(super) fn construct(
        &mut self,
        callee: NodeId,
        new_target: NodeId,
        arguments: &[NodeId],
        site: Site,
    ) -> Built {
        let is_plain_new = callee == new_target;
        let (callee, info) = self.expect_callee(callee, site)?;
        self.construct_known(
            callee,
            info,
            if is_plain_new { callee } else { new_target },
            arguments,
            site.seen.get(),
        )
    }

    fn construct_known(
        &mut self,
        callee: NodeId,
        info: Option<FunctionInfo>,
        new_target: NodeId,
        arguments: &[NodeId],
        count: u32,
    ) -> Built {
        let Some(info) = info.filter(|info| info.is_constructor()) else {
            return self.helper_with(
                helpers::CONSTRUCT,
                &[callee, new_target],
                Some(arguments),
                Op::Call,
            );
        };
        let array = self.info().realm().value(Intrinsic::Array);
        let constructor = self.as_constant::<Function>(callee).map(Value::from);
        if callee == new_target && constructor == array && self.failures() == 0 {
            return self.construct_array(arguments);
        }
        let this = if info.is_base_constructor() {
            self.this_for_new(callee, new_target)?
        } else {
            self.undefined()
        };
        // Inlining a constructor also saves its transitions, and often the object.
        if self.should_inline(info, count.saturating_mul(2)) {
            return self.inline(callee, info, this, arguments, Some(new_target), None);
        }
        let this = self.real(this);
        let types = if info.is_base_constructor() {
            Types::VALUE
        } else {
            Types::OBJECTS
        };
        let result = self.call_entry_with(
            callee,
            this,
            arguments,
            Some(new_target),
            Effects::ALL,
            types,
        )?;
        let is_object = self.pure(Op::Is(Types::OBJECTS), &[result]);
        self.choose(is_object, |_| Ok(result), |_| Ok(this))
    }

    fn this_for_new(&mut self, callee: NodeId, new_target: NodeId) -> Built {
        let constructor = self
            .as_constant::<Function>(new_target)
            .filter(|_| self.failures() < 2);
        let shape = constructor
            .and_then(Function::instance_shape)
            .filter(|shape| shape.slack_countdown() == 0);
        let Some((constructor, shape, prototype)) = constructor
            .zip(shape)
            .and_then(|(constructor, shape)| Some((constructor, shape, shape.prototype()?)))
        else {
            return self.helper(helpers::THIS_FOR_NEW, &[callee, new_target]);
        };
        let actual = self.constructor_prototype(constructor);
        self.guard_constant(actual, prototype, Reason::Unusual)?;
        Ok(self.new_object(shape, &[]))
    }

    pub(super) fn call_with_array(&mut self, callee: NodeId, this: NodeId) -> Built {
        match self
            .known_elements(self.accumulator())
            .filter(|_| self.may_guess())
        {
            Some(arguments) => self.call(callee, this, &arguments, u32::MAX),
            None => self.helper(
                helpers::CALL_WITH_ARRAY,
                &[callee, this, self.accumulator()],
            ),
        }
    }

    pub(super) fn construct_with_array(&mut self, callee: NodeId, new_target: NodeId) -> Built {
        let Some(arguments) = self.known_elements(self.accumulator()) else {
            return self.helper(
                helpers::CONSTRUCT_WITH_ARRAY,
                &[callee, new_target, self.accumulator()],
            );
        };
        let info = self.known_info(callee);
        self.construct_known(callee, info, new_target, &arguments, u32::MAX)
    }

    pub(super) fn call_runtime(&mut self, function: u8, arguments: &[NodeId]) -> Built {
        match (RuntimeFunction::ALL[usize::from(function)], arguments) {
            (RuntimeFunction::GlobalThis, _) => {
                return Ok(self.constant(self.info().realm().global()));
            }
            _ if self.failures() > 0 => {}
            (RuntimeFunction::DerivedResult, &[returned, this])
                if self.is(returned, Types::UNDEFINED) =>
            {
                return self
                    .guard_types(this, Types::OBJECTS, Reason::Uninitialized)
                    .map(|()| this);
            }
            (RuntimeFunction::RequireCoercible, &[value]) => {
                return self
                    .guard_types(value, !Types::NULLISH, Reason::NotObject)
                    .map(|()| value);
            }
            (RuntimeFunction::RequireObject | RuntimeFunction::ToObject, &[value]) => {
                return self
                    .guard_types(value, Types::OBJECTS, Reason::NotObject)
                    .map(|()| value);
            }
            _ => {}
        }
        let flags =
            [function.into(), self.info().strict().into()].map(|word| self.graph.word(word));
        self.helper_with(helpers::CALL_RUNTIME, &flags, Some(arguments), Op::Call)
    }
}
