//! Loading a graph of modules, and resolving imports to the cells of their exporters.

use rustc_hash::FxHashSet;
use tickscope_bytecode::{Export, ImportName, ImportPhase, ModuleBinding, ModuleInterface};

use super::{Module, Status};
use crate::heap::Word;
use crate::{Cell, IntoKey, JsResult, Key, List, Units, Value, Vm, name};

/// Only WebAssembly modules have a source object, and there are none here.
pub(super) const NO_SOURCE: &str = "A source phase import is not available for this module";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resolution {
    Binding(Cell),
    Namespace { module: Module, deferred: bool },
    Missing,
    Ambiguous,
}

impl Resolution {
    pub(super) fn cell(self, vm: &mut Vm) -> JsResult<Option<Cell>> {
        match self {
            Self::Binding(cell) => Ok(Some(cell)),
            Self::Namespace { module, deferred } => {
                module.filled_namespace_cell(vm, deferred).map(Some)
            }
            Self::Missing | Self::Ambiguous => Ok(None),
        }
    }
}

/// The modules that one resolution has asked, with each name's bits. Nothing polls while
/// it lasts, so it needs no roots.
type Asked = FxHashSet<(Module, u64)>;

/// Links the modules of `graph` that are not linked yet: all of them or, on an error, none.
pub(super) fn link(vm: &mut Vm, graph: List<Module>) -> JsResult<()> {
    let unlinked = || {
        graph
            .iter()
            .filter(|module| module.status() == Status::Unlinked)
    };
    for module in unlinked() {
        module.resolve_imports(vm)?;
    }
    for module in unlinked() {
        if let Some(script) = module.script() {
            let function = script.instantiate(vm, module.bindings().as_slice())?;
            function.call(vm, Value::UNDEFINED, &[Value::TRUE])?;
            module.set_function(Some(function));
        }
    }
    unlinked().for_each(|module| module.set_status(Status::Linked));
    Ok(())
}

impl Module {
    /// This module and all that it needs, but for what has been evaluated.
    pub(super) fn load_graph(self, vm: &mut Vm) -> JsResult<List<Self>> {
        let (graph, pending) = (
            List::new(&mut vm.heap),
            List::from_slice(&mut vm.heap, &[self]),
        );
        let mut seen = FxHashSet::default();
        while let Some(module) = pending.pop() {
            if module.status() == Status::Evaluated || !seen.insert(module) {
                continue;
            }
            graph.push(&mut vm.heap, module);
            module.load_requests(vm)?;
            for (requested, _) in module.dependencies(vm).into_iter().rev() {
                pending.push(&mut vm.heap, requested);
            }
        }
        Ok(graph)
    }

    fn load_requests(self, vm: &mut Vm) -> JsResult<()> {
        let source = self.source(vm);
        while let Some(request) = source.interface().requests.get(self.requested().len()) {
            let index = self.requested().len();
            let attributes: Vec<_> = request
                .attributes
                .iter()
                .map(|(key, value)| (key.to_string(), value.to_string()))
                .collect();
            let loaded = vm.module_loader()?.load(
                vm,
                Some(self.into()),
                &request.specifier.to_string(),
                &attributes,
            )?;
            // The loader may have run code that loaded this module's requests already.
            if self.requested().len() == index {
                self.requested().push(&mut vm.heap, loaded);
            }
        }
        Ok(())
    }

    fn resolve_imports(self, vm: &mut Vm) -> JsResult<()> {
        let source = self.source(vm);
        let interface = source.interface();
        for export in &interface.exports {
            if let Export::Indirect {
                request, import, ..
            } = export
            {
                self.require_import(vm, interface, *request, import)?;
            }
        }
        for (index, binding) in interface.bindings.iter().enumerate() {
            if let ModuleBinding::Import { request, name } = binding {
                let cell = self.require_import(vm, interface, *request, name)?;
                self.bindings().set(index, cell.into());
            }
        }
        Ok(())
    }

    fn require_import(
        self,
        vm: &mut Vm,
        interface: &ModuleInterface,
        request: u32,
        import: &ImportName,
    ) -> JsResult<Cell> {
        let resolution = self.resolve_import(vm, request, import, &mut Asked::default())?;
        resolution.cell(vm)?.ok_or_else(|| {
            let problem = match resolution {
                Resolution::Ambiguous => "contains conflicting star exports for name",
                _ => "does not provide an export named",
            };
            let name = if let ImportName::Named(name) = import {
                name.to_string()
            } else {
                "*".to_owned()
            };
            let specifier = &interface.requests[request as usize].specifier;
            vm.syntax_error(format!(
                "The requested module '{specifier}' {problem} '{name}'"
            ))
        })
    }

    fn resolve_import(
        self,
        vm: &mut Vm,
        request: u32,
        import: &ImportName,
        asked: &mut Asked,
    ) -> JsResult<Resolution> {
        match (self.requested().get(request as usize), import) {
            (None, _) => Ok(Resolution::Missing),
            (Some(module), ImportName::Namespace) => {
                match self.source(vm).interface().requests[request as usize].phase {
                    ImportPhase::Source => Err(vm.syntax_error(NO_SOURCE)),
                    phase => Ok(Resolution::Namespace {
                        module,
                        deferred: phase == ImportPhase::Defer,
                    }),
                }
            }
            (Some(module), ImportName::Named(name)) => {
                let name = Units::from(name).into_key(vm);
                module.resolve_export(vm, name, asked)
            }
        }
    }

    /// The modules that it has an `export *` from.
    pub(super) fn star_exporters(self, vm: &Vm) -> Vec<Self> {
        let source = self.source(vm);
        // The compiler lists them last.
        let stars = source
            .interface()
            .exports
            .iter()
            .rev()
            .map_while(|export| match export {
                Export::Star { request } => self.requested().get(*request as usize),
                _ => None,
            });
        stars.collect()
    }

    /// ResolveExport.
    pub(super) fn resolve_export(
        self,
        vm: &mut Vm,
        name: Key,
        asked: &mut Asked,
    ) -> JsResult<Resolution> {
        vm.check_stack()?;
        let entry = self
            .exports()
            .ordinary_own_property(vm, name)
            .map(|property| property.value);
        if let Some(cell) = entry.and_then(Value::cast) {
            return Ok(Resolution::Binding(cell));
        }
        if !asked.insert((self, name.to_word())) {
            return Ok(Resolution::Missing);
        }
        let source = self.source(vm);
        let export = entry
            .and_then(Value::as_smi)
            .map(|index| &source.interface().exports[index as usize]);
        if let Some(Export::Indirect {
            request, import, ..
        }) = export
        {
            return self.resolve_import(vm, *request, import, asked);
        }
        let mut found = Resolution::Missing;
        if name.is(vm, name!("default")) {
            return Ok(found);
        }
        for module in self.star_exporters(vm) {
            match module.resolve_export(vm, name, asked)? {
                Resolution::Missing => {}
                resolution if found == Resolution::Missing || found == resolution => {
                    found = resolution
                }
                _ => return Ok(Resolution::Ambiguous),
            }
        }
        Ok(found)
    }
}
