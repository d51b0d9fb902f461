//! The global environment: declaring its bindings, and reaching them without a cache.

use tickscope_bytecode::{GlobalDeclarations, Text};

use crate::{Attributes, Descriptor, IntoKey, JsResult, Key, Property, Thrown, Units, Value, Vm};

impl Vm {
    fn key_of(&mut self, name: &Text) -> Key {
        Units::from(name).into_key(self)
    }

    pub(crate) fn global_lexical(&mut self, key: Key) -> Option<Property> {
        self.realm().lexicals().ordinary_own_property(self, key)
    }

    fn own_global(&mut self, key: Key) -> Option<Property> {
        self.global().ordinary_own_property(self, key)
    }

    /// GlobalDeclarationInstantiation, and the same part of EvalDeclarationInstantiation.
    pub(crate) fn declare_globals(
        &mut self,
        declared: &GlobalDeclarations,
        deletable: bool,
    ) -> JsResult<()> {
        self.check_declarations(declared)?;
        let (global, lexicals) = (self.global(), self.realm().lexicals());
        let mut attributes = Attributes::WRITABLE | Attributes::ENUMERABLE;
        attributes.set(Attributes::CONFIGURABLE, deletable);
        for name in declared
            .annex_b
            .iter()
            .chain(&declared.functions)
            .chain(&declared.variables)
        {
            let key = self.key_of(name);
            let is_free = self.global_lexical(key).is_none() && self.own_global(key).is_none();
            if is_free && global.shape().is_extensible() {
                global.put(self, key, Value::UNDEFINED, attributes);
            }
        }
        for (names, attributes) in [
            (&declared.lets, Attributes::WRITABLE),
            (&declared.consts, Attributes::FROZEN),
        ] {
            for name in names {
                lexicals.put(self, Units::from(name), Value::UNINITIALIZED, attributes);
            }
        }
        Ok(())
    }

    fn check_declarations(&mut self, declared: &GlobalDeclarations) -> JsResult<()> {
        let lexical = declared
            .lets
            .iter()
            .chain(&declared.consts)
            .map(|name| (name, true));
        let variables = || declared.functions.iter().chain(&declared.variables);
        for (name, is_lexical) in lexical.chain(variables().map(|name| (name, false))) {
            let key = self.key_of(name);
            let is_restricted = self
                .own_global(key)
                .is_some_and(|property| !property.is_configurable());
            if self.global_lexical(key).is_some() || is_lexical && is_restricted {
                return Err(
                    self.syntax_error(format!("Identifier '{name}' has already been declared"))
                );
            }
        }
        for (index, name) in variables().enumerate() {
            let key = self.key_of(name);
            let is_allowed = match self.own_global(key) {
                None => self.global().shape().is_extensible(),
                Some(_) if index >= declared.functions.len() => true,
                Some(property) => {
                    property.is_configurable() || property.is_writable() && property.is_enumerable()
                }
            };
            if !is_allowed {
                return Err(self.type_error(format!("Cannot declare global '{name}'")));
            }
        }
        Ok(())
    }

    /// CreateGlobalFunctionBinding.
    pub(crate) fn initialize_global_function(
        &mut self,
        key: Key,
        function: Value,
        deletable: bool,
    ) -> JsResult<()> {
        let mut descriptor = Descriptor::of_value(function);
        if self.own_global(key).is_none_or(Property::is_configurable) {
            descriptor.writable = Some(true);
            descriptor.enumerable = Some(true);
            descriptor.configurable = Some(deletable);
        }
        self.global().define_or_throw(self, key, descriptor)
    }

    pub(crate) fn initialize_global_lexical(&mut self, key: Key, value: Value) {
        let lexicals = self.realm().lexicals();
        if let Some(found) = lexicals.shape().find(key) {
            lexicals.write_property(self, key, found, value);
        }
    }

    #[cold]
    pub fn uninitialized_error(&mut self, name: impl std::fmt::Display) -> Thrown {
        let name = name.to_string();
        if name == "this" {
            return self.reference_error(
                "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
            );
        }
        self.reference_error(format!("Cannot access '{name}' before initialization"))
    }

    /// `None` if there is no such global.
    pub(crate) fn get_global(&mut self, key: Key) -> JsResult<Option<Value>> {
        match self.global_lexical(key).map(|property| property.value) {
            Some(Value::UNINITIALIZED) => Err(self.uninitialized_error(key)),
            Some(value) => Ok(Some(value)),
            None if self.global().has_property(self, key)? => {
                self.global().get(self, key).map(Some)
            }
            None => Ok(None),
        }
    }

    pub(crate) fn set_global(&mut self, key: Key, value: Value, strict: bool) -> JsResult<()> {
        if let Some(property) = self.global_lexical(key) {
            if property.value == Value::UNINITIALIZED {
                return Err(self.uninitialized_error(key));
            }
            if !property.is_writable() {
                return Err(self.type_error("Assignment to constant variable."));
            }
            self.initialize_global_lexical(key, value);
            return Ok(());
        }
        let global = self.global();
        if !global.has_property(self, key)? && strict {
            return Err(self.reference_error(format!("{key} is not defined")));
        }
        Value::from(global).assign(self, key, value, strict)
    }
}

impl Value {
    /// PutValue on a property of this value.
    pub fn assign(self, vm: &mut Vm, key: Key, value: Self, strict: bool) -> JsResult<()> {
        if self.is_nullish() {
            return Err(vm.type_error(format!(
                "Cannot set properties of {self:?} (setting '{key}')"
            )));
        }
        if !self
            .to_object(vm)?
            .set_with_receiver(vm, key, value, self)?
            && strict
        {
            return Err(vm.assignment_error(self, key));
        }
        Ok(())
    }
}
