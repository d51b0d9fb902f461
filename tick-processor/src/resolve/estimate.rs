//! Restores the function that a builtin without a frame hides.
//!
//! When `main` calls `total`, and `total` calls an inline cache that builds no frame, a stack walk
//! finds the cache and then `main`. Such a tick gives itself away, because its place in `main` is
//! one where other ticks show a call to JavaScript. Those ticks are witnesses: the nearest in time
//! that could have called this builtin lends its frames, and they are marked as estimates.
//!
//! The same befalls a callback, a generator or a module that a library function or the event loop
//! has called.

use rustc_hash::FxHashMap;

use super::locate::{LocationId, Locations, Role};
use super::ticks::{Call, Walk};
use crate::builtins::{self, Work};
use crate::profile::*;

/// How many times further away a witness counts, by how well it fits the builtin.
const SAME_LINE: u64 = 1;
const SAME_FUNCTION: u64 = 8;
const NO_EVIDENCE: u64 = 400;

/// A tick in the function that `call` called.
#[derive(Clone, Copy)]
struct Witness {
    call: Call,
    sample: u32,
    inside: LocationId,
    /// The builtin that the tick was in, if any.
    builtin: Option<FunctionId>,
}

/// A tick in a builtin, which may have lost its caller.
#[derive(Clone, Copy)]
struct Suspect {
    sample: u32,
    /// The end of its stack, and the whole of it.
    call: Call,
    outer: Option<StackId>,
    builtin: LocationId,
}

#[derive(Default)]
pub(super) struct Estimator {
    witnesses: Vec<Witness>,
    suspects: Vec<Suspect>,
}

impl Estimator {
    /// Takes note of the tick that is about to become sample number `sample`.
    pub(super) fn observe(
        &mut self,
        profile: &Profile,
        locations: &Locations,
        sample: usize,
        pc: LocationId,
        (outer, call): (Option<StackId>, Call),
        walk: &Walk,
    ) {
        let sample = sample as u32;
        let role = locations.role(pc);
        let function = profile.frames[locations.innermost(pc)].function;
        let in_builtin = matches!(role, Role::Helper | Role::Library);
        if let Some(inside) = walk.next.place {
            self.witnesses.push(Witness {
                call: walk.caller,
                sample,
                inside,
                builtin: in_builtin.then_some(function),
            });
        }
        let name = |location| {
            &*profile.functions[profile.frames[locations.innermost(location)].function].name
        };
        let may_have_lost_caller = || match (call.place, call.through) {
            (Some(_), None) => true,
            (_, Some(through)) if builtins::only_resumes(name(through)) => true,
            _ => builtins::serves_only_javascript(name(pc)),
        };
        // A place that calls often is soon compiled, so while it is not, the calls are its callee's.
        let is_cold =
            |place| profile.frames[locations.innermost(place)].tier == Some(Tier::Interpreted);
        let may_be_the_call = || {
            builtins::calls_javascript(name(pc))
                && !(builtins::only_jumps(name(pc)) && call.place.is_some_and(is_cold))
        };
        if in_builtin && !may_be_the_call() && may_have_lost_caller() {
            self.suspects.push(Suspect {
                sample,
                call,
                outer,
                builtin: pc,
            });
        }
    }

    pub(super) fn restore_callers(&self, builder: &mut ProfileBuilder, locations: &Locations) {
        let known_callee = |call: Call| match call.through {
            None => locations.table[call.place?].callee,
            Some(_) => None,
        };
        let mut lost: FxHashMap<Call, Vec<Suspect>> = FxHashMap::default();
        for suspect in &self.suspects {
            let Call { place, through } = suspect.call;
            if place.is_none() || through.is_some() || known_callee(suspect.call).is_some() {
                lost.entry(suspect.call).or_default().push(*suspect);
            }
        }
        let mut witnesses: FxHashMap<Call, Vec<Witness>> = FxHashMap::default();
        for witness in self
            .witnesses
            .iter()
            .filter(|witness| lost.contains_key(&witness.call))
        {
            let onward = Call {
                place: Some(witness.inside),
                through: None,
            };
            // A tick that has lost a frame itself shows no place where a builtin is called.
            if witness.builtin.is_none() || !lost.contains_key(&onward) {
                witnesses.entry(witness.call).or_default().push(*witness);
            }
        }
        let caches = Caches::new(&builder.profile);
        for (call, mut suspects) in lost {
            let witnesses = witnesses.get(&call).map_or(&[][..], Vec::as_slice);
            suspects.sort_by_key(|suspect| suspect.builtin);
            for suspects in suspects.chunk_by(|a, b| a.builtin == b.builtin) {
                let builtin =
                    builder.profile.frames[locations.innermost(suspects[0].builtin)].function;
                let lineup = Lineup::new(&builder.profile, locations, &caches, builtin, witnesses);
                for suspect in suspects {
                    let fallback = known_callee(call).map(|inside| (inside, None));
                    if let Some((inside, site)) = lineup.nearest(suspect.sample).or(fallback)
                        && !calls_it(&builder.profile, builtin, locations.innermost(inside))
                    {
                        insert_caller(builder, locations, suspect, inside, site);
                    }
                }
            }
        }
    }
}

