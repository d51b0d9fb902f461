//! What each module cost to load, estimated from ticks.
//!
//! Timing the loader from the preload would put its frames into every stack trace, and V8's own
//! timers write two lines for each function. The ticks are free, and tell as much:
//!
//! - A tick in the compiler belongs to the module of the next code to be created.
//! - A tick in the runtime's loader belongs to the next module to appear.
//! - Any other tick under a module's top level belongs to the innermost such module.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use rustc_hash::FxHashMap;
use tickscope_events::{
    Address, CodeKind, Event, FunctionId, ModuleLoaded, ScriptId, Tick, Tier, Time, VmState,
};

const LOADER_URLS: [&str; 2] = ["node:internal/modules/", "node:module"];

/// A loader's tick that is older than this was spent on a module that was loaded already.
const LONGEST_READ: Duration = Duration::from_millis(200);

/// Ticks are logged by another thread, after code that is younger than they are.
const REMEMBERED_CREATIONS: usize = 1 << 12;

#[derive(Clone, Copy)]
enum Owner {
    /// An index into the modules.
    Module(usize),
    Loader,
}

#[derive(Default)]
struct Module {
    url: String,
    appeared: Time,
    source_bytes: Option<u64>,
    bytecode_bytes: u64,
    read_ticks: u32,
    compile_ticks: u32,
    run_ticks: u32,
}

#[derive(Default)]
pub(super) struct Modules {
    modules: Vec<Module>,
    scripts: FxHashMap<ScriptId, Owner>,
    /// With whether the function is its script's top level.
    functions: FxHashMap<FunctionId, (Owner, bool)>,
    /// The code of top levels and of the loader, with its size.
    code: BTreeMap<Address, (u32, Owner)>,
    /// The latest creations of code, each with its module.
    creations: VecDeque<(Time, Option<usize>)>,
    /// Ticks that wait for the next code, and for the next module.
    compiling: u32,
    reading: VecDeque<Time>,
    /// The ticks so far; and the ticks and the CPU time at the last reading of that.
    ticks: u32,
    reading_of_clock: (u32, Duration),
}

impl Modules {
    pub(super) fn observe(&mut self, time: Time, event: &Event) {
        match event {
            Event::Script(script) => {
                let url = &script.url;
                if LOADER_URLS.iter().any(|loader| url.starts_with(loader)) {
                    self.scripts.insert(script.id, Owner::Loader);
                } else if url.starts_with('/') || url.contains("://") {
                    self.scripts
                        .insert(script.id, Owner::Module(self.modules.len()));
                    let read = self
                        .reading
                        .drain(..)
                        .filter(|&at| time.since(at) < LONGEST_READ);
                    self.modules.push(Module {
                        url: url.clone(),
                        appeared: time,
                        source_bytes: script.source.as_ref().map(|text| text.len() as u64),
                        read_ticks: read.count() as u32,
                        ..Module::default()
                    });
                }
            }
            Event::Function(function) => {
                if let Some(&owner) = function.script.and_then(|id| self.scripts.get(&id)) {
                    self.functions
                        .insert(function.id, (owner, function.top_level));
                }
            }
            Event::CodeCreated(code) => {
                self.evict(code.start, code.size);
                if let CodeKind::JavaScript { function, tier } = code.kind {
                    self.created(time, code.start, code.size, function, tier);
                }
            }
            Event::CodeMoved(moved) => {
                let code = self.code.remove(&moved.from);
                self.evict(moved.to, code.map_or(1, |(size, _)| size));
                self.code.extend(code.map(|code| (moved.to, code)));
            }
            Event::Tick(tick) if tick.state.is_on_cpu() => self.tick(time, tick),
            Event::CpuTime(clock) => self.reading_of_clock = (self.ticks, clock.total),
            _ => {}
        }
    }

    /// Each module, with the time at which it appeared.
    pub(super) fn finish(
        &mut self,
        interval: Duration,
    ) -> impl Iterator<Item = (Time, ModuleLoaded)> {
        const FEWEST_TICKS: u32 = 100;
        let per_tick = match self.reading_of_clock {
            (ticks @ FEWEST_TICKS.., cpu_time) => cpu_time / ticks,
            _ => interval,
        };
        self.modules.drain(..).map(move |module| {
            let run = per_tick * module.run_ticks;
            let loaded = ModuleLoaded {
                url: module.url,
                read: Some(per_tick * module.read_ticks),
                compile: Some(per_tick * module.compile_ticks),
                run: Some(run),
                source_bytes: module.source_bytes,
                bytecode_bytes: Some(module.bytecode_bytes),
                ..ModuleLoaded::default()
            };
            (module.appeared, loaded)
        })
    }

    fn created(&mut self, time: Time, start: Address, size: u32, function: FunctionId, tier: Tier) {
        let known = self.functions.get(&function).copied();
        if let Some((owner @ Owner::Loader, _) | (owner, true)) = known {
            self.code.insert(start, (size, owner));
        }
        if tier != Tier::Interpreted {
            return;
        }
        let index = match known {
            Some((Owner::Module(index), _)) => Some(index),
            _ => None,
        };
        let compiling = std::mem::take(&mut self.compiling);
        if let Some(index) = index {
            self.modules[index].bytecode_bytes += u64::from(size);
            self.modules[index].compile_ticks += compiling;
        }
        if self.creations.len() == REMEMBERED_CREATIONS {
            self.creations.pop_front();
        }
        self.creations.push_back((time, index));
    }

    fn evict(&mut self, start: Address, size: u32) {
        let end = Address(start.0.saturating_add(size.into()));
        while let Some((&old, &(old_size, _))) = self.code.range(..end).next_back()
            && old.0.saturating_add(old_size.into()) > start.0
        {
            self.code.remove(&old);
        }
    }

    fn tick(&mut self, time: Time, tick: &Tick) {
        self.ticks = self.ticks.saturating_add(1);
        if matches!(tick.state, VmState::Parser | VmState::BytecodeCompiler) {
            let next = self
                .creations
                .partition_point(|&(created, _)| created < time);
            match self.creations.get(next) {
                Some(&(_, Some(index))) => self.modules[index].compile_ticks += 1,
                Some(_) => {}
                None => self.compiling += 1,
            }
            return;
        }
        if tick.state == VmState::Logging {
            return;
        }
        match tick.frames.iter().find_map(|&frame| self.owner(frame)) {
            Some(Owner::Module(index)) => {
                let ticks = &mut self.modules[index].run_ticks;
                *ticks = ticks.saturating_add(1);
            }
            Some(Owner::Loader) => self.loader_tick(time),
            None => {}
        }
    }

    fn loader_tick(&mut self, time: Time) {
        let next = self
            .modules
            .partition_point(|module| module.appeared < time);
        match self.modules.get_mut(next) {
            Some(module) => module.read_ticks += 1,
            None => {
                while self
                    .reading
                    .front()
                    .is_some_and(|&at| time.since(at) > LONGEST_READ)
                {
                    self.reading.pop_front();
                }
                self.reading.push_back(time);
            }
        }
    }

    fn owner(&self, address: Address) -> Option<Owner> {
        let (start, &(size, owner)) = self.code.range(..=address).next_back()?;
        (address.0 - start.0 < size.into()).then_some(owner)
    }
}
