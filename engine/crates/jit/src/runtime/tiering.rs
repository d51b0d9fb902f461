//! Decides what to compile and when, installs the code, and throws it away again.

use std::cell::{Cell, OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::{Rc, Weak};
use std::time::Instant;

use rustc_hash::FxHashMap;
use tickscope_events::VmState;
use tickscope_vm::interpreter::FrameRef;
use tickscope_vm::watch::Watcher;
use tickscope_vm::{
    Coroutine, Entry, Function, FunctionInfo, HeapType, JsResult, List, Optimizer, Value, Vm,
};

use super::arena::Arena;
use super::code::{Code, Description, Midway, notice_call};
use super::failures::{FailedSites, Failures};
use super::worker::{Finished, Job, Worker};
use super::{Addresses, report};
use crate::build::{Request, StandIns, Start, build};
use crate::graph::Reason;
use crate::lower::{Backend, ExitData, Links};

/// A function that has lost its code this often is left to the interpreter.
const MOST_DEOPTS: u32 = 24;
/// With this many graphs waiting, a function must become hot again; so the hottest go first.
const LONGEST_QUEUE: u32 = 3;
/// The budget of a loop that is waiting for its code, or that can go straight back into it.
const SHORT_BUDGET: i32 = 200;

/// What is known of a function that has been hot.
struct Record {
    info: FunctionInfo,
    /// The code that is valid, whether it is ready or not.
    codes: Vec<Rc<Code>>,
    failures: Failures,
    /// How often one of its loops has been hot since it was last called.
    hot_loops: u32,
    is_warm: bool,
    is_hopeless: bool,
}

/// What is set up when the first function becomes hot.
struct Machinery {
    addresses: Addresses,
    arena: RefCell<Arena>,
    worker: Worker,
}

#[derive(Default)]
pub(crate) struct Jit {
    this: Weak<Self>,
    machinery: OnceCell<Result<Machinery, String>>,
    /// By the function's serial.
    records: RefCell<FxHashMap<u32, Record>>,
    codes: RefCell<FxHashMap<u32, Rc<Code>>>,
    failed_sites: FailedSites,
    stand_ins: StandIns,
    last_id: Cell<u32>,
    queued: Cell<u32>,
    pub(super) deopts_running: Cell<u32>,
    countdown: Cell<u32>,
    forced_exits: Cell<u32>,
}

impl Jit {
    pub(crate) fn new() -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            this: this.clone(),
            countdown: Cell::new(1),
            ..Self::default()
        })
    }

    fn start_machinery(&self, vm: &mut Vm) -> Result<Machinery, String> {
        let mut addresses = Addresses {
            vm: std::ptr::from_mut(vm) as usize,
            heap: vm.heap.base(),
            top_frame: vm.shared.top_frame.as_ptr() as usize,
            stack_guard: vm.shared.stack_guard.as_ptr() as usize,
            poll_requested: vm.shared.poll_requested.as_ptr() as usize,
            free_runs: vm.heap.free_run(0) as usize,
            megamorphic: vm.megamorphic_cache().entries().as_ptr() as usize,
            scratch: &raw mut vm.scratch as usize,
            stub: 0,
            countdown: vm
                .options()
                .force_deopts
                .then_some(self.countdown.as_ptr() as usize),
        };
        let (mut backend, mut arena) = (
            Backend::new()?,
            Arena::reserve().map_err(|error| error.to_string())?,
        );
        let stub = arena
            .install(&backend.compile_stub(&addresses)?)
            .map_err(|error| error.to_string())?;
        addresses.stub = stub.start;
        vm.shared.set_code_range(stub.end..arena.end());
        let shared = vm.options().concurrent_jit.then(|| vm.shared.clone());
        let worker =
            Worker::start(backend, addresses.clone(), shared).map_err(|error| error.to_string())?;
        Ok(Machinery {
            addresses,
            arena: arena.into(),
            worker,
        })
    }

    fn with_record<T>(
        &self,
        vm: &mut Vm,
        info: FunctionInfo,
        action: impl FnOnce(&mut Record) -> T,
    ) -> T {
        let mut records = self.records.borrow_mut();
        action(records.entry(info.serial()).or_insert_with(|| {
            // Records are dropped at major collections, so minor ones must not free the function.
            vm.heap.tenure(info);
            let failures = Failures::new(self.failed_sites.clone(), vm.options().first_budget > 0);
            Record {
                info,
                codes: Vec::new(),
                failures,
                hot_loops: 0,
                is_warm: !vm.options().concurrent_jit,
                is_hopeless: false,
            }
        }))
    }

    /// `None` if there is no such code; `Some(None)` while it is being compiled.
    fn entry_at(&self, info: FunctionInfo, start: Option<u32>) -> Option<Option<Entry>> {
        let records = self.records.borrow();
        Some(
            records
                .get(&info.serial())?
                .codes
                .iter()
                .find(|code| code.start == start)?
                .entry(),
        )
    }

    /// What a function must spend before it is compiled. Larger ones cost more to compile.
    fn warm_up_budget(vm: &Vm, info: FunctionInfo) -> i32 {
        let length = if vm.options().concurrent_jit {
            info.bytecode().map_or(0, |bytecode| bytecode.len())
        } else {
            0
        };
        vm.options().first_budget + 8 * length.min(1 << 16) as i32
    }

    /// Compiles the function if it is due, and gives it a new budget.
    fn request(&self, vm: &mut Vm, function: Function, start: Start<'_>) {
        let info = function.info();
        let (was_warm, is_hopeless) = self.with_record(vm, info, |record| {
            (
                std::mem::replace(&mut record.is_warm, true),
                record.is_hopeless,
            )
        });
        if is_hopeless {
            return;
        }
        info.set_budget(Self::warm_up_budget(vm, info));
        let offset = match start {
            Start::Call => None,
            Start::Within { offset, .. } => Some(offset),
        };
        if was_warm && self.queued.get() < LONGEST_QUEUE && self.entry_at(info, offset).is_none() {
            let previous = vm.shared.enter_state(VmState::Compiler);
            if let Err(reason) = self.compile(vm, function, start, offset) {
                self.give_up(vm, info, &reason);
            }
            vm.shared.enter_state(previous);
            self.install_finished(vm);
        }
    }

    fn give_up(&self, vm: &mut Vm, info: FunctionInfo, reason: &str) {
        self.with_record(vm, info, |record| record.is_hopeless = true);
        report::declined(vm, info, reason);
    }

    fn compile(
        &self,
        vm: &mut Vm,
        function: Function,
        start: Start<'_>,
        offset: Option<u32>,
    ) -> Result<(), String> {
        let began = Instant::now();
        let machinery = self
            .machinery
            .get_or_init(|| self.start_machinery(vm))
            .as_ref()
            .map_err(String::clone)?;
        let (info, id) = (function.info(), self.last_id.get() + 1);
        self.last_id.set(id);
        let code = Rc::new(Code {
            id,
            jit: self.this.clone(),
            info,
            start: offset,
            is_valid: Cell::new(true),
            description: OnceCell::new(),
            installed: OnceCell::new(),
            root: RefCell::new(None),
            exits_taken: Cell::new(0),
            deopts_running: Cell::new(0),
        });
        let failures = self.with_record(vm, info, |record| record.failures.clone());
        let request = Request {
            function,
            start,
            failures: &failures,
            watcher: Watcher::Code(info, id),
            validity: code.is_valid.as_ptr() as usize,
            addresses: &machinery.addresses,
            stand_ins: &self.stand_ins,
        };
        // A fault in the builder costs one function its code, and not the script its run.
        let output = catch_unwind(AssertUnwindSafe(|| build(vm, &request))).unwrap_or_else(
            |panic| match cfg!(debug_assertions) {
                true => resume_unwind(panic),
                false => Err("the optimiser failed"),
            },
        )?;
        let constants = List::from_slice(&mut vm.heap, &output.constants);
        code.root.replace(Some(vm.heap.root(constants)));
        let description = code
            .description
            .get_or_init(|| Description::new(output.positions, output.inlinings, constants));
        let links = Links {
            code: Rc::as_ptr(&code) as usize,
            info: info.ptr().address(),
            sites: description.sites.as_ptr() as usize,
        };
        self.with_record(vm, info, |record| record.codes.push(code.clone()));
        self.codes.borrow_mut().insert(id, code);
        self.queued.set(self.queued.get() + 1);
        machinery.worker.submit(Job {
            id,
            graph: output.graph,
            links,
            prints_graph: vm.options().print_graph,
            duration: began.elapsed(),
        });
        Ok(())
    }

    fn install_finished(&self, vm: &mut Vm) {
        let Some(Ok(machinery)) = self.machinery.get() else {
            return;
        };
        while let Some(finished) = machinery.worker.take_finished() {
            self.queued.set(self.queued.get() - 1);
            let code = self
                .codes
                .borrow()
                .get(&finished.id)
                .cloned()
                .filter(|code| code.is_valid.get());
            let previous = vm.shared.enter_state(VmState::Compiler);
            if let Some(code) = code
                && let Err(reason) = self.install(vm, machinery, &code, finished)
            {
                self.discard(vm, &code);
                self.give_up(vm, code.info, &reason);
            }
            vm.shared.enter_state(previous);
        }
    }

    fn install(
        &self,
        vm: &mut Vm,
        machinery: &Machinery,
        code: &Code,
        finished: Finished,
    ) -> Result<(), String> {
        if vm.options().print_graph {
            eprintln!(
                "[graph of {}]\n{}",
                code.info.display_name().to_string().escape_debug(),
                finished.graph_text
            );
        }
        let machine = finished.outcome?;
        let place = machinery
            .arena
            .borrow_mut()
            .install(&machine.bytes)
            .map_err(|error| format!("no memory for its code: {error}"))?;
        report::optimized(vm, code, place.start, &machine, finished.duration);
        code.settle_at(place, machine);
        self.hand_constants_to(vm, code.info);
        code.root.take();
        match code.entry().filter(|_| code.start.is_none()) {
            Some(entry) => code.info.use_code(entry),
            None => code.info.set_budget(0),
        }
        Ok(())
    }

    /// Has the function keep its code's constants alive, so that all can die together.
    fn hand_constants_to(&self, vm: &mut Vm, info: FunctionInfo) {
        let lists: Vec<Value> = self.with_record(vm, info, |record| {
            record
                .codes
                .iter()
                .map(|code| code.description().constants.into())
                .collect()
        });
        info.set_code_constants(Some(List::from_slice(&mut vm.heap, &lists)));
    }

    /// Nothing enters the code after this, but calls that are in it go on.
    fn discard(&self, vm: &mut Vm, code: &Code) {
        code.is_valid.set(false);
        code.root
            .replace(Some(vm.heap.root(code.description().constants)));
        self.with_record(vm, code.info, |record| {
            record.codes.retain(|other| other.id != code.id)
        });
        self.hand_constants_to(vm, code.info);
        if code.start.is_none() {
            code.info.use_interpreter();
        }
    }

    fn fail(&self, vm: &mut Vm, code: &Code, reason: Reason) {
        self.discard(vm, code);
        let total = self.with_record(vm, code.info, |record| {
            record.failures.count(reason);
            record.failures.total
        });
        let patience = if vm.options().concurrent_jit {
            total.min(8) as i32
        } else {
            1
        };
        code.info
            .set_budget(Self::warm_up_budget(vm, code.info) * patience);
        if total == MOST_DEOPTS {
            self.give_up(vm, code.info, "it was deoptimised too many times");
        }
    }

    pub(super) fn count_exit(
        &self,
        vm: &mut Vm,
        code: &Code,
        exit: &ExitData,
        witness: Option<Value>,
    ) {
        if self.countdown.get() == 0 {
            // Steps of every length, so that each guard has its turn.
            self.forced_exits.set(self.forced_exits.get() + 1);
            return self.countdown.set(1 + self.forced_exits.get() % 61);
        }
        if !code.is_valid.get() {
            return;
        }
        let position = code.description().in_source(exit.position);
        let place = (position.info.serial(), position.offset);
        let is_soft = exit.reason == Reason::NeverRan;
        if !is_soft {
            self.failed_sites.count(place, code.id, self.last_id.get());
        }
        code.exits_taken.set(code.exits_taken.get() + 1);
        let tolerance = self.with_record(vm, code.info, |record| record.failures.tolerance());
        // The interpreter must run new code twice before it has feedback for it.
        if code.exits_taken.get() > tolerance.max(if is_soft { 16 } else { 0 }) {
            report::deoptimized(vm, code, exit.reason, Some(exit.position), witness);
            self.fail(vm, code, exit.reason);
        } else {
            code.info.set_budget(code.info.budget().min(SHORT_BUDGET));
        }
    }
}

