//! The symbols and debug information of one executable or library.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::fs::File;
use std::ops::Range;

use memmap2::Mmap;
use object::{Object, ObjectSegment, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashMap;
use tickscope_events::NativeFrame;

use super::frame_rule::{FrameRule, FrameTables};

#[cfg(target_arch = "aarch64")]
const SYSTEM_CALL: &[u8] = &[0x01, 0x00, 0x00, 0xd4];
#[cfg(not(target_arch = "aarch64"))]
const SYSTEM_CALL: &[u8] = &[0x0f, 0x05];

pub(super) struct Binary {
    path: String,
    bytes: Mmap,
    /// File offsets, and the address at which each range is linked.
    segments: Vec<(Range<u64>, u64)>,
    /// Sorted by address. `addr2line` would give an address the nearest symbol before it, which
    /// in a stripped library is some other function, so sizes are kept here.
    functions: Vec<Function>,
    stripped: bool,
    has_debug_info: bool,
    debug_info: OnceCell<Option<addr2line::Loader>>,
    frame_tables: Option<FrameTables>,
    /// By file offset.
    frame_rules: RefCell<FxHashMap<u64, Option<FrameRule>>>,
}

struct Function {
    address: u64,
    size: u32,
    /// Where its name is in the file.
    name: Range<u32>,
}

/// A range of code around an address, all of which has the same frames.
pub(super) struct Found<'a> {
    /// How far the range reaches back from the address.
    pub(super) before: u64,
    pub(super) size: u32,
    function: &'a Function,
    /// The linked address, if debug information covers its function.
    debug_address: Option<u64>,
}

impl Binary {
    pub(super) fn open(path: &str) -> Option<Self> {
        std::fs::metadata(path)
            .ok()
            .filter(|metadata| metadata.is_file())?;
        // SAFETY: the profiled program has this file mapped too. Installers replace such a file,
        // and do not write into it.
        let bytes = unsafe { Mmap::map(&File::open(path).ok()?) }.ok()?;
        let file = object::File::parse(&*bytes).ok()?;
        let segments = file.segments().map(|segment| {
            let (offset, length) = segment.file_range();
            (offset..offset.saturating_add(length), segment.address())
        });
        let stripped = file.symbols().next().is_none();
        let symbols = if stripped {
            file.dynamic_symbols()
        } else {
            file.symbols()
        };
        let mut functions: Vec<_> = symbols
            .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0)
            .filter_map(|symbol| {
                let name = symbol.name_bytes().ok()?;
                let start = name.as_ptr().addr().checked_sub(bytes.as_ptr().addr())?;
                Some(Function {
                    address: symbol.address(),
                    size: symbol.size().try_into().ok()?,
                    name: start.try_into().ok()?..(start + name.len()).try_into().ok()?,
                })
            })
            .collect();
        // Of several names for one function, the shortest is the public one.
        functions.sort_unstable_by_key(|function| (function.address, function.name.len()));
        functions.dedup_by_key(|function| function.address);
        Some(Self {
            path: path.to_owned(),
            segments: segments.collect(),
            functions,
            stripped,
            has_debug_info: file.has_debug_symbols(),
            debug_info: OnceCell::new(),
            frame_tables: FrameTables::find(&file),
            frame_rules: RefCell::default(),
            bytes,
        })
    }

    pub(super) fn is_stripped(&self) -> bool {
        self.stripped
    }

    /// The kernel leaves a thread after the instruction, or on it if the call is to be restarted.
    pub(super) fn is_system_call(&self, offset: u64) -> bool {
        let split = self.bytes.split_at_checked(offset as usize);
        split.is_some_and(|(before, after)| {
            before.ends_with(SYSTEM_CALL) || after.starts_with(SYSTEM_CALL)
        })
    }

    pub(super) fn frame_rule(&self, offset: u64) -> Option<FrameRule> {
        let read = || {
            self.frame_tables
                .as_ref()?
                .rule(&self.bytes, self.linked_address(offset)?)
        };
        *self
            .frame_rules
            .borrow_mut()
            .entry(offset)
            .or_insert_with(read)
    }

    fn linked_address(&self, offset: u64) -> Option<u64> {
        let (range, linked) = self
            .segments
            .iter()
            .find(|(range, _)| range.contains(&offset))?;
        linked.checked_add(offset - range.start)
    }

    pub(super) fn locate(&self, offset: u64) -> Option<Found<'_>> {
        let address = self.linked_address(offset)?;
        let after = self
            .functions
            .partition_point(|function| function.address <= address);
        let function = &self.functions[after.checked_sub(1)?];
        let before = address - function.address;
        if before >= function.size.into() {
            return None;
        }
        let has_lines = self
            .debug_info()
            .is_some_and(|loader| matches!(loader.find_location(function.address), Ok(Some(_))));
        Some(Found {
            before: if has_lines { 0 } else { before },
            size: if has_lines { 1 } else { function.size },
            function,
            debug_address: has_lines.then_some(address),
        })
    }

    /// Innermost first.
    pub(super) fn frames(&self, found: &Found) -> Vec<NativeFrame> {
        let mut frames = found
            .debug_address
            .and_then(|address| self.debug_frames(address))
            .unwrap_or_default();
        let outermost = frames.pop();
        let Range { start, end } = found.function.name;
        let symbol = String::from_utf8_lossy(&self.bytes[start as usize..end as usize]);
        frames.push(NativeFrame {
            name: readable(symbol),
            line: outermost.as_ref().and_then(|frame| frame.line),
            file: outermost.and_then(|frame| frame.file),
        });
        frames
    }

    fn debug_info(&self) -> Option<&addr2line::Loader> {
        let load = || {
            self.has_debug_info
                .then(|| addr2line::Loader::new(&self.path).ok())?
        };
        self.debug_info.get_or_init(load).as_ref()
    }

    fn debug_frames(&self, address: u64) -> Option<Vec<NativeFrame>> {
        let mut found = self.debug_info()?.find_frames(address).ok()?;
        let mut frames = Vec::new();
        while let Some(frame) = found.next().ok()? {
            let name = frame
                .function
                .as_ref()
                .and_then(|name| name.raw_name().ok());
            let location = frame.location.as_ref();
            frames.push(NativeFrame {
                name: readable(name.unwrap_or_default()),
                file: location.and_then(|location| location.file.map(str::to_owned)),
                line: location.and_then(|location| location.line),
            });
        }
        Some(frames)
    }
}

/// Demangles, leaving out parameter lists and the suffixes of a compiler's clones.
fn readable(symbol: Cow<str>) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(&symbol) {
        return format!("{rust:#}");
    }
    let symbol = symbol.split_once('.').map_or(&*symbol, |(name, _)| name);
    let options = cpp_demangle::DemangleOptions::new()
        .no_params()
        .no_return_type();
    let demangled = symbol.starts_with("_Z").then(|| {
        cpp_demangle::Symbol::new(symbol)
            .ok()?
            .demangle(&options)
            .ok()
    });
    demangled.flatten().unwrap_or_else(|| symbol.to_owned())
}
