//! Names native code while its binaries are still on this machine.

mod binary;
mod frame_rule;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tickscope_events::{Address, Event, Library, NativeSymbol, Tick, VmState};

use binary::Binary;
pub(crate) use frame_rule::FrameRule;

/// Every binary that has been needed, opened once for all processes.
#[derive(Default)]
pub(crate) struct Binaries(FxHashMap<Rc<str>, Option<Binary>>);

impl Binaries {
    fn get(&mut self, path: &Rc<str>) -> Option<&Binary> {
        let binary = self.0.entry(path.clone());
        binary.or_insert_with(|| Binary::open(path)).as_ref()
    }

    /// The binaries that were needed and have no symbol table, only their exports.
    pub(crate) fn stripped(&self) -> impl Iterator<Item = &str> {
        let is_stripped =
            |binary: &Option<Binary>| binary.as_ref().is_some_and(Binary::is_stripped);
        self.0
            .iter()
            .filter(move |(_, binary)| is_stripped(binary))
            .map(|(path, _)| &**path)
    }
}

/// Executable pages of a file.
#[derive(Clone)]
pub(crate) struct Mapping {
    pub(crate) path: Rc<str>,
    pub(crate) start: u64,
    pub(crate) end: u64,
    /// Where in the file `start` is.
    pub(crate) offset: u64,
}

/// The mappings of one process, by start.
#[derive(Clone, Default)]
pub(crate) struct AddressSpace(BTreeMap<u64, Mapping>);

impl AddressSpace {
    pub(crate) fn insert(&mut self, mapping: Mapping) {
        self.0.insert(mapping.start, mapping);
    }

    /// The executable files that this process has mapped.
    pub(crate) fn of_this_process() -> Self {
        let mut space = Self::default();
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        let number = |text| u64::from_str_radix(text, 16).ok();
        let mappings = maps.lines().filter_map(|line| {
            let [range, access, offset, _, _, path] = line.splitn(6, ' ').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let (start, end) = range.split_once('-')?;
            Some(Mapping {
                path: Some(path.trim_start())
                    .filter(|path| access.contains('x') && !path.is_empty())?
                    .into(),
                start: number(start)?,
                end: number(end)?,
                offset: number(offset)?,
            })
        });
        mappings.for_each(|mapping| space.insert(mapping));
        space
    }

    pub(crate) fn contains(&self, address: Address) -> bool {
        self.find(address.0).is_some()
    }

    fn find(&self, address: u64) -> Option<&Mapping> {
        let (_, mapping) = self.0.range(..=address).next_back()?;
        (address < mapping.end).then_some(mapping)
    }

    /// Generated code has no tables, and keeps the frame pointer.
    pub(crate) fn frame_rule(&self, address: u64, binaries: &mut Binaries) -> FrameRule {
        let rule = self.find(address).and_then(|mapping| {
            binaries
                .get(&mapping.path)?
                .frame_rule(address - mapping.start + mapping.offset)
        });
        rule.unwrap_or(FrameRule::FramePointer)
    }

    /// The name of the function that holds `pc`.
    pub(crate) fn function_at(&self, pc: Address, binaries: &mut Binaries) -> Option<String> {
        let mapping = self.find(pc.0)?;
        let binary = binaries.get(&mapping.path)?;
        let found = binary.locate(pc.0 - mapping.start + mapping.offset)?;
        Some(binary.frames(&found).pop()?.name)
    }

    /// Whether a thread stopped at `pc` was in a system call.
    pub(crate) fn is_system_call(&self, pc: Address, binaries: &mut Binaries) -> bool {
        self.find(pc.0).is_some_and(|mapping| {
            let binary = binaries.get(&mapping.path);
            binary
                .is_some_and(|binary| binary.is_system_call(pc.0 - mapping.start + mapping.offset))
        })
    }
}

/// What one thread's stream has been told about native code.
#[derive(Default)]
pub(crate) struct Announced {
    /// Each with the activity of V8's that it shows.
    addresses: FxHashMap<u64, Option<VmState>>,
    symbols: FxHashMap<u64, Option<VmState>>,
    libraries: FxHashSet<(u64, u64)>,
}

/// How the names of the add-on's functions begin.
pub(crate) const ADDON_FUNCTIONS: &str = "tickscope_addon::";

/// Functions of V8 that are on the stack whenever it is at some work of its own.
const ACTIVITIES: [(&str, VmState); 6] = [
    ("Heap::CollectGarbage", VmState::Gc),
    ("IncrementalMarking::Step", VmState::Gc),
    ("Compiler::Compile", VmState::Compiler),
    ("Compiler::Finalize", VmState::Compiler),
    ("Compiler::Get", VmState::Compiler),
    ("V8FileLogger::", VmState::Logging),
];

impl Announced {
    /// Emits the libraries and symbols that `tick` is the first to need. Returns the activity of
    /// V8's that its innermost such frame shows.
    pub(crate) fn prepare(
        &mut self,
        tick: &Tick,
        space: &AddressSpace,
        binaries: &mut Binaries,
        mut emit: impl FnMut(Event),
    ) -> Option<VmState> {
        let exact = tick.frames.first().into_iter().chain(&tick.callback);
        // A return address may be the first byte of the next function, or line.
        let calls = tick
            .frames
            .iter()
            .skip(1)
            .map(|frame| frame.0.wrapping_sub(1));
        let mut innermost = None;
        for address in exact.map(|frame| frame.0).chain(calls) {
            let Some(mapping) = space.find(address) else {
                continue;
            };
            let activity = match self.addresses.get(&address) {
                Some(&known) => known,
                None => {
                    let activity = self.announce(address, mapping, binaries, &mut emit);
                    self.addresses.insert(address, activity);
                    activity
                }
            };
            innermost = innermost.or(activity);
        }
        innermost
    }

    fn announce(
        &mut self,
        address: u64,
        mapping: &Mapping,
        binaries: &mut Binaries,
        mut emit: impl FnMut(Event),
    ) -> Option<VmState> {
        if self.libraries.insert((mapping.start, mapping.end)) {
            emit(Event::Library(Library {
                path: mapping.path.to_string(),
                start: Address(mapping.start),
                end: Address(mapping.end),
            }));
        }
        let binary = binaries.get(&mapping.path)?;
        let found = binary.locate(address - mapping.start + mapping.offset)?;
        let start = address.saturating_sub(found.before);
        *self.symbols.entry(start).or_insert_with(|| {
            let frames = binary.frames(&found);
            let activity = frames.iter().find_map(|frame| activity(&frame.name));
            emit(Event::NativeSymbol(NativeSymbol {
                start: Address(start),
                size: found.size,
                library: mapping.path.to_string(),
                frames,
            }));
            activity
        })
    }
}

fn activity(function: &str) -> Option<VmState> {
    if function.starts_with(ADDON_FUNCTIONS) {
        return Some(VmState::Logging);
    }
    let function = function.strip_prefix("v8::internal::")?;
    let mut activities = ACTIVITIES.into_iter();
    activities.find_map(|(start, state)| function.starts_with(start).then_some(state))
}
