//! Turns frames that open and close into samples weighed by the time between those moments.

use rustc_hash::FxHashMap;

use super::limits::MAX_DEPTH;
use super::target::Target;
use crate::profile::*;

/// The frames of one thread that are open. Times count from its start, in its unit.
pub(super) struct OpenFrames {
    thread: ThreadId,
    stacks: Vec<StackId>,
    now: f64,
}

/// The stack would pass [`MAX_DEPTH`].
pub(super) struct TooDeep;

impl OpenFrames {
    pub(super) fn new(thread: ThreadId) -> Self {
        Self {
            thread,
            stacks: Vec::new(),
            now: 0.0,
        }
    }

    pub(super) fn innermost(&self, target: &Target) -> Option<FrameId> {
        let stack = *self.stacks.last()?;
        Some(target.builder.profile.stacks[stack].frame)
    }

    /// Charges the time until `time` to the frames that are open.
    pub(super) fn advance(&mut self, time: f64, target: &mut Target) {
        if let Some(&stack) = self.stacks.last() {
            target.sample(self.thread, stack, self.now as Nanos, time - self.now);
        }
        self.now = self.now.max(time);
    }

    pub(super) fn open(&mut self, frame: FrameId, target: &mut Target) -> Result<(), TooDeep> {
        if self.stacks.len() >= MAX_DEPTH {
            return Err(TooDeep);
        }
        let stack = target.builder.stack(self.stacks.last().copied(), frame);
        self.stacks.push(stack);
        Ok(())
    }

    pub(super) fn close(&mut self) {
        self.stacks.pop();
    }
}

/// A trace event that begins a span, ends one, or is a whole one. `Name` identifies its name.
#[derive(Clone, Copy)]
pub(super) enum SpanEvent<Name> {
    Begin(Name),
    End(Option<Name>),
    Whole(Name, f64),
}

#[derive(Clone, Copy)]
pub(super) struct Span<Name> {
    pub(super) name: Name,
    pub(super) start: f64,
    pub(super) end: f64,
}

/// Pairs the beginnings and ends of one thread, which may be in any order. A span that never ends
/// lasts until the thread's last event. The spans come in order of time, outer before inner.
pub(super) fn pair<Name: Copy + Eq + std::hash::Hash>(
    mut events: Vec<(f64, SpanEvent<Name>)>,
) -> Vec<Span<Name>> {
    events.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut spans: Vec<Span<Name>> = Vec::new();
    // Both list spans that were begun, latest last. One that has ended is dropped when it is met.
    let mut begun = Vec::new();
    let mut begun_by_name: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
    let mut last = f64::MIN;
    for (start, event) in events {
        last = last.max(start);
        match event {
            SpanEvent::Whole(name, duration) => {
                let end = start + duration.max(0.0);
                last = last.max(end);
                spans.push(Span { name, start, end });
            }
            SpanEvent::Begin(name) => {
                begun.push(spans.len());
                begun_by_name.entry(name).or_default().push(spans.len());
                let end = f64::INFINITY;
                spans.push(Span { name, start, end });
            }
            SpanEvent::End(name) => {
                let candidates = match name {
                    Some(name) => begun_by_name.entry(name).or_default(),
                    None => &mut begun,
                };
                let mut latest = std::iter::from_fn(|| candidates.pop());
                if let Some(index) = latest.find(|&index| spans[index].end.is_infinite()) {
                    spans[index].end = start;
                }
            }
        }
    }
    for span in &mut spans {
        span.end = span.end.min(last);
    }
    spans.sort_by(|a, b| a.start.total_cmp(&b.start).then(b.end.total_cmp(&a.end)));
    spans
}

/// Adds spans that are in the order of [`pair`]. One that outlasts its caller keeps it open.
pub(super) fn add_nested(
    spans: impl Iterator<Item = Span<FrameId>>,
    thread: ThreadId,
    target: &mut Target,
) -> Result<(), TooDeep> {
    let mut open = OpenFrames::new(thread);
    let mut ends: Vec<f64> = Vec::new();
    for span in spans.map(Some).chain([None]) {
        let until = span.map_or(f64::INFINITY, |span| span.start);
        while let Some(end) = ends.pop_if(|end| *end <= until) {
            open.advance(end, target);
            open.close();
        }
        if let Some(span) = span {
            open.advance(span.start, target);
            open.open(span.name, target)?;
            ends.push(span.end);
        }
    }
    Ok(())
}
