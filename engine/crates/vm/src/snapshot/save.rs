//! From a VM to a snapshot.

use rustc_hash::FxHashMap;

use super::{
    Blob, Contents, Error, NO_NATIVE, SavedCode, SavedScript, Snapshot, append, native_table,
};
use crate::heap::{HeapType, Progress, Word};
use crate::{Foreign, FunctionInfo, Native, Realm, Script, Vm};

impl Vm {
    /// Saves all that is reachable from the VM's own roots. No script may be running.
    pub fn into_snapshot(mut self: Box<Self>) -> Result<Snapshot, Error> {
        self.stop_observing();
        self.optimizer = None;
        self.collect_garbage();
        self.forget_feedback();
        self.collect_precisely();

        let (natives, natives_fingerprint) = native_table(&self);
        let mut sections = Vec::new();
        let functions = self.unlink_functions(&natives)?;
        let contents = Contents {
            blocks: self
                .heap
                .save(&mut sections)
                .map_err(Error::ForeignPointer)?,
            roots: self.roots.ptr().compressed(),
            interned: append(
                &mut sections,
                self.interned.records().flatten().flat_map(u32::to_le_bytes),
            ),
            transitions: append(
                &mut sections,
                self.transitions
                    .records()
                    .flatten()
                    .flat_map(u32::to_le_bytes),
            ),
            functions: append(
                &mut sections,
                functions.into_iter().flatten().flat_map(u32::to_le_bytes),
            ),
            family_count: self.families.len(),
            natives_fingerprint,
            scripts: self.save_scripts(&mut sections)?,
        };
        let mut bytes =
            postcard::to_stdvec(&contents).expect("plain data can always be serialised");
        bytes.append(&mut sections);
        Ok(Snapshot(Blob::new(bytes)))
    }

    /// Drops all that relies on watchers, which are not saved.
    fn forget_feedback(&mut self) {
        for cell in self.heap.old_cells() {
            if let Some(realm) = cell.cast::<Realm>() {
                realm.set_protectors(0);
            } else if let Some(info) = cell.cast::<FunctionInfo>() {
                info.forget_feedback(self);
            }
        }
    }

    /// A full collection in which no stale word of a stack keeps anything alive.
    fn collect_precisely(&mut self) {
        self.names.clear();
        self.heap.start_cycle(true);
        if let Progress::Marked(cycle) = self.heap.mark(&[&[self.roots.to_word()]], true) {
            self.finish_collection(cycle);
        }
    }

    /// Clears the addresses of code, and lists what the next process must fill in again.
    fn unlink_functions(&self, natives: &[&'static Native]) -> Result<Vec<[u32; 2]>, Error> {
        let numbers: FxHashMap<*const Native, u32> = natives
            .iter()
            .map(|&native| std::ptr::from_ref(native))
            .zip(0..)
            .collect();
        let unlink = |info: FunctionInfo| {
            let number = info.native().map_or(Some(NO_NATIVE), |native| {
                numbers.get(&std::ptr::from_ref(native)).copied()
            });
            let number =
                number.ok_or_else(|| Error::UnlistedNative(info.display_name().to_string()))?;
            info.set_native_function(Foreign(None));
            // SAFETY: the cell has this word, and the VM is dropped without reading it again.
            unsafe { info.ptr().initialize(FunctionInfo::ENTRY_POINT_WORD, 0_u32) };
            Ok([info.ptr().compressed(), number])
        };
        self.heap
            .old_cells()
            .filter_map(|cell| cell.cast())
            .map(unlink)
            .collect()
    }

    /// Every function is compiled now, so that nothing in a snapshot is ever parsed again.
    fn save_scripts(&self, sections: &mut Vec<u8>) -> Result<Vec<SavedScript>, Error> {
        let save = |script: Script| {
            let data = script.data(self);
            let code =
                SavedCode::encode_whole(&*data.compiled).map_err(|cause| Error::Compile {
                    url: data.url.clone(),
                    cause,
                })?;
            Ok(SavedScript {
                cell: script.ptr().compressed(),
                url: data.url.clone(),
                text: append(sections, data.source.text.bytes()),
                goal: data.source.goal.clone(),
                typescript: data.source.typescript,
                lone_surrogates: data.source.lone_surrogates.clone(),
                code: append(sections, code),
            })
        };
        self.heap
            .old_cells()
            .filter_map(|cell| cell.cast())
            .map(save)
            .collect()
    }
}