impl Optimizer for Jit {
    fn function_is_hot(&self, vm: &mut Vm, function: Function) {
        self.with_record(vm, function.info(), |record| record.hot_loops = 0);
        self.request(vm, function, Start::Call);
    }

    fn loop_is_hot(&self, vm: &mut Vm, frame: FrameRef, header: u32) -> Option<JsResult> {
        /// Each return from code to a loop that enters code again takes more of the native stack.
        const MOST_NESTED: u32 = 400;
        let info = frame.info();
        // Loops may use up every budget, and then no call would ever find the function hot.
        if vm.options().concurrent_jit && self.entry_at(info, None).is_none() {
            info.use_code(notice_call);
        }
        if self.entry_at(info, Some(header)).is_none() {
            let hot_loops = self.with_record(vm, info, |record| {
                std::mem::replace(&mut record.hot_loops, 1)
            });
            if hot_loops == 0 && vm.options().concurrent_jit {
                info.set_budget(Self::warm_up_budget(vm, info));
                return None;
            }
            self.request(
                vm,
                frame.callee(),
                Start::Within {
                    offset: header,
                    registers: frame.register_words(),
                },
            );
        }
        let entry = self.entry_at(info, Some(header))?;
        info.set_budget(SHORT_BUDGET.min(vm.options().first_budget));
        let entry = entry.filter(|_| self.deopts_running.get() < MOST_NESTED)?;
        let midway = Midway {
            callee: frame.callee(),
            subject: if info.is_coroutine() {
                frame.subject()
            } else {
                Value::UNDEFINED
            },
            registers: frame.register_words(),
            accumulator: Value::UNDEFINED,
            new_target: frame.new_target(),
        };
        frame.hand_over();
        Some(midway.run(vm, entry))
    }

