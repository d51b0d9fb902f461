//! Events for sampled allocations: where they were made, when they die, and what holds them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tickscope_bytecode::CompiledScript;
use tickscope_events::{
    Allocation, AllocationId, AllocationRetained, AllocationStack, AllocationsFreed, Event,
};

use crate::heap::{CellKind, Ptr, Word};
use crate::{Function, Object, Vm};

/// How a holder is introduced that is a variable of the host's own modules.
const RUNTIME: &str = "the runtime's";

#[derive(Default)]
pub(super) struct Allocations {
    count: u64,
    /// The samples that are alive: those since the last collection, and the rest.
    young: Vec<(AllocationId, Ptr)>,
    old: Vec<(AllocationId, Ptr)>,
    /// How many were alive when their holders were last looked for.
    explained: usize,
}

impl Vm {
    /// Also reports a sample of allocations, until it stops being observed.
    pub fn sample_allocations(&mut self) {
        if let Some(observer) = &mut self.observer {
            observer.allocations = Some(Allocations::default());
            self.heap.start_sampling();
        }
    }

    fn allocations(&mut self) -> Option<&mut Allocations> {
        self.observer.as_mut()?.allocations.as_mut()
    }

    /// Before a collection's pause, while the cells are all still there.
    pub(crate) fn report_allocations(&mut self) {
        for sample in self.heap.take_samples() {
            let Some(allocations) = self.allocations() else {
                return;
            };
            allocations.count += 1;
            let id = AllocationId(allocations.count);
            allocations.young.push((id, sample.cell));
            let stack = AllocationStack::Addresses(sample.stack);
            self.emit(Event::Allocation(Allocation {
                id,
                bytes: sample.bytes as u64,
                stack,
                type_name: type_name(sample.cell),
            }));
        }
    }

    /// Once marking is complete.
    pub(crate) fn report_deaths(&mut self, is_major: bool) {
        let Some(allocations) = self
            .observer
            .as_mut()
            .and_then(|observer| observer.allocations.as_mut())
        else {
            return;
        };
        let first = if is_major { 0 } else { allocations.old.len() };
        allocations.old.append(&mut allocations.young);
        let dead = allocations
            .old
            .extract_if(first.., |(_, cell)| !self.heap.survives(cell.compressed()));
        let ids = dead.map(|(id, _)| id).collect();
        self.emit(Event::AllocationsFreed(AllocationsFreed { ids }));
    }

    /// After a major collection. The search takes as long as marking, so it waits for growth.
    pub(crate) fn report_holders(&mut self) {
        const MOST_EXPLAINED: usize = 48;
        const LONGEST_PATH: usize = 6;
        let Some(allocations) = self
            .allocations()
            .filter(|all| all.old.len() > 16 + all.explained * 3 / 2)
        else {
            return;
        };
        allocations.explained = allocations.old.len();
        let chosen: Vec<_> = allocations
            .old
            .iter()
            .copied()
            .step_by(allocations.old.len().div_ceil(MOST_EXPLAINED))
            .collect();
        let running: Vec<u64> = self.frames().map(|frame| frame.callee.to_word()).collect();
        let holders = self.native_stack.with_words(|native| {
            self.heap.find_holders(
                &[
                    &[self.roots.to_word()],
                    &running,
                    self.stack.words(),
                    native,
                ],
                chosen.iter().map(|&(_, cell)| cell),
            )
        });
        let mut names = Names::default();
        for (id, cell) in chosen {
            let chain: Vec<Ptr> = holders.chain(cell).collect();
            let mut path: Vec<String> = (1..chain.len())
                .filter_map(|at| names.describe(self, chain[at], &chain[..at]))
                .collect();
            path.dedup();
            // How the runtime holds its own lists is nothing that a user can change.
            let in_runtime = path.iter().position(|link| link.starts_with(RUNTIME));
            path.truncate(in_runtime.map_or(path.len(), |at| at + 1));
            // The ends of a long chain say more than its links.
            path.drain(
                path.len().min(LONGEST_PATH / 2)
                    ..path
                        .len()
                        .saturating_sub(LONGEST_PATH / 2)
                        .max(path.len().min(LONGEST_PATH / 2)),
            );
            if in_runtime.is_none()
                && chain.last().is_some_and(|root| {
                    !matches!(root.kind(), CellKind::VmRoots | CellKind::Function)
                })
            {
                path.push("a local variable".to_owned());
            }
            if !path.is_empty() {
                self.emit(Event::AllocationRetained(AllocationRetained { id, path }));
            }
        }
    }
}

fn type_name(cell: Ptr) -> String {
    match (cell.cast::<Object>(), cell.kind()) {
        (_, CellKind::Function) => "closure".to_owned(),
        (Some(object), _) => object.shape().constructor_name(),
        (_, CellKind::String) => "string".to_owned(),
        (_, CellKind::ValueArray) => "elements".to_owned(),
        (_, CellKind::Bytes) => "bytes".to_owned(),
        (_, CellKind::Cell) => "variable".to_owned(),
        (_, kind) => format!("{kind:?}"),
    }
}

/// Bytecode keeps no names of variables, so scripts are parsed again for them. By serial.
#[derive(Default)]
struct Names(FxHashMap<u32, Option<Rc<dyn CompiledScript>>>);

impl Names {
    /// `held` is what `holder` keeps alive, the nearest last. `None` for the engine's own cells.
    fn describe(&mut self, vm: &Vm, holder: Ptr, held: &[Ptr]) -> Option<String> {
        let (object, &nearest) = (holder.cast::<Object>()?, held.last()?);
        if let Some(function) = object.cast::<Function>()
            && let Some(capture) = vm
                .heap
                .word_holding(holder, nearest)
                .and_then(|word| word.checked_sub(Function::CAPTURES_WORD))
        {
            return self.describe_capture(vm, function, capture);
        }
        // The value is in the object, or in its outside slots.
        let values = held.iter().rev().take(2).map(|&cell| Some(cell.into()));
        let key = values
            .filter_map(|value| {
                object
                    .shape()
                    .properties()
                    .find(|(_, found)| object.slot(found.place) == value)
            })
            .next();
        Some(match (key, object.kind()) {
            (Some((key, _)), _) if object == vm.global() || object == vm.realm().lexicals() => {
                format!("global `{key}`")
            }
            (_, _) if object == vm.stash() => return None,
            (Some((key, _)), _) if !object.shape().is_dictionary() => format!(
                "property `{key}` of {}",
                with_article(&object.shape().constructor_name())
            ),
            (_, CellKind::Coroutine) => "a suspended async function or generator".to_owned(),
            _ => with_article(&object.shape().constructor_name()),
        })
    }

    fn describe_capture(&mut self, vm: &Vm, function: Function, capture: usize) -> Option<String> {
        let info = function.info();
        let Some(script) = info.script() else {
            return Some("a bound or built-in function".to_owned());
        };
        let parsed = self
            .0
            .entry(script.serial())
            .or_insert_with(|| vm.compiler.compile(&script.data(vm).source).ok());
        let name = parsed.as_ref()?.capture_name(info.id(), capture)?;
        Some(match info.display_name() {
            _ if script.is_host() => format!("{RUNTIME} `{name}`"),
            owner if owner.is_empty() => format!("variable `{name}` of a closure"),
            owner => format!("variable `{name}` of the closure `{owner}`"),
        })
    }
}

fn with_article(name: &str) -> String {
    format!(
        "{} {name}",
        if name.starts_with(['A', 'E', 'I', 'O', 'U']) {
            "an"
        } else {
            "a"
        }
    )
}
