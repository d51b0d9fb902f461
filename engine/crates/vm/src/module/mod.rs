//! ES modules. The host finds and parses them; this links and evaluates them.
//!
//! Every binding is a [`Cell`] from the moment its module exists. An import is the exporter's own
//! cell, so linking only has to find cells, and needs no care for cycles.

mod defer;
mod evaluate;
mod import;
mod link;
mod namespace;

use std::rc::Rc;

use tickscope_bytecode::{Export, ImportPhase, ModuleBinding, ModuleInterface};

use crate::{
    Attributes, Cell, Function, JsResult, JsString, List, Object, Promise, Script, ScriptData,
    Units, Value, Vm, heap_struct, name, word_enum,
};

pub(crate) use evaluate::ASYNC_MODULE_SETTLED;
pub(crate) use import::IMPORT_STEPS;
pub(crate) use namespace::NamespaceMethods;

/// How the host finds modules.
pub trait ModuleLoader {
    /// `referrer` is the [`Script::owner`] of the importing code. The same request must give the
    /// same module each time.
    fn load(
        &self,
        vm: &mut Vm,
        referrer: Option<Value>,
        specifier: &str,
        attributes: &[(String, String)],
    ) -> JsResult<Module>;

    /// Fills in a module's `import.meta`, the first time that it is used.
    fn initialize_import_meta(&self, vm: &mut Vm, module: Module, meta: Object) -> JsResult<()>;

    /// The body of a module starts to run, for a host that times it.
    fn enter_body(&self, _vm: &mut Vm, _module: Module) {}

    /// That body has ended, thrown, or reached its first `await`.
    fn leave_body(&self, _vm: &mut Vm) {}
}

#[derive(Default)]
struct InstalledLoader(Option<Rc<dyn ModuleLoader>>);

impl Vm {
    /// A snapshot does not keep the loader.
    pub fn set_module_loader(&mut self, loader: Rc<dyn ModuleLoader>) {
        self.extension::<InstalledLoader>().0 = Some(loader);
    }

