//! The tree as indented text, for `--print-ast`.

use crate::ast::*;

/// Deeper nodes are indented no further, so that long chains take linear space.
const MAX_INDENT: usize = 100;

enum Node {
    Expr(Expr),
    Stmt(Stmt),
    Function(Id<Function>),
    Line(String, Vec<Node>),
}

fn line(text: impl Into<String>, children: impl IntoIterator<Item = Node>) -> Node {
    Node::Line(text.into(), children.into_iter().collect())
}

/// A heading over `children`, unless there are none.
fn group(text: &str, children: impl IntoIterator<Item = Node>) -> Option<Node> {
    let children: Vec<_> = children.into_iter().collect();
    (!children.is_empty()).then(|| line(text, children))
}

impl Ast {
    /// One node on each line, with where scope analysis has put each variable.
    pub fn print(&self) -> String {
        let mut text = String::new();
        let mut pending = vec![(0, Node::Function(self.root()))];
        while let Some((depth, node)) = pending.pop() {
            match node {
                Node::Expr(expr) => pending.push((depth, self.describe_expression(expr))),
                Node::Stmt(statement) => pending.push((depth, self.describe_statement(statement))),
                Node::Function(id) => pending.push((depth, self.describe_function(&self[id]))),
                Node::Line(heading, children) => {
                    text.extend(
                        std::iter::repeat_n("  ", depth.min(MAX_INDENT)).chain([&*heading, "\n"]),
                    );
                    pending.extend(children.into_iter().rev().map(|child| (depth + 1, child)));
                }
            }
        }
        text
    }