    fn resume(
        &self,
        vm: &mut Vm,
        coroutine: Coroutine,
        value: Value,
        is_hot: bool,
    ) -> Option<JsResult> {
        let (callee, offset, registers) = (
            coroutine.function(),
            coroutine.resume_offset(),
            coroutine.registers().words(),
        );
        if is_hot {
            self.request(vm, callee, Start::Within { offset, registers });
        }
        let entry = self.entry_at(callee.info(), Some(offset))??;
        Some(
            Midway {
                callee,
                subject: coroutine.into(),
                registers,
                accumulator: value,
                new_target: None,
            }
            .run(vm, entry),
        )
    }

    fn poll(&self, vm: &mut Vm) {
        self.install_finished(vm);
    }

    fn invalidate(&self, vm: &mut Vm, id: u32) {
        let code = self.codes.borrow().get(&id).cloned();
        if let Some(code) = code.filter(|code| code.is_valid.get()) {
            report::deoptimized(vm, &code, Reason::Invalidated, None, None);
            self.fail(vm, &code, Reason::Invalidated);
        }
    }

    fn sweep(&self, vm: &mut Vm) {
        let survives = |vm: &Vm, info: FunctionInfo| vm.heap.survives(info.ptr().compressed());
        self.records
            .borrow_mut()
            .retain(|_, record| survives(vm, record.info));
        self.codes.borrow_mut().retain(|_, code| {
            let is_needed = if code.is_valid.get() {
                survives(vm, code.info)
            } else {
                code.is_running(vm)
            };
            if let (false, Some(installed), Some(Ok(machinery))) =
                (is_needed, code.installed.get(), self.machinery.get())
            {
                report::freed(vm, installed.place.start);
                machinery
                    .arena
                    .borrow_mut()
                    .release(installed.place.clone());
            }
            is_needed
        });
    }
}
