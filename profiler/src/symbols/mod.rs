//! Names native code while its binaries are still on this machine.

mod binary;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tickscope_events::{Address, Event, Library, NativeSymbol, Tick};

use binary::Binary;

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

    fn find(&self, address: u64) -> Option<&Mapping> {
        let (_, mapping) = self.0.range(..=address).next_back()?;
        (address < mapping.end).then_some(mapping)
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
    addresses: FxHashSet<u64>,
    symbols: FxHashSet<u64>,
    libraries: FxHashSet<(u64, u64)>,
}

impl Announced {
    /// Emits the libraries and symbols that `tick` is the first to need.
    pub(crate) fn prepare(
        &mut self,
        tick: &Tick,
        space: &AddressSpace,
        binaries: &mut Binaries,
        mut emit: impl FnMut(Event),
    ) {
        let exact = tick.frames.first().into_iter().chain(&tick.callback);
        // A return address may be the first byte of the next function, or line.
        let calls = tick
            .frames
            .iter()
            .skip(1)
            .map(|frame| frame.0.wrapping_sub(1));
        for address in exact.map(|frame| frame.0).chain(calls) {
            let Some(mapping) = space.find(address) else {
                continue;
            };
            if !self.addresses.insert(address) {
                continue;
            }
            if self.libraries.insert((mapping.start, mapping.end)) {
                emit(Event::Library(Library {
                    path: mapping.path.to_string(),
                    start: Address(mapping.start),
                    end: Address(mapping.end),
                }));
            }
            let offset = address - mapping.start + mapping.offset;
            let Some(binary) = binaries.get(&mapping.path) else {
                continue;
            };
            if let Some(found) = binary.locate(offset)
                && let start = address.saturating_sub(found.before)
                && self.symbols.insert(start)
            {
                emit(Event::NativeSymbol(NativeSymbol {
                    start: Address(start),
                    size: found.size,
                    library: mapping.path.to_string(),
                    frames: binary.frames(&found),
                }));
            }
        }
    }
}
