//! What each of the program's files has cost, and what has been compiled of it.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tickscope_bytecode::{
    CompileError, CompiledScript, FunctionId, FunctionTemplate, ScriptHeader,
};
use tickscope_events::{CacheOutcome, Event, FunctionCounts, ModuleLoaded};
use tickscope_vm::{ScriptData, Vm};

use crate::cache::{CodeCache, Key};

/// One file. It stands in for the file's code, to see what is asked of that.
pub(super) struct Load {
    code: Rc<dyn CompiledScript>,
    key: Option<Key>,
    costs: RefCell<ModuleLoaded>,
    loaded_at: Instant,
    functions_used: Cell<u32>,
    /// The cache lacks some of its code.
    is_new: Cell<bool>,
    /// Shared with the ledger, which takes it out of the time of whichever module is running.
    time_compiling: Rc<Cell<Duration>>,
}

impl Load {
    pub(super) fn url(&self) -> String {
        self.costs.borrow().url.clone()
    }

    fn add_times_of(&self, earlier: &Self) {
        let (costs, earlier) = (&mut *self.costs.borrow_mut(), earlier.costs.borrow());
        for (total, more) in [
            (&mut costs.read, earlier.read),
            (&mut costs.parse, earlier.parse),
            (&mut costs.compile, earlier.compile),
            (&mut costs.deserialize, earlier.deserialize),
            (&mut costs.run, earlier.run),
        ] {
            *total = [*total, more].into_iter().flatten().reduce(|a, b| a + b);
        }
    }
}

impl CompiledScript for Load {
    fn header(&self) -> &ScriptHeader {
        self.code.header()
    }

    fn function(&self, id: FunctionId) -> Result<FunctionTemplate, CompileError> {
        let start = Instant::now();
        let template = self.code.function(id)?;
        let taken = start.elapsed();
        let costs = &mut *self.costs.borrow_mut();
        let is_saved = self.code.saved(id).is_some();
        let account = if is_saved {
            &mut costs.deserialize
        } else {
            &mut costs.compile
        };
        *account.get_or_insert_default() += taken;
        *costs.bytecode_bytes.get_or_insert_default() += template.bytecode.len() as u64;
        self.is_new.update(|is_new| is_new || !is_saved);
        self.functions_used.update(|count| count + 1);
        self.time_compiling.update(|total| total + taken);
        Ok(template)
    }

    fn saved(&self, id: FunctionId) -> Option<&[u8]> {
        self.code.saved(id)
    }
}

#[derive(Default)]
pub(crate) struct Ledger {
    /// The latest of each file, with the serial number of its script.
    loads: Vec<(u32, Rc<Load>, Rc<ScriptData>)>,
    places_by_url: FxHashMap<String, usize>,
    by_serial: FxHashMap<u32, Rc<Load>>,
    urls_by_path: FxHashMap<String, String>,
    /// The modules whose bodies are running, outermost first. `None` stands for the loader.
    running: Vec<Option<Rc<Load>>>,
    last_switch: Option<Instant>,
    time_compiling: Rc<Cell<Duration>>,
}

impl Ledger {
    /// `costs` names the importer by its path.
    pub(super) fn open(
        &mut self,
        path: &Path,
        key: Option<Key>,
        code: Rc<dyn CompiledScript>,
        mut costs: ModuleLoaded,
    ) -> Rc<Load> {
        costs.parent_url = costs
            .parent_url
            .and_then(|path| self.urls_by_path.get(&path).cloned());
        self.urls_by_path
            .insert(path.display().to_string(), costs.url.clone());
        Rc::new(Load {
            code,
            key,
            costs: RefCell::new(costs),
            loaded_at: Instant::now(),
            functions_used: Cell::new(0),
            is_new: Cell::new(false),
            time_compiling: self.time_compiling.clone(),
        })
    }

    pub(super) fn add(&mut self, serial: u32, load: Rc<Load>, data: Rc<ScriptData>) {
        self.by_serial.insert(serial, load.clone());
        let place = *self
            .places_by_url
            .entry(load.url())
            .or_insert(self.loads.len());
        let Some(slot) = self.loads.get_mut(place) else {
            return self.loads.push((serial, load, data));
        };
        // A program that loads one file again and again must not keep every copy alive.
        load.add_times_of(&slot.1);
        let (replaced, ..) = std::mem::replace(slot, (serial, load, data));
        self.by_serial.remove(&replaced);
    }

    /// Gives the time since the last switch to the module that was running.
    fn switch(&mut self) {
        let (now, compiling) = (Instant::now(), self.time_compiling.take());
        if let (Some(since), Some(Some(load))) =
            (self.last_switch.replace(now), self.running.last())
        {
            *load.costs.borrow_mut().run.get_or_insert_default() +=
                (now - since).saturating_sub(compiling);
        }
    }

    /// The body of the script with this serial number starts to run.
    pub(crate) fn enter(&mut self, serial: Option<u32>) {
        self.switch();
        self.running
            .push(serial.and_then(|serial| self.by_serial.get(&serial).cloned()));
    }

    pub(crate) fn leave(&mut self) {
        self.switch();
        self.running.pop();
    }

    pub(crate) fn leave_all(&mut self) {
        self.switch();
        self.running.clear();
    }

    /// Functions are compiled until the run ends, so only then are the cache and the counts whole.
    pub(super) fn close(mut self, vm: &mut Vm, cache: Option<&CodeCache>) {
        self.leave_all();
        let mut has_stored = false;
        for (_, load, data) in self.loads {
            let mut costs = load.costs.borrow().clone();
            if let Some((cache, key)) = cache.zip(load.key).filter(|_| load.is_new.get()) {
                match cache.store(key, &data.source.goal, &*load.code, &data.templates()) {
                    Ok(()) => has_stored = true,
                    Err(_) if costs.cache == Some(CacheOutcome::Produced) => {
                        costs.cache = Some(CacheOutcome::Disabled)
                    }
                    Err(_) => {}
                }
            }
            let used = load.functions_used.get();
            let eager = if vm.options().lazy { used.min(1) } else { used };
            let never_called = load.header().function_count.saturating_sub(used);
            costs.functions = Some(FunctionCounts {
                eager,
                lazy: used - eager,
                never_called,
            });
            vm.emit_past(
                load.loaded_at.elapsed(),
                Event::ModuleLoaded(Box::new(costs)),
            );
        }
        if let Some(cache) = cache.filter(|_| has_stored) {
            cache.prune();
        }
    }
}
