//! From a snapshot to a VM.

use std::ops::Range;
use std::rc::Rc;

use tickscope_bytecode::{Compiler, SourceInput, SourceText};

use super::{Blob, Contents, Error, Flaw, SavedCode, SavedScript, Snapshot, native_table, records};
use crate::heap::{Heap, HeapType, Ptr};
use crate::object::Transitions;
use crate::string::InternTable;
use crate::{Family, FunctionInfo, Options, Script, ScriptData, Vm};

impl Vm {
    /// As [`Vm::new`]. The families must start with those of the VM that was saved; any
    /// more are installed now.
    pub fn from_snapshot(
        options: Options,
        compiler: Rc<dyn Compiler>,
        families: &[&'static Family],
        snapshot: &Snapshot,
    ) -> Result<Box<Self>, Error> {
        let sections = &snapshot.bytes;
        let contents = Contents::ending(sections).ok_or(Flaw::Damaged)?;

        let (saved, added) = families
            .split_at_checked(contents.family_count)
            .ok_or(Flaw::OtherBuild)?;
        let mut heap = options.new_heap(snapshot.is_embedded)?;
        // SAFETY: a `Snapshot` holds what `Heap::save` wrote, and the heap is new.
        unsafe { heap.restore(&contents.heap, sections, snapshot.is_embedded) }?;
        let roots = cell(&heap, contents.roots)?;
        let interned = InternTable::from_records(records(&section(sections, contents.interned)?));
        let mut vm = Self::assemble(options, compiler, saved, heap, roots, interned)?;
        // SAFETY: they are what `Transitions::records` gave.
        vm.transitions = unsafe {
            Transitions::from_records(records(&section(sections, contents.transitions)?))
        };

        let (natives, natives_fingerprint) = native_table(&vm);
        if natives_fingerprint != contents.natives_fingerprint {
            return Err(Flaw::OtherBuild.into());
        }
        vm.heap.set_saved_natives(natives);
        for [info] in records(&section(sections, contents.compiled)?) {
            let info = cell::<FunctionInfo>(&vm.heap, info)?;
            // Writing the same value would cost a copy of the page.
            if info.budget() != vm.options.first_budget {
                info.set_budget(vm.options.first_budget);
            }
        }
        for script in contents.scripts {
            vm.restore_script(script, sections)?;
        }
        vm.push_base_frame(roots.main_realm().ok_or(Flaw::Damaged)?);
        for family in added {
            vm.families.push(family);
            (family.install)(&mut vm);
        }
        Ok(vm)
    }

    fn restore_script(&mut self, saved: SavedScript, sections: &Blob) -> Result<(), Flaw> {
        let source = SourceInput {
            text: SourceText::new(SavedText(section(sections, saved.text)?)),
            goal: saved.goal,
            typescript: saved.typescript,
            lone_surrogates: saved.lone_surrogates,
        };
        let code = SavedCode::open(section(sections, saved.code)?, &source, self.compiler())
            .ok_or(Flaw::Damaged)?;
        cell::<Script>(&self.heap, saved.cell)?
            .attach(self, ScriptData::new(&saved.url, source, Rc::new(code)));
        Ok(())
    }
}

impl Contents {
    fn ending(snapshot: &[u8]) -> Option<Self> {
        let (rest, &length) = snapshot.split_last_chunk()?;
        let start = rest
            .len()
            .checked_sub(u32::from_le_bytes(length) as usize)?;
        postcard::from_bytes(&rest[start..]).ok()
    }
}

/// A script's text, which stays unread in the snapshot until something asks for it.
struct SavedText(Blob);

impl AsRef<str> for SavedText {
    fn as_ref(&self) -> &str {
        // SAFETY: a `Snapshot` is whole, and this section of it was saved from a `str`.
        unsafe { str::from_utf8_unchecked(&self.0) }
    }
}

fn section(bytes: &Blob, range: Range<usize>) -> Result<Blob, Flaw> {
    bytes.slice(range).ok_or(Flaw::Damaged)
}

fn cell<T: HeapType>(heap: &Heap, compressed: u32) -> Result<T, Flaw> {
    // SAFETY: a snapshot's tables name only cells of its heap, which has been restored.
    unsafe { Ptr::decompress(heap.base(), compressed) }
        .cast()
        .ok_or(Flaw::Damaged)
}
