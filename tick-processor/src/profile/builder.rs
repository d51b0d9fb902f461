//! Makes a [`Profile`] whose tables hold no row twice.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::*;

/// Interns scripts, functions, frames and stacks. Several inputs may be fed to one builder.
#[derive(Clone, Debug, Default)]
pub struct ProfileBuilder {
    /// The profile so far. Push threads, samples and events straight into it; add to the interned
    /// tables only through the builder's methods.
    pub profile: Profile,
    scripts: FxHashMap<Arc<str>, ScriptId>,
    functions: Interner<FunctionId, Function>,
    frames: Interner<FrameId, Frame>,
    stacks: Interner<StackId, Stack>,
}

impl ProfileBuilder {
    pub fn new() -> Self {
        Self::default()
    }

    /// The script with this path or URL. A `file://` URL and its path are the same script.
    pub fn script(&mut self, path_or_url: &str) -> ScriptId {
        let path = &*path_of_url(path_or_url);
        if let Some(&id) = self.scripts.get(path) {
            return id;
        }
        let script = Script::new(path);
        let path = script.path.clone();
        let id = self.profile.scripts.push(script);
        self.scripts.insert(path, id);
        id
    }

    pub fn function(&mut self, function: Function) -> FunctionId {
        self.functions.intern(&mut self.profile.functions, function)
    }

    pub fn frame(&mut self, frame: Frame) -> FrameId {
        self.frames.intern(&mut self.profile.frames, frame)
    }

    /// The stack in which `parent` calls `frame`.
    pub fn stack(&mut self, parent: Option<StackId>, frame: FrameId) -> StackId {
        self.stacks
            .intern(&mut self.profile.stacks, Stack { parent, frame })
    }

    /// The stack of these frames, outermost first; `None` if there are none.
    pub fn stack_of(&mut self, frames: impl IntoIterator<Item = FrameId>) -> Option<StackId> {
        frames
            .into_iter()
            .fold(None, |parent, frame| Some(self.stack(parent, frame)))
    }

    /// The frame of a function that has only a name, such as [`Function::GARBAGE_COLLECTOR`].
    pub fn named_frame(&mut self, name: &str, kind: FunctionKind) -> FrameId {
        let function = self.function(Function::named(name, kind));
        self.frame(Frame::of(function))
    }

    /// Drops every sample and stack, and keeps the code that they were in.
    pub(crate) fn forget_samples(&mut self) {
        self.stacks = Interner::default();
        self.profile.stacks = Table::default();
        self.profile.samples.clear();
        self.profile.waiting.clear();
    }

    /// Puts samples in order of time, keeping the order of those with equal times.
    pub fn finish(self) -> Profile {
        let mut profile = self.profile;
        for samples in [&mut profile.samples, &mut profile.waiting] {
            if !samples.is_sorted_by_key(|sample| sample.time) {
                samples.sort_by_key(|sample| sample.time);
            }
        }
        if profile.meta.timed {
            let ends = [profile.samples.last(), profile.waiting.last()];
            let last = ends.into_iter().flatten().map(|sample| sample.time).max();
            profile.meta.duration = profile.meta.duration.max(last);
        }
        profile
    }
}