/// Whether the builtin is what calls the frame's function, and so cannot have been called by it.
fn calls_it(profile: &Profile, builtin: FunctionId, frame: FrameId) -> bool {
    let (name, frame) = (&profile.functions[builtin].name, &profile.frames[frame]);
    // Only a callee that is optimised is sure to make more calls than its cold caller.
    builtins::converts_by(name, &profile.functions[frame.function].name)
        || (builtins::only_jumps(name) && !frame.tier.is_some_and(Tier::is_optimized))
}

/// Rebuilds a suspect's stack with the frames of `inside` under its builtin.
fn insert_caller(
    builder: &mut ProfileBuilder,
    locations: &Locations,
    suspect: &Suspect,
    inside: LocationId,
    site: Option<Site>,
) {
    let builtin = locations.innermost(suspect.builtin);
    let is_helper = locations.role(suspect.builtin) == Role::Helper;
    let frames = locations.frames(inside);
    let mut stack = suspect.outer;
    for (depth, &frame) in frames.iter().enumerate() {
        let mut frame = Frame {
            estimated: true,
            ..builder.profile.frames[frame]
        };
        if depth + 1 == frames.len() {
            frame.helper = is_helper.then(|| builder.profile.frames[builtin].function);
            if let Some(site) = site {
                (frame.line, frame.column) = (site.line, site.column);
            }
        }
        let frame = builder.frame(frame);
        stack = Some(builder.stack(stack, frame));
    }
    if !is_helper {
        stack = Some(builder.stack(stack, builtin));
    }
    if let Some(stack) = stack {
        builder.profile.samples[suspect.sample as usize].stack = stack;
    }
}

/// For each function, its inline caches that optimised code cannot do without a builtin.
struct Caches(FxHashMap<FunctionId, Vec<(Access, bool, Site)>>);

impl Caches {
    fn new(profile: &Profile) -> Self {
        let mut by_function: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for ic in profile.ics.iter().flatten() {
            let megamorphic = ic.state >= IcState::Megamorphic;
            let slow_shape = |&shape: &ShapeId| {
                profile.shapes[shape].dictionary
                    || profile.shapes[shape].elements == Some(ElementsKind::Dictionary)
            };
            if megamorphic || ic.slow_reason.is_some() || ic.shapes.iter().any(slow_shape) {
                by_function.entry(ic.site.function).or_default().push((
                    ic.access,
                    megamorphic,
                    ic.site,
                ));
            }
        }
        Self(by_function)
    }

    /// The cache nearest to `frame` that would call a builtin which does `work`.
    fn nearest(&self, frame: &Frame, work: Work) -> Option<Site> {
        let Work::Cache {
            access,
            megamorphic,
        } = work
        else {
            return None;
        };
        let fitting = self
            .0
            .get(&frame.function)?
            .iter()
            .filter(|cache| cache.0 == access && (cache.1 || !megamorphic));
        let distance = |a: Option<u32>, b: Option<u32>| a.unwrap_or(0).abs_diff(b.unwrap_or(0));
        fitting.map(|cache| cache.2).min_by_key(|site| {
            (
                distance(site.line, frame.line),
                distance(site.column, frame.column),
            )
        })
    }
}

/// A place that may have called the builtin, with the cache there that would have.
type Candidate = (LocationId, Option<Site>);

/// The witnesses of one call, in order of time, by how well they fit one builtin.
struct Lineup([(u64, Vec<(u32, Candidate)>); 3]);

impl Lineup {
    fn new(
        profile: &Profile,
        locations: &Locations,
        caches: &Caches,
        builtin: FunctionId,
        witnesses: &[Witness],
    ) -> Self {
        let work = builtins::work(&profile.functions[builtin].name);
        let mut groups =
            [SAME_LINE, SAME_FUNCTION, NO_EVIDENCE].map(|penalty| (penalty, Vec::new()));
        let mut fits: FxHashMap<LocationId, (usize, Option<Site>)> = FxHashMap::default();
        for witness in witnesses {
            let (mut group, mut site) = *fits.entry(witness.inside).or_insert_with(|| {
                let frame = &profile.frames[locations.innermost(witness.inside)];
                match caches.nearest(frame, work) {
                    Some(site) => (usize::from(site.line != frame.line), Some(site)),
                    None if builtins::needs_slow_cache(work, frame.tier) => (2, None),
                    None => (1, None),
                }
            });
            if witness.builtin == Some(builtin) {
                (group, site) = (0, None);
            }
            groups[group]
                .1
                .push((witness.sample, (witness.inside, site)));
        }
        Self(groups)
    }

    fn nearest(&self, sample: u32) -> Option<Candidate> {
        let neighbours = self.0.iter().flat_map(|(penalty, group)| {
            let after = group.partition_point(|witness| witness.0 < sample);
            let around = &group[after.saturating_sub(1)..group.len().min(after + 1)];
            around
                .iter()
                .map(move |witness| (u64::from(witness.0.abs_diff(sample)) * penalty, witness.1))
        });
        neighbours
            .min_by_key(|neighbour| neighbour.0)
            .map(|neighbour| neighbour.1)
    }
}
