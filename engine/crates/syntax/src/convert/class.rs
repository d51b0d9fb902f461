//! Classes, converted in the order that [`Class`] gives for their evaluation.

use oxc_ast::ast as js;
use oxc_span::Span;

use super::Converter;
use super::function::Aliases;
use crate::ast::*;
use crate::scope::Usage;

/// A private method's or accessor's function is in a variable named with one of these suffixes.
const METHOD: &str = " method";
const GETTER: &str = " getter";
const SETTER: &str = " setter";

/// What an initialiser function does for one element.
enum Step<'a> {
    Brand(Id<Variable>),
    Field {
        field: &'a js::PropertyDefinition<'a>,
        key: FieldKey<'a>,
    },
    Block(&'a js::StaticBlock<'a>),
}

enum FieldKey<'a> {
    Named(Name),
    Computed(Id<Variable>),
    Private(&'a js::PrivateIdentifier<'a>),
}

/// The instance side or the static side of a class.
struct Side<'a> {
    home: Id<Variable>,
    brand: Option<Id<Variable>>,
    steps: Vec<Step<'a>>,
}

fn exists_at_run_time(element: &js::ClassElement<'_>) -> bool {
    match element {
        js::ClassElement::MethodDefinition(it) => it.value.body.is_some(),
        js::ClassElement::PropertyDefinition(it) => !it.declare && !it.r#type.is_abstract(),
        js::ClassElement::TSIndexSignature(_) => false,
        js::ClassElement::StaticBlock(_) | js::ClassElement::AccessorProperty(_) => true,
    }
}

fn accessor_kind(method: &js::MethodDefinition<'_>) -> (PropertyKind, &'static str) {
    match method.kind {
        js::MethodDefinitionKind::Get => (PropertyKind::Getter, GETTER),
        js::MethodDefinitionKind::Set => (PropertyKind::Setter, SETTER),
        _ => (PropertyKind::Value, METHOD),
    }
}

