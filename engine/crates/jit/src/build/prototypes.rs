//! Prototypes, and `instanceof`.

use tickscope_vm::ic::{Entry, Handler, Site, State};
use tickscope_vm::{Attributes, Function, IntoKey, Intrinsic, Object, Value, name};

use super::{Builder, Built};
use crate::graph::{NodeId, Op, Reason, Types};
use crate::runtime::helpers;

impl Builder<'_> {
    pub(super) fn get_prototype(&mut self, object: NodeId) -> Built {
        if let Some(known) = self
            .as_constant::<Object>(object)
            .filter(|_| self.failures() == 0)
            && let Some(prototype) = known.prototype()
        {
            let actual = self.prototype_of(object);
            return self.guard_constant(actual, prototype, Reason::Unusual);
        }
        let prototype = self.prototype_of(object);
        let has_none = self.pure(Op::IsZero, &[prototype]);
        self.choose(
            has_none,
            |builder| Ok(builder.constant(Value::NULL)),
            |_| Ok(prototype),
        )
    }

    /// The `prototype` of a JavaScript constructor that has been given its properties.
    pub(super) fn constructor_prototype(&mut self, constructor: Function) -> NodeId {
        let key = name!("prototype").into_key(self.vm);
        if let Some(fixed) = constructor
            .own_prototype()
            .filter(|_| constructor.info().is_class_constructor())
        {
            return self.constant(fixed);
        }
        let constructor = self.constant(constructor);
        self.load_property(
            constructor,
            key,
            Function::PROTOTYPE_SLOT,
            false,
            Types::VALUE,
        )
    }

    pub(super) fn instance_of(&mut self, value: NodeId, target: NodeId, site: Site) -> Built {
        self.require_feedback(site)?;
        let default = self
            .info()
            .realm()
            .value(Intrinsic::FunctionPrototypeHasInstance);
        let is_default =
            |entry: &Entry| entry.handler.get() == Handler::Constant && entry.data.get() == default;
        let is_ordinary = matches!(site.state.get(), State::Monomorphic | State::Polymorphic)
            && site.entries().all(is_default);
        if is_ordinary && self.failures() < 2 {
            let (cases, _) = self.cases(site, None);
            self.guard_assumptions()?;
            self.guard_shape(
                target,
                &cases
                    .into_iter()
                    .flat_map(|case| case.shapes)
                    .collect::<Vec<_>>(),
            )?;
            if let Some(prototype) = self.known_prototype(target) {
                return self.inherits_from(value, prototype);
            }
            let result = self.helper(helpers::ORDINARY_INSTANCE_OF, &[value, target])?;
            return self
                .guard_present(result, Reason::Unusual, Some(target))
                .map(|()| result);
        }
        let [owner, entry] = self.site_words(site);
        self.helper(helpers::INSTANCE_OF, &[owner, entry, value, target])
    }

    /// The `prototype` that `instanceof` looks for, if the target is a constant constructor.
    fn known_prototype(&mut self, target: NodeId) -> Option<NodeId> {
        let constructor = self.as_constant::<Function>(target)?;
        if constructor.own_prototype().is_some() {
            return Some(self.constructor_prototype(constructor));
        }
        let is_plain = constructor.bound_target().is_none() && constructor.exotic().is_none();
        let found = constructor
            .shape()
            .find(name!("prototype").into_key(self.vm))?;
        let is_fixed = is_plain && found.attributes == Attributes::FROZEN;
        let prototype = constructor.slot(found.place).filter(|_| is_fixed)?;
        Some(self.constant(prototype))
    }

    fn inherits_from(&mut self, value: NodeId, prototype: NodeId) -> Built {
        self.guard_types(prototype, Types::OBJECTS, Reason::Unusual)?;
        let is_object = self.pure(Op::Is(Types::OBJECTS), &[value]);
        let of_object = |builder: &mut Self| {
            let first = builder.prototype_of(value);
            let is_direct = builder.pure(Op::Same, &[first, prototype]);
            builder.choose(
                is_direct,
                |builder| Ok(builder.graph.boolean(true)),
                |builder| {
                    let result = builder.helper(helpers::INHERITS_FROM, &[value, prototype])?;
                    builder
                        .guard_present(result, Reason::Unusual, Some(value))
                        .map(|()| result)
                },
            )
        };
        self.choose(is_object, of_object, |builder| {
            Ok(builder.graph.boolean(false))
        })
    }
}
