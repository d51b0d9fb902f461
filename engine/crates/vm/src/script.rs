//! Scripts: source text, what the compiler made of it, and running it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tickscope_bytecode::{
    CompileError, CompiledScript, FunctionId, FunctionTemplate, Goal, SourceInput,
};
use tickscope_events::{LineColumn, LineIndex, OffsetUnit, VmState};

use crate::heap::External;
use crate::{
    Function, FunctionInfo, JsResult, JsString, Realm, Thrown, Units, Value, Vm, heap_struct,
};

type Templates = Rc<RefCell<FxHashMap<FunctionId, Rc<FunctionTemplate>>>>;

pub struct ScriptData {
    /// A path or URL; empty for evaluated code.
    pub url: String,
    pub source: SourceInput,
    pub compiled: Rc<dyn CompiledScript>,
    templates: Templates,
    lines: OnceCell<LineIndex>,
}

impl ScriptData {
    pub fn new(url: &str, source: SourceInput, compiled: Rc<dyn CompiledScript>) -> Self {
        Self {
            url: url.to_owned(),
            source,
            compiled,
            templates: Templates::default(),
            lines: OnceCell::new(),
        }
    }

    pub fn template(&self, id: FunctionId) -> Result<Rc<FunctionTemplate>, CompileError> {
        if let Some(template) = self.templates.borrow().get(&id) {
            return Ok(template.clone());
        }
        let template = Rc::new(self.compiled.function(id)?);
        self.templates.borrow_mut().insert(id, template.clone());
        Ok(template)
    }

    /// The functions that have been compiled.
    pub fn templates(&self) -> Vec<(FunctionId, Rc<FunctionTemplate>)> {
        self.templates.borrow().clone().into_iter().collect()
    }

    pub fn line_column(&self, position: u32) -> LineColumn {
        let text = &*self.source.text;
        let lines = self
            .lines
            .get_or_init(|| LineIndex::new(text, OffsetUnit::Utf8));
        lines.position(position.min(text.len() as u32))
    }
}

heap_struct! {
    pub struct Script {
        external: External<ScriptData>,
        pub realm: Realm,
        /// Never reused within a VM.
        pub serial: u32,
        /// The module that it is the code of, or whatever else the host resolves imports against.
        /// Evaluated code has that of its caller.
        pub owner: Option<Value>,
        /// It is the host's own; see [`Frame::is_inside_host`](crate::Frame::is_inside_host).
        pub is_host: bool,
    }
}

impl Script {
    /// Parses a script for the current realm, without running it.
    pub fn parse(vm: &mut Vm, url: &str, source: SourceInput) -> Result<Self, CompileError> {
        let previous = vm.shared.enter_state(VmState::Parser);
        let compiled = vm.compiler.compile(&source);
        vm.shared.enter_state(previous);
        Ok(Self::from_data(vm, ScriptData::new(url, source, compiled?)))
    }

    pub fn from_data(vm: &mut Vm, data: ScriptData) -> Self {
        let serial = vm.roots.script_count();
        vm.roots.set_script_count(serial.wrapping_add(1));
        let fields = ScriptFields {
            external: External::EMPTY,
            realm: vm.realm(),
            serial,
            owner: None,
            is_host: false,
        };
        let script = Self::create(&mut vm.heap, fields);
        script.attach(vm, data);
        vm.report_script(script);
        script
    }

    pub(crate) fn attach(self, vm: &mut Vm, data: ScriptData) {
        // The tree and the bytecode take a few times the size of the source.
        let bytes = 3 * data.source.text.len() + 512;
        self.set_external(vm.heap.attach(self, Rc::new(data), bytes));
    }

    pub fn data(self, vm: &Vm) -> Rc<ScriptData> {
        let data = vm.heap.attached(self, self.external());
        data.expect("a script's data lives as long as it does")
    }