impl<'a> Converter<'a> {
    pub(super) fn class(&mut self, class: &'a js::Class<'a>) -> Id<Class> {
        self.refuse_decorators(&class.decorators);
        let was_strict = std::mem::replace(&mut self.strict, true);
        let elements: Vec<_> = class
            .body
            .body
            .iter()
            .filter(|it| exists_at_run_time(it))
            .collect();
        self.check_class_elements(&elements);
        if let Some(id) = &class.id {
            self.check_target_name(&id.name, id.span.start);
        }
        let name = class.id.as_ref().map(|it| self.name(it.name.as_str()));
        let scope = self.scopes.enter(ScopeKind::Block);
        let binding = name.map(|name| self.scopes.declare(name, VariableKind::Const));
        let heritage = class
            .heritage
            .as_ref()
            .map(|it| self.expression(&it.expression));

        // The heritage cannot see the private names, so they get an inner scope.
        self.scopes.enter(ScopeKind::Block);
        let home_name = self.name(".home");
        let mut sides = [(); 2].map(|()| Side {
            home: self.class_variable(scope, home_name, VariableKind::Hidden),
            brand: None,
            steps: Vec::new(),
        });
        let brands = self.declare_private_names(scope, &elements, &mut sides);
        let has_fields = elements
            .iter()
            .any(|it| matches!(it, js::ClassElement::PropertyDefinition(it) if !it.r#static));
        let mut aliases = vec![(home_name, sides[0].home)];
        let initializer = (has_fields || sides[0].brand.is_some()).then(|| {
            let name = self.name(".initializer");
            let variable = self.class_variable(scope, name, VariableKind::Hidden);
            aliases.push((name, variable));
            variable
        });
        let constructor = self.constructor(class, &elements, &aliases);
        self.scopes.ast[constructor].name = name.unwrap_or_default();
        for side in &sides {
            self.scopes.initialize(side.home);
        }
        let members: Vec<_> = elements
            .iter()
            .filter_map(|element| self.class_member(scope, element, &mut sides))
            .collect();
        let [instance, statics] = sides;
        let (home, static_home) = (instance.home, statics.home);
        let instance_initializer = initializer.map(|variable| {
            let function = self.initializer(instance, "<instance_members_initializer>", class.span);
            self.scopes.initialize(variable);
            (variable, function)
        });
        if let Some(binding) = binding {
            self.scopes.initialize(binding);
        }
        let static_initializer = (!statics.steps.is_empty())
            .then(|| self.initializer(statics, "<static_initializer>", class.span));
        self.scopes.exit();
        self.scopes.exit();
        self.strict = was_strict;
        let (brands, members) = (self.add_all(brands), self.add_all(members));
        self.add(Class {
            scope,
            brands,
            heritage,
            constructor,
            home,
            static_home,
            members,
            instance_initializer,
            binding,
            static_initializer,
        })
    }

    fn class_variable(
        &mut self,
        class_scope: Id<Scope>,
        name: Name,
        kind: VariableKind,
    ) -> Id<Variable> {
        let variable = self.scopes.declare_unnamed_in(class_scope, name, kind);
        if kind == VariableKind::PrivateSymbol {
            self.scopes.initialize_on_entry(variable);
        }
        variable
    }

    /// The variable for a private name, or with a suffix for its function, and whether it is new.
    fn private_variable(
        &mut self,
        class_scope: Id<Scope>,
        name: &str,
        suffix: &str,
        kind: VariableKind,
    ) -> (Id<Variable>, bool) {
        let name = self.name(format!("#{name}{suffix}"));
        let names = self.scopes.current();
        if let Some(variable) = self.scopes.find_in(names, name) {
            return (variable, false);
        }
        let variable = self.class_variable(class_scope, name, kind);
        self.scopes.bind(names, name, variable);
        (variable, true)
    }

    fn declare_private_names(
        &mut self,
        scope: Id<Scope>,
        elements: &[&'a js::ClassElement<'a>],
        sides: &mut [Side<'a>; 2],
    ) -> Vec<Id<Variable>> {
        let mut brands = Vec::new();
        for element in elements {
            let Some(js::PropertyKey::PrivateIdentifier(private)) = element.property_key() else {
                continue;
            };
            let js::ClassElement::MethodDefinition(method) = element else {
                self.private_variable(scope, &private.name, "", VariableKind::PrivateSymbol);
                continue;
            };
            self.private_variable(
                scope,
                &private.name,
                accessor_kind(method).1,
                VariableKind::Hidden,
            );
            let (symbol, is_new) =
                self.private_variable(scope, &private.name, "", VariableKind::Hidden);
            let side = &mut sides[usize::from(method.r#static)];
            let brand = *side.brand.get_or_insert_with(|| {
                let brand = self.class_variable(
                    scope,
                    self.scopes.ast[symbol].name,
                    VariableKind::PrivateSymbol,
                );
                side.steps.push(Step::Brand(brand));
                brand
            });
            if is_new {
                self.scopes.initialize(symbol);
                self.scopes.use_variable(brand, Usage::Read);
                brands.extend([symbol, brand]);
            }
        }
        brands
    }

    pub(super) fn private_name(
        &mut self,
        identifier: &js::PrivateIdentifier<'a>,
    ) -> Id<PrivateName> {
        let position = identifier.span.start;
        let name = self.name(format!("#{}", identifier.name));
        let scope = self.scopes.find_private_scope(name);
        let [symbol, method, getter, setter] = ["", METHOD, GETTER, SETTER].map(|suffix| {
            let name = self.name(format!("#{}{suffix}", identifier.name));
            let variable = self.scopes.find_in(scope?, name)?;
            Some(self.read(variable, position))
        });
        let symbol = symbol.unwrap_or_else(|| {
            self.fail(
                format!(
                    "Private field '#{}' must be declared in an enclosing class",
                    identifier.name
                ),
                position,
            );
            Expr {
                kind: ExprKind::Undefined,
                position,
            }
        });
        self.add(PrivateName {
            name,
            symbol,
            method,
            getter,
            setter,
        })
    }

    fn constructor(
        &mut self,
        class: &'a js::Class<'a>,
        elements: &[&'a js::ClassElement<'a>],
        aliases: Aliases<'_>,
    ) -> Id<Function> {
        let written = elements.iter().find_map(|element| match element {
            js::ClassElement::MethodDefinition(it) if it.kind.is_constructor() => Some(&it.value),
            _ => None,
        });
        let kind = match (&class.heritage, written) {
            (None, _) => FunctionKind::BaseConstructor,
            (Some(_), Some(_)) => FunctionKind::DerivedConstructor,
            (Some(_), None) => FunctionKind::ForwardingConstructor,
        };
        if let Some(function) = written {
            return self.function(function, kind, class.span, aliases);
        }
        let id = self.start_function(kind, class.span);
        self.enter_function_scope(ScopeKind::Var);
        self.bind_aliases(aliases);
        let body = self.statement_list(|this| {
            if kind.is_derived() {
                let call = this.super_call_with(List::default(), class.span.start);
                let call = this.add(call);
                this.push(StmtKind::Return(Some(call)), class.span.start);
            }
        });
        self.finish_function(body);
        id
    }

    fn class_member(
        &mut self,
        scope: Id<Scope>,
        element: &'a js::ClassElement<'a>,
        sides: &mut [Side<'a>; 2],
    ) -> Option<ClassMember> {
        match element {
            js::ClassElement::MethodDefinition(method) => {
                self.refuse_decorators(&method.decorators);
                let home = sides[usize::from(method.r#static)].home;
                (!method.kind.is_constructor()).then(|| self.method(scope, method, home))
            }
            js::ClassElement::PropertyDefinition(field) => {
                self.refuse_decorators(&field.decorators);
                let mut member = None;
                let key = if let js::PropertyKey::PrivateIdentifier(private) = &field.key {
                    FieldKey::Private(private)
                } else {
                    match self.key(&field.key) {
                        Key::Named(name) => FieldKey::Named(name),
                        Key::Private(_) => return None,
                        Key::Computed(key) => {
                            let variable =
                                self.class_variable(scope, Name::EMPTY, VariableKind::Hidden);
                            self.scopes.initialize(variable);
                            member = Some(ClassMember::FieldKey {
                                variable,
                                key: self.scopes.ast[key],
                            });
                            FieldKey::Computed(variable)
                        }
                    }
                };
                sides[usize::from(field.r#static)]
                    .steps
                    .push(Step::Field { field, key });
                member
            }
            js::ClassElement::StaticBlock(block) => {
                sides[1].steps.push(Step::Block(block));
                None
            }
            js::ClassElement::AccessorProperty(it) => {
                self.fail(
                    "Accessor fields belong to decorators, which are not supported",
                    it.span.start,
                );
                None
            }
            js::ClassElement::TSIndexSignature(_) => None,
        }
    }

    fn method(
        &mut self,
        scope: Id<Scope>,
        method: &'a js::MethodDefinition<'a>,
        home: Id<Variable>,
    ) -> ClassMember {
        let (kind, suffix) = accessor_kind(method);
        let aliases = [(self.name(".home"), home)];
        let mut span = method.span;
        if method.r#static && span.source_text(&self.source.text).starts_with("static") {
            span.start = self.next_token(span.start + "static".len() as u32);
        }
        if let js::PropertyKey::PrivateIdentifier(private) = &method.key {
            let function = self.function(&method.value, FunctionKind::Method, span, &aliases);
            let key = Key::Named(self.name(format!("#{}", private.name)));
            self.name_method(function, kind, key);
            let (variable, _) =
                self.private_variable(scope, &private.name, suffix, VariableKind::Hidden);
            self.scopes.initialize(variable);
            return ClassMember::PrivateMethod { variable, function };
        }
        let key = self.key(&method.key);
        let function = self.function(&method.value, FunctionKind::Method, span, &aliases);
        self.name_method(function, kind, key);
        self.infer_computed_name(function, &method.key);
        ClassMember::Method {
            kind,
            is_static: method.r#static,
            key,
            function,
        }
    }

    fn initializer(&mut self, side: Side<'a>, name: &'static str, span: Span) -> Id<Function> {
        let id = self.start_function(FunctionKind::Initializer, span);
        self.scopes.ast[id].inferred_name = self.name(name);
        self.enter_function_scope(ScopeKind::Var);
        let aliases = [(self.name(".home"), side.home)];
        self.bind_aliases(&aliases);
        let body = self.statement_list(|this| {
            side.steps
                .into_iter()
                .for_each(|step| this.step(step, span.start))
        });
        self.finish_function(body);
        id
    }

    fn step(&mut self, step: Step<'a>, class_start: Position) {
        let (key, value, position) = match step {
            Step::Block(block) => return self.static_block(block),
            Step::Brand(brand) => {
                let symbol = self.read(brand, class_start);
                let name = self.scopes.ast[brand].name;
                let key = self.add(PrivateName {
                    name,
                    symbol,
                    method: None,
                    getter: None,
                    setter: None,
                });
                (
                    Key::Private(key),
                    self.node(ExprKind::Boolean(true), class_start),
                    class_start,
                )
            }
            Step::Field { field, key } => {
                let position = field.span.start;
                let value = self.child_or_undefined(field.value.as_ref(), position);
                let (key, name) = match key {
                    FieldKey::Named(name) => (Key::Named(name), name),
                    FieldKey::Private(private) => {
                        let private = self.private_name(private);
                        (Key::Private(private), self.scopes.ast[private].name)
                    }
                    FieldKey::Computed(variable) => {
                        let key = self.read(variable, position);
                        (Key::Computed(self.add(key)), Name::EMPTY)
                    }
                };
                self.name_anonymous(self.scopes.ast[value], name);
                (key, value, position)
            }
        };
        let this = self.this(Usage::Read, position);
        let this = self.add(this);
        self.push(StmtKind::Field { this, key, value }, position);
    }

    fn static_block(&mut self, block: &'a js::StaticBlock<'a>) {
        let name = self.name("<static_block>");
        self.call_at_once(block.span, name, |this| {
            this.context().is_static_block = true;
            this.statements(&block.body);
        });
    }

    pub(super) fn refuse_decorators(&mut self, decorators: &[js::Decorator<'a>]) {
        if let Some(decorator) = decorators.first() {
            self.fail("Decorators are not supported", decorator.span.start);
        }
    }
}