    fn module_loader(&mut self) -> JsResult<Rc<dyn ModuleLoader>> {
        let loader = self.extension::<InstalledLoader>().0.clone();
        loader.ok_or_else(|| self.type_error("Modules cannot be loaded here"))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum Status {
    Unlinked,
    Linked,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

word_enum!(Status);

heap_struct! {
    /// A source text module, or without a script a synthetic one.
    pub struct Module {
        pub script: Option<Script>,
        /// The host's own, such as a path.
        pub host_data: Value,
        status: Status,
        /// The modules that its requests have been resolved to so far.
        requested: List<Module>,
        /// The captures of its function. An import's entry is filled in by linking.
        bindings: List,
        /// By name: the cell of a local export, or the index of an indirect one in the interface.
        exports: Object,
        /// Its code, or what gives a synthetic module's values.
        function: Option<Function>,
        /// These hold undefined until the namespace is asked for.
        namespace_cell: Cell,
        deferred_namespace_cell: Cell,
        meta: Option<Object>,
        /// What its evaluation threw.
        error: Option<Value>,
        ancestor_index: u32,
        cycle_root: Option<Module>,
        /// Its turn among the modules that wait, counting from one; zero unless it waits.
        async_order: u32,
        pending_dependencies: u32,
        async_parents: List<Module>,
        /// The promise of an evaluation that started from it.
        evaluation: Option<Promise>,
    }
}

static NO_INTERFACE: ModuleInterface = ModuleInterface {
    requests: Vec::new(),
    bindings: Vec::new(),
    exports: Vec::new(),
    has_top_level_await: false,
};

/// Keeps a module's interface at hand while the VM is borrowed.
struct Source(Option<Rc<ScriptData>>);

impl Source {
    fn interface(&self) -> &ModuleInterface {
        self.0
            .as_ref()
            .and_then(|data| data.compiled.header().module.as_ref())
            .unwrap_or(&NO_INTERFACE)
    }
}

impl Module {
    fn new(vm: &mut Vm, script: Option<Script>, function: Option<Function>) -> Self {
        let fields = ModuleFields {
            script,
            host_data: Value::UNDEFINED,
            status: Status::Unlinked,
            requested: List::new(&mut vm.heap),
            bindings: List::new(&mut vm.heap),
            exports: Object::with_prototype(vm, None),
            function,
            namespace_cell: Cell::new(vm, Value::UNDEFINED, true),
            deferred_namespace_cell: Cell::new(vm, Value::UNDEFINED, true),
            meta: None,
            error: None,
            ancestor_index: 0,
            cycle_root: None,
            async_order: 0,
            pending_dependencies: 0,
            async_parents: List::new(&mut vm.heap),
            evaluation: None,
        };
        Self::create(&mut vm.heap, fields)
    }

    /// The module of a script that was parsed as one. It becomes the script's owner.
    pub fn from_script(vm: &mut Vm, script: Script) -> Self {
        let module = Self::new(vm, Some(script), None);
        script.set_owner(Some(module.into()));
        let source = module.source(vm);
        for binding in &source.interface().bindings {
            let cell = match *binding {
                ModuleBinding::Local { constant } => {
                    Cell::new(vm, Value::UNINITIALIZED, constant).into()
                }
                ModuleBinding::Import { .. } => Value::UNDEFINED,
            };
            module.bindings().push(&mut vm.heap, cell);
        }
        for (export, index) in source.interface().exports.iter().zip(0..) {
            let (name, entry) = match export {
                Export::Local { name, binding } => {
                    (name, module.bindings().as_slice()[*binding as usize])
                }
                Export::Indirect { name, .. } => (name, Value::smi(index)),
                Export::Star { .. } => continue,
            };
            module
                .exports()
                .put(vm, Units::from(name), entry, Attributes::DEFAULT);
        }
        module
    }

    /// A module without source. When its turn to be evaluated comes, `body` is called with its
    /// host data, and the properties of the result that have these names become its exports.
    pub fn synthetic(vm: &mut Vm, names: &[JsString], body: Option<Function>) -> Self {
        let module = Self::new(vm, None, body);
        for &name in names {
            let cell = Cell::new(vm, Value::UNDEFINED, true);
            module.exports().put(vm, name, cell, Attributes::DEFAULT);
        }
        module
    }

    /// A module whose only export is a default, as for JSON.
    pub fn with_default(vm: &mut Vm, value: Value) -> Self {
        let module = Self::new(vm, None, None);
        let cell = Cell::new(vm, value, true);
        module
            .exports()
            .put(vm, name!("default"), cell, Attributes::DEFAULT);
        module
    }

    fn source(self, vm: &Vm) -> Source {
        Source(self.script().map(|script| script.data(vm)))
    }

    /// The modules that it needs, with how far it takes each. Only the heap keeps them alive.
    fn dependencies(self, vm: &Vm) -> Vec<(Self, ImportPhase)> {
        let source = self.source(vm);
        let phases = source
            .interface()
            .requests
            .iter()
            .map(|request| request.phase);
        self.requested()
            .iter()
            .zip(phases)
            .filter(|&(_, phase)| phase != ImportPhase::Source)
            .collect()
    }

    fn has_top_level_await(self, vm: &Vm) -> bool {
        self.source(vm).interface().has_top_level_await
    }

    /// Loads and links all that it needs, and starts evaluating. Errors in loading and linking are
    /// thrown, and the promise has the rest.
    pub fn evaluate(self, vm: &mut Vm) -> JsResult<Promise> {
        let graph = self.load_graph(vm)?;
        link::link(vm, graph)?;
        self.start_evaluation(vm)
    }

    /// Evaluates it at once, for `require`, and gives its namespace. `None`, with nothing run, if
    /// that would take an `await`.
    pub fn evaluate_now(self, vm: &mut Vm) -> JsResult<Option<Object>> {
        let graph = self.load_graph(vm)?;
        if graph.iter().any(|module| module.has_top_level_await(vm)) {
            return Ok(None);
        }
        if graph
            .iter()
            .any(|module| module.status() == Status::Evaluating)
        {
            return Err(vm.error("Cannot require() an ES module in a cycle"));
        }
        link::link(vm, graph)?;
        self.evaluate_synchronously(vm)?;
        self.namespace(vm).map(Some)
    }
}