    /// Declares its globals, and makes a closure of its top-level code.
    pub fn instantiate(self, vm: &mut Vm, captures: &[Value]) -> JsResult<Function> {
        let data = self.data(vm);
        let header = data.compiled.header();
        vm.declare_globals(&header.globals, data.source.goal != Goal::Script)?;
        let info = FunctionInfo::for_script(vm, self, &header.top_level, &[]);
        Ok(Function::closure(vm, info, captures))
    }

    /// Runs a script, an indirect eval or the text of a dynamic function.
    pub fn run(self, vm: &mut Vm) -> JsResult {
        let function = self.instantiate(vm, &[])?;
        function.call(vm, self.realm().global().into(), &[])
    }

    /// Parses a string that a script wants evaluated.
    pub fn parse_string(vm: &mut Vm, text: JsString, goal: Goal) -> JsResult<Self> {
        vm.check_stack()?;
        let (source, lone_surrogates) = decode(text.units(vm));
        let input = SourceInput {
            lone_surrogates,
            ..SourceInput::javascript(source, goal)
        };
        let script =
            Self::parse_recent(vm, input).map_err(|error| vm.throw_compile_error(&error))?;
        script.set_owner(vm.running_script().and_then(Self::owner));
        Ok(script)
    }

    /// Parses evaluated text, unless that was done lately. Each use has caches of its own.
    fn parse_recent(vm: &mut Vm, source: SourceInput) -> Result<Self, CompileError> {
        if source.text.len() > RecentScripts::LONGEST || !source.lone_surrogates.is_empty() {
            return Self::parse(vm, "", source);
        }
        let key = (source.text.to_string(), source.goal.clone());
        if let Some((compiled, templates)) = vm.extension::<RecentScripts>().0.get(&key).cloned() {
            let data = ScriptData {
                templates,
                ..ScriptData::new("", source, compiled)
            };
            return Ok(Self::from_data(vm, data));
        }
        let script = Self::parse(vm, "", source)?;
        let data = script.data(vm);
        let shared = (data.compiled.clone(), data.templates.clone());
        let RecentScripts(recent) = vm.extension();
        if recent.len() == RecentScripts::MOST {
            recent.clear();
        }
        recent.insert(key, shared);
        Ok(script)
    }
}

/// The text, and each lone surrogate with the offset of the character that replaces it.
fn decode(units: Units<'_>) -> (String, Vec<(u32, u16)>) {
    let Units::Utf16(units) = units else {
        return (units.to_string(), Vec::new());
    };
    let mut source = String::with_capacity(units.len());
    let mut lone_surrogates = Vec::new();
    for decoded in char::decode_utf16(units.iter().copied()) {
        source.push(decoded.unwrap_or_else(|error| {
            lone_surrogates.push((source.len() as u32, error.unpaired_surrogate()));
            char::REPLACEMENT_CHARACTER
        }));
    }
    (source, lone_surrogates)
}

/// Short texts that were evaluated, as one in a loop is again and again.
#[derive(Default)]
struct RecentScripts(FxHashMap<(String, Goal), (Rc<dyn CompiledScript>, Templates)>);

impl RecentScripts {
    const MOST: usize = 256;
    const LONGEST: usize = 4096;
}

impl Vm {
    /// The script of the innermost JavaScript function.
    pub fn running_script(&self) -> Option<Script> {
        self.stack_frames().find_map(|frame| frame.info.script())
    }

    pub fn throw_compile_error(&mut self, error: &CompileError) -> Thrown {
        match error {
            CompileError::Syntax { message, .. } => self.syntax_error(message),
            CompileError::Limit { message, .. } => self.range_error(message),
        }
    }

    /// Parses and runs a classic script, and gives its completion value.
    pub fn evaluate(&mut self, url: &str, text: &str) -> JsResult {
        let script = Script::parse(self, url, SourceInput::javascript(text, Goal::Script));
        script
            .map_err(|error| self.throw_compile_error(&error))?
            .run(self)
    }
}
