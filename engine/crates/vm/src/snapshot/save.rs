//! From a VM to a snapshot.

use rustc_hash::FxHashMap;

use super::{Blob, Contents, Error, SavedCode, SavedScript, Snapshot, append, native_table};
use crate::heap::{HeapType, ImageLayout, Progress, Word};
use crate::{FunctionInfo, Native, Realm, Script, Vm};

impl Vm {
    /// Saves all that is reachable from the VM's own roots. No script may be running.
    pub fn into_snapshot(self: Box<Self>) -> Result<Snapshot, Error> {
        self.save(ImageLayout::Packed)
    }

    /// The same in a larger form, for [`Snapshot::embedded`].
    pub fn into_mappable_snapshot(self: Box<Self>) -> Result<Snapshot, Error> {
        self.save(ImageLayout::Mappable)
    }

    fn save(mut self: Box<Self>, layout: ImageLayout) -> Result<Snapshot, Error> {
        self.stop_observing();
        self.optimizer = None;
        self.collect_garbage();
        self.forget_feedback();
        self.collect_precisely();

        let (natives, natives_fingerprint) = native_table(&self);
        let mut sections = Vec::new();
        let compiled = self.unlink_functions(&natives)?;
        let contents = Contents {
            heap: self
                .heap
                .save(layout, &mut sections)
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
            compiled: append(
                &mut sections,
                compiled.into_iter().flat_map(u32::to_le_bytes),
            ),
            family_count: self.families.len(),
            natives_fingerprint,
            scripts: self.save_scripts(&mut sections)?,
        };
        let contents = postcard::to_stdvec(&contents).expect("plain data can always be serialised");
        sections.extend(&contents);
        sections.extend((contents.len() as u32).to_le_bytes());
        Ok(Snapshot::in_memory(Blob::new(sections)))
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

    /// Takes this program's addresses out of the functions, and lists those that are compiled.
    fn unlink_functions(&self, natives: &[&'static Native]) -> Result<Vec<u32>, Error> {
        let addresses = natives.iter().map(|&native| std::ptr::from_ref(native));
        let numbers: FxHashMap<_, _> = addresses.zip(0..=u16::MAX).collect();
        let mut compiled = Vec::new();
        for info in self
            .heap
            .old_cells()
            .filter_map(|cell| cell.cast::<FunctionInfo>())
        {
            let number = info.native().map(|native| {
                let number = numbers.get(&std::ptr::from_ref(native)).copied();
                number.ok_or_else(|| Error::UnlistedNative(info.display_name().to_string()))
            });
            info.unlink(number.transpose()?);
            compiled.extend(info.bytecode().map(|_| info.ptr().compressed()));
        }
        Ok(compiled)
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
