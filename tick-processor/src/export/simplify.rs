//! Reduces a profile to what a format can hold, and other steps that writers share.

use std::io;

use rustc_hash::FxHashMap;

use crate::frame_label::thread_root;
use crate::profile::*;

/// The most frames, over all stacks, in a format that spells out each stack in full.
const MAX_SPELLED_FRAMES: u64 = 1_000_000_000;

/// What to keep of each frame besides its function.
#[derive(Clone, Copy, Default)]
pub(super) struct Keep {
    /// The tier, and whether the frame is an estimate.
    pub(super) tiers: bool,
    /// For a format without threads: if there are several, each gets a root frame that names it.
    pub(super) threads_as_roots: bool,
}

/// A profile of only the samples and their stacks, in which frames that differ in nothing kept are
/// one frame. Threads and scripts keep their ids.
pub(super) fn simplify(profile: &Profile, keep: Keep) -> Profile {
    let mut builder = ProfileBuilder::new();
    builder.profile.meta = profile.meta.clone();
    builder.profile.threads = profile.threads.clone();
    builder.profile.scripts = profile.scripts.clone();
    builder.profile.samples.reserve(profile.samples.len());
    let is_one_thread = |pair: &[Sample]| pair[0].thread == pair[1].thread;
    let has_roots = keep.threads_as_roots && !profile.samples.windows(2).all(is_one_thread);

    let mut roots = FxHashMap::default();
    let mut frames: Table<FrameId, Option<FrameId>> = Table::filled(profile.frames.len(), None);
    let mut stacks = StackMap::default();
    for sample in &profile.samples {
        let root = has_roots.then(|| {
            *roots.entry(sample.thread).or_insert_with(|| {
                let name = thread_root(&profile.threads[sample.thread]);
                let frame = builder.named_frame(&name, FunctionKind::Other);
                builder.stack(None, frame)
            })
        });
        let stack = stacks.get(profile, root, sample.stack, |parent, id| {
            let frame = *frames[id].get_or_insert_with(|| {
                let frame = &profile.frames[id];
                let function = builder.function(profile.functions[frame.function].clone());
                builder.frame(Frame {
                    tier: frame.tier.filter(|_| keep.tiers),
                    estimated: frame.estimated && keep.tiers,
                    ..Frame::of(function)
                })
            });
            builder.stack(parent.or(root), frame)
        });
        builder.profile.samples.push(Sample { stack, ..*sample });
    }
    builder.profile
}

/// Rebuilds stacks in another table, each once for each `Scope` that it is wanted in.
pub(super) struct StackMap<Scope, T>(FxHashMap<(Scope, StackId), T>);

impl<Scope, T> Default for StackMap<Scope, T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Scope: Copy + Eq + std::hash::Hash, T: Copy> StackMap<Scope, T> {
    /// `push` makes the stack in which a rebuilt caller calls a frame.
    pub(super) fn get(
        &mut self,
        profile: &Profile,
        scope: Scope,
        stack: StackId,
        mut push: impl FnMut(Option<T>, FrameId) -> T,
    ) -> T {
        if let Some(&known) = self.0.get(&(scope, stack)) {
            return known;
        }
        let callers = |&id: &StackId| profile.stacks[id].parent;
        let mut caller = None;
        let unknown: Vec<StackId> = std::iter::successors(callers(&stack), callers)
            .take_while(|&id| {
                caller = self.0.get(&(scope, id)).copied();
                caller.is_none()
            })
            .collect();
        let mut add = |caller, id: StackId| {
            let rebuilt = push(caller, profile.stacks[id].frame);
            self.0.insert((scope, id), rebuilt);
            rebuilt
        };
        let caller = (unknown.into_iter().rev()).fold(caller, |caller, id| Some(add(caller, id)));
        add(caller, stack)
    }
}

/// Refuses stacks that are too many and too deep to spell out, since that is quadratic.
pub(super) fn check_spelled_size(
    profile: &Profile,
    stacks: impl Iterator<Item = StackId>,
) -> io::Result<()> {
    let mut depths: Table<StackId, u64> = Table::default();
    for stack in profile.stacks.values() {
        depths.push(stack.parent.map_or(0, |parent| depths[parent]) + 1);
    }
    let frames: u64 = stacks.map(|stack| depths[stack]).sum();
    if frames > MAX_SPELLED_FRAMES {
        return Err(io::Error::other(format!(
            "this format spells out each stack, which would take {frames} frames, and the limit is \
             {MAX_SPELLED_FRAMES}; filter the profile, or export it as cpuprofile or firefox"
        )));
    }
    Ok(())
}

/// Rounds a series of weights so that their sum stays within a half of the true one.
#[derive(Default)]
pub(super) struct Rounder {
    carried: f64,
}

impl Rounder {
    pub(super) fn round(&mut self, weight: Weight) -> u64 {
        let exact = weight + self.carried;
        let rounded = exact.round().max(0.0);
        self.carried = exact - rounded;
        rounded as u64
    }
}

/// Serialises what an iterator yields as an array, without collecting it.
pub(super) struct Lazy<F>(pub(super) F);

impl<F: Fn() -> I, I: IntoIterator<Item: serde::Serialize>> serde::Serialize for Lazy<F> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}