    fn shown(&self, name: Name) -> std::str::EscapeDebug<'_> {
        self.names.text(name).escape_debug()
    }

    fn child(&self, id: Id<Expr>) -> Node {
        Node::Expr(self[id])
    }

    fn expression_nodes(&self, list: List<Expr>) -> impl Iterator<Item = Node> {
        self[list].iter().copied().map(Node::Expr)
    }

    fn statement_nodes(&self, list: List<Stmt>) -> impl Iterator<Item = Node> {
        self[list].iter().copied().map(Node::Stmt)
    }

    fn scope_nodes(&self, scope: Id<Scope>) -> impl Iterator<Item = Node> {
        let variables = self[self[scope].variables].iter().map(|&id| {
            let variable = self[id];
            let storage = match (variable.used, variable.in_cell) {
                (false, _) => "unused",
                (true, true) => "in a cell",
                (true, false) => "in a register",
            };
            line(
                format!(
                    "{:?} {} ({storage})",
                    variable.kind,
                    self.shown(variable.name)
                ),
                [],
            )
        });
        let hoisted = self[self[scope].hoisted]
            .iter()
            .map(|it| line("Hoisted", [it.target, it.value].map(Node::Expr)));
        group("variables", variables).into_iter().chain(hoisted)
    }

    fn block_nodes(&self, block: Block) -> impl Iterator<Item = Node> {
        self.scope_nodes(block.scope)
            .chain(self.statement_nodes(block.body))
    }

    fn describe_function(&self, function: &Function) -> Node {
        let flags = [
            (function.strict, " strict"),
            (function.is_async, " async"),
            (function.is_generator, " generator"),
        ];
        let flags: String = flags
            .into_iter()
            .filter_map(|(is_set, flag)| is_set.then_some(flag))
            .collect();
        let captures = self[function.captures]
            .iter()
            .map(|&id| line(self.shown(self[id].name).to_string(), []));
        let head = [
            group("captures", captures),
            group("parameters", self.expression_nodes(function.parameters)),
        ];
        let outer_scope = function
            .body_scope
            .into_iter()
            .flat_map(|_| self.scope_nodes(function.scope));
        let children = head
            .into_iter()
            .flatten()
            .chain(outer_scope)
            .chain(self.block_nodes(function.block()));
        line(
            format!(
                "Function \"{}\" ({:?}{flags})",
                self.shown(function.name),
                function.kind
            ),
            children,
        )
    }

    fn keyed(&self, heading: String, key: Key, value: Node) -> Node {
        match key {
            Key::Named(name) => line(format!("{heading} {}", self.shown(name)), [value]),
            Key::Private(name) => line(
                format!("{heading} {}", self.shown(self[name].name)),
                [value],
            ),
            Key::Computed(key) => line(heading, [self.child(key), value]),
        }
    }

    fn describe_class(&self, class: &Class) -> Node {
        let members = self[class.members].iter().map(|member| match *member {
            ClassMember::Method {
                is_static,
                key,
                function,
                ..
            } => self.keyed(
                if is_static { "StaticMethod" } else { "Method" }.to_owned(),
                key,
                Node::Function(function),
            ),
            ClassMember::PrivateMethod { function, .. } => {
                line("PrivateMethod", [Node::Function(function)])
            }
            ClassMember::FieldKey { key, .. } => line("FieldKey", [Node::Expr(key)]),
        });
        let head = [
            group("extends", class.heritage.map(Node::Expr)),
            Some(Node::Function(class.constructor)),
        ];
        let fields = group(
            "fields",
            class
                .instance_initializer
                .map(|(_, function)| Node::Function(function)),
        );
        let statics = group("static", class.static_initializer.map(Node::Function));
        line(
            "Class",
            head.into_iter()
                .flatten()
                .chain(members)
                .chain(fields)
                .chain(statics),
        )
    }

    fn describe_expression(&self, expr: Expr) -> Node {
        use ExprKind as E;
        let over =
            |heading: &str, ids: &[Id<Expr>]| line(heading, ids.iter().map(|&id| self.child(id)));
        let named = |heading: &str, name, ids: &[Id<Expr>]| {
            over(&format!("{heading} {}", self.shown(name)), ids)
        };
        let call = |heading: &str, callee, arguments| {
            line(
                heading,
                Vec::from_iter(callee)
                    .into_iter()
                    .chain(self.expression_nodes(arguments)),
            )
        };
        match expr.kind {
            kind @ (E::Undefined | E::Null | E::Hole | E::ImportMeta | E::Pending(_)) => {
                line(format!("{kind:?}"), [])
            }
            E::Boolean(value) => line(format!("Boolean {value}"), []),
            E::Integer(value) => line(format!("Number {value}"), []),
            E::Number(number) => line(format!("Number {:?}", self[number]), []),
            E::BigInt(digits) => named("BigInt", digits, &[]),
            E::String(name) => line(format!("String \"{}\"", self.shown(name)), []),
            E::RegExp { pattern, flags } => line(
                format!("RegExp \"{}\" {}", self.shown(pattern), self.shown(flags)),
                [],
            ),
            E::Template(parts) => line("Template", self.expression_nodes(parts)),
            E::TemplateObject(parts) => line(
                "TemplateObject",
                self[parts].iter().map(|part| named("Raw", part.raw, &[])),
            ),
            E::Variable { variable, checked } => named(
                if checked {
                    "CheckedVariable"
                } else {
                    "Variable"
                },
                self[variable].name,
                &[],
            ),
            E::Global(name) => named("Global", name, &[]),
            E::Dynamic(id) => named("Dynamic", self[id].name, &[]),
            E::Array(items) => line("Array", self.expression_nodes(items)),
            E::Object { properties, .. } => {
                let properties = self[properties].iter().map(|it| match it.kind {
                    PropertyKind::Spread => line("Spread", [Node::Expr(it.value)]),
                    kind => self.keyed(format!("{kind:?}"), it.key, Node::Expr(it.value)),
                });
                line("Object", properties)
            }
            E::Spread(value) => over("Spread", &[value]),
            E::Default { target, value } => over("Default", &[target, value]),
            E::Function(function) => Node::Function(function),
            E::Class(class) => self.describe_class(&self[class]),
            E::Unary(op, operand) => over(&format!("{op:?}"), &[operand]),
            E::Update {
                increment,
                prefix,
                target,
            } => {
                let (order, step) = (
                    if prefix { "Pre" } else { "Post" },
                    if increment { "Increment" } else { "Decrement" },
                );
                over(&format!("{order}{step}"), &[target])
            }
            E::Binary(op, left, right) => over(&format!("{op:?}"), &[left, right]),
            E::Logical(op, left, right) => over(&format!("{op:?}"), &[left, right]),
            E::Conditional {
                test,
                then,
                otherwise,
            } => over("Conditional", &[test, then, otherwise]),
            E::Assign { target, value } => over("Assign", &[target, value]),
            E::CompoundAssign { op, target, value } => {
                over(&format!("Assign{op:?}"), &[target, value])
            }
            E::LogicalAssign { op, target, value } => {
                over(&format!("Assign{op:?}"), &[target, value])
            }
            E::Sequence(items) => line("Sequence", self.expression_nodes(items)),
            E::Member { object, name } => named("Member", name, &[object]),
            E::Index { object, key } => over("Index", &[object, key]),
            E::PrivateMember { object, name } => named("Member", self[name].name, &[object]),
            E::PrivateIn { object, name } => named("In", self[name].name, &[object]),
            E::SuperMember { key, .. } => over("SuperMember", &[key]),
            E::Call { callee, arguments } => call("Call", Some(self.child(callee)), arguments),
            E::New { callee, arguments } => call("New", Some(self.child(callee)), arguments),
            E::SuperCall(id) => call("SuperCall", None, self[id].arguments),
            E::EvalCall(id) => call("EvalCall", None, self[id].arguments),
            E::Chain(links) => over("Chain", &[links]),
            E::Optional(operand) => over("Optional", &[operand]),
            E::Yield(value) => over("Yield", &[value]),
            E::YieldAll(value) => over("YieldAll", &[value]),
            E::Await(value) => over("Await", &[value]),
            E::Import {
                specifier, options, ..
            } => over("Import", &[specifier, options]),
        }
    }

    fn describe_statement(&self, statement: Stmt) -> Node {
        use StmtKind as S;
        let body = |heading, list| group(heading, self.statement_nodes(list));
        let part = |heading, value: Option<Expr>| group(heading, value.map(Node::Expr));
        let parts =
            |heading: &str, parts: [Option<Node>; 3]| line(heading, parts.into_iter().flatten());
        let jump = |heading: &str, label: Option<Name>| {
            line(
                label.map_or(heading.to_owned(), |it| {
                    format!("{heading} {}", self.shown(it))
                }),
                [],
            )
        };
        match statement.kind {
            S::Expression(value) => self.child(value),
            S::Declare {
                binding,
                target,
                value,
            } => line(
                format!("{binding:?}"),
                [self.child(target), self.child(value)],
            ),
            S::Block(block) => line("Block", self.block_nodes(block)),
            S::If {
                test,
                then,
                otherwise,
            } => parts(
                "If",
                [
                    Some(self.child(test)),
                    body("then", then),
                    body("else", otherwise),
                ],
            ),
            S::Loop(id) => {
                let it = self[id];
                let heading = if it.test_first { "Loop" } else { "DoWhile" };
                parts(
                    heading,
                    [
                        part("test", it.test),
                        part("update", it.update),
                        body("body", it.body),
                    ],
                )
            }
            S::ForEach(id) => {
                let it = self[id];
                let head = self
                    .scope_nodes(it.scope)
                    .chain([it.target, it.subject].map(Node::Expr));
                line(
                    format!("For{:?}", it.kind),
                    head.chain(body("body", it.body)),
                )
            }
            S::Switch(id) => {
                let cases = self[self[id].cases].iter().map(|case| match case.test {
                    Some(test) => line(
                        "Case",
                        [Node::Expr(test)]
                            .into_iter()
                            .chain(body("body", case.body)),
                    ),
                    None => line("Default", body("body", case.body)),
                });
                line(
                    "Switch",
                    [Node::Expr(self[id].subject)]
                        .into_iter()
                        .chain(self.scope_nodes(self[id].scope))
                        .chain(cases),
                )
            }
            S::Try(id) => {
                let it = self[id];
                let catch = it.catch.map(|it| {
                    line(
                        "catch",
                        part("parameter", it.parameter)
                            .into_iter()
                            .chain(self.block_nodes(it.block)),
                    )
                });
                parts(
                    "Try",
                    [
                        body("body", it.body),
                        catch,
                        it.finally.and_then(|block| body("finally", block)),
                    ],
                )
            }
            S::With { object, body } => line(
                "With",
                [self.child(object)]
                    .into_iter()
                    .chain(self.statement_nodes(body.body)),
            ),
            S::Labeled { label, body } => line(
                format!("Labeled {}", self.shown(label)),
                self.statement_nodes(body),
            ),
            S::Break(label) => jump("Break", label),
            S::Continue(label) => jump("Continue", label),
            S::Return(value) => line("Return", value.map(|value| self.child(value))),
            S::Throw(value) => line("Throw", [self.child(value)]),
            S::BlockFunction(id) => line(
                "BlockFunction",
                self[id]
                    .target
                    .into_iter()
                    .chain([self[id].value])
                    .map(Node::Expr),
            ),
            S::Field { key, value, .. } => self.keyed("Field".to_owned(), key, self.child(value)),
        }
    }
}
