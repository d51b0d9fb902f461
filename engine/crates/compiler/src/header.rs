//! What the VM knows of a script and its functions before any has bytecode.

use rustc_hash::FxHashMap;
use tickscope_bytecode::{
    self as bytecode, Export, FunctionHeader, FunctionId, GlobalDeclarations, ImportName,
    ModuleBinding, ModuleInterface, ModuleRequest, ScriptHeader, Text,
};
use tickscope_syntax::ast::{
    Ast, DeclarationKind, ExportSource, ExprKind, Function, FunctionKind, Id, Imported, Module,
    Name,
};

pub(crate) fn text(ast: &Ast, name: Name) -> Text {
    ast.names
        .ill_formed(name)
        .map_or_else(|| ast.names.text(name).into(), Text::from_units)
}

pub(crate) fn script_header(ast: &Ast) -> ScriptHeader {
    ScriptHeader {
        top_level: function_header(ast, ast.root()),
        function_count: ast.functions().len() as u32,
        globals: global_declarations(ast),
        module: ast
            .module
            .as_ref()
            .map(|module| module_interface(ast, module)),
    }
}

pub(crate) fn function_header(ast: &Ast, id: Id<Function>) -> FunctionHeader {
    let function = &ast[id];
    let kind = match function.kind {
        _ if function.is_async && function.is_generator => bytecode::FunctionKind::AsyncGenerator,
        _ if function.is_async => bytecode::FunctionKind::Async,
        _ if function.is_generator => bytecode::FunctionKind::Generator,
        FunctionKind::Normal => bytecode::FunctionKind::Normal,
        FunctionKind::BaseConstructor => bytecode::FunctionKind::BaseConstructor,
        kind if kind.is_derived() => bytecode::FunctionKind::DerivedConstructor,
        _ => bytecode::FunctionKind::Method,
    };
    let required = ast[function.parameters]
        .iter()
        .take_while(|it| !matches!(it.kind, ExprKind::Default { .. } | ExprKind::Spread(_)));
    FunctionHeader {
        id: FunctionId(id.index() as u32),
        kind,
        strict: function.strict,
        name: text(ast, function.name),
        inferred_name: (function.inferred_name != Name::EMPTY)
            .then(|| text(ast, function.inferred_name)),
        length: required.count() as u32,
        start: function.start,
        end: function.end,
    }
}

fn global_declarations(ast: &Ast) -> GlobalDeclarations {
    let mut globals = GlobalDeclarations::default();
    if ast.declaration_object.is_some() {
        return globals;
    }
    for declaration in &ast.declarations {
        let names = match declaration.kind {
            DeclarationKind::Var => &mut globals.variables,
            DeclarationKind::Function => &mut globals.functions,
            DeclarationKind::BlockFunction => &mut globals.annex_b,
            DeclarationKind::Let => &mut globals.lets,
            DeclarationKind::Const => &mut globals.consts,
        };
        names.push(text(ast, declaration.name));
    }
    globals
}

fn module_interface(ast: &Ast, module: &Module) -> ModuleInterface {
    let root = &ast[ast.root()];
    let variables = &ast[root.captures];
    let binding_of: FxHashMap<_, _> = variables.iter().copied().zip(0..).collect();
    let import_name = |source: Imported| {
        source.name.map_or(ImportName::Namespace, |name| {
            ImportName::Named(text(ast, name))
        })
    };
    let mut bindings: Vec<_> = variables
        .iter()
        .map(|&it| ModuleBinding::Local {
            constant: !ast[it].reassigned,
        })
        .collect();
    for import in &module.imports {
        let binding = ModuleBinding::Import {
            request: import.source.request,
            name: import_name(import.source),
        };
        bindings[binding_of[&import.variable] as usize] = binding;
    }
    let named = module.exports.iter().map(|export| {
        let name = text(ast, export.name);
        match export.source {
            ExportSource::Local(variable) => Export::Local {
                name,
                binding: binding_of[&variable],
            },
            ExportSource::Indirect(source) => Export::Indirect {
                name,
                request: source.request,
                import: import_name(source),
            },
        }
    });
    let requests = module.requests.iter().map(|request| ModuleRequest {
        specifier: text(ast, request.specifier),
        phase: request.phase,
        attributes: request
            .attributes
            .iter()
            .map(|&(key, value)| (text(ast, key), text(ast, value)))
            .collect(),
    });
    ModuleInterface {
        requests: requests.collect(),
        bindings,
        exports: named
            .chain(
                module
                    .star_exports
                    .iter()
                    .map(|&request| Export::Star { request }),
            )
            .collect(),
        has_top_level_await: root.is_async,
    }
}
