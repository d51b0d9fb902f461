//! Notices when V8 logs the same places over and over, and has the add-on thin those events out.
//!
//! A line of the log costs many times what the cache miss or shape change does, so a loop that has
//! one in each turn would run ten times slower, and its profile would be of the logging. Such
//! events say nothing new. The many that a large program makes once each are never held back,
//! unless they are in one vast function: V8 then searches all of it for each event's line.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashMap;
use tickscope_events::{Address, Event, IcState, Time};

use super::Batch;

/// A place's further events are repeats.
const EVENTS_PER_PLACE: u32 = 32;
/// Past this many, places are forgotten; the code at most of them is long gone.
const MOST_PLACES: usize = 1 << 18;

/// This many repeats cost a few percent of a second, and are always let through.
const REPEATS_PER_SECOND: f64 = 10_000.0;
/// The most that a quiet process saves up.
const BURST: f64 = 10_000.0;
/// A flood is over once this much has been saved up again.
const RECOVERED: f64 = 1_000.0;
/// During a flood the add-on lets V8 log for one part in this many of the time.
const THINNING: f64 = 40.0;

/// Sites that are fewer bytes apart are taken to be in one function.
const NEARBY: u64 = 4096;
/// A gap like this between the events of one function was spent on finding the line.
const SLOW_LOOKUP: Range<Duration> = Duration::from_micros(100)..Duration::from_millis(20);
/// This much of that counts as a repeat, which lets it take a quarter of the time.
const LOOKUP_PER_REPEAT: Duration = Duration::from_micros(25);

/// The floods of each process that has the add-on.
pub(super) struct Floods {
    folder: PathBuf,
    processes: FxHashMap<u32, Process>,
    settled_at: Time,
}

#[derive(Default)]
struct Process {
    label: String,
    ics: Meter,
    shapes: Meter,
    has_been_noted: bool,
}

/// Watches one kind of event.
#[derive(Default)]
struct Meter {
    counts: FxHashMap<Option<Address>, u32>,
    previous: Option<(Time, Address)>,
    /// Since it was last settled.
    repeats: u32,
    /// The repeats beyond the allowed rate, up to [`BURST`].
    excess: f64,
    is_flooding: bool,
}

impl Floods {
    pub(super) fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            processes: FxHashMap::default(),
            settled_at: Time::default(),
        }
    }

    pub(super) fn observe(&mut self, batch: &Batch) {
        if !batch.can_thin_events {
            return;
        }
        let process = self.processes.entry(batch.thread.pid).or_default();
        process.label.clone_from(&batch.thread.process);
        for (time, event) in &batch.events {
            match event {
                Event::IcChanged(ic) => {
                    process.ics.count(Some(ic.site.address));
                    // A function gets caches the later the larger it is, and until then misses always.
                    if ic.to == IcState::NoFeedback {
                        process.ics.count_lookup(*time, ic.site.address);
                    }
                }
                Event::ShapeChanged(change) => {
                    process.shapes.count(change.site.map(|site| site.address));
                }
                _ => {}
            }
        }
    }

    /// Tells the add-ons what has changed, and returns a note for each process's first flood.
    pub(super) fn settle(&mut self, now: Time, is_running: impl Fn(u32) -> bool) -> Vec<String> {
        let elapsed = now.since(std::mem::replace(&mut self.settled_at, now));
        let mut notes = Vec::new();
        self.processes.retain(|&pid, process| {
            let is_running = is_running(pid);
            let mut has_asked = false;
            for (meter, extension) in [(&mut process.ics, "ics"), (&mut process.shapes, "shapes")] {
                let was_flooding = meter.is_flooding;
                meter.settle(elapsed);
                let request = || self.folder.join(format!("flood-{pid}.{extension}"));
                match (was_flooding, meter.is_flooding && is_running) {
                    (true, false) => _ = fs::remove_file(request()),
                    (false, true) => has_asked |= fs::write(request(), "").is_ok(),
                    _ => {}
                }
            }
            if has_asked && !std::mem::replace(&mut process.has_been_noted, true) {
                notes.push(format!(
                    "Process {pid} ({}) repeated the same cache misses or shape changes so often \
                     that they were sampled, to keep it at speed. Their counts are low, and rare \
                     ones may be missing.",
                    process.label
                ));
            }
            is_running
        });
        notes
    }
}

impl Meter {
    fn count(&mut self, place: Option<Address>) {
        if self.counts.len() == MOST_PLACES {
            self.counts.clear();
        }
        match self.counts.entry(place).or_default() {
            &mut EVENTS_PER_PLACE => self.repeats += 1,
            count => *count += 1,
        }
    }

    fn count_lookup(&mut self, time: Time, place: Address) {
        if let Some((then, there)) = self.previous.replace((time, place))
            && place.0.abs_diff(there.0) < NEARBY
            && SLOW_LOOKUP.contains(&time.since(then))
        {
            self.repeats += time.since(then).div_duration_f64(LOOKUP_PER_REPEAT) as u32;
        }
    }

    fn settle(&mut self, elapsed: Duration) {
        let seen = f64::from(std::mem::take(&mut self.repeats));
        let (repeats, least) = match self.is_flooding {
            true => (seen * THINNING, BURST - RECOVERED),
            false => (seen, BURST),
        };
        let allowed = REPEATS_PER_SECOND * elapsed.as_secs_f64();
        self.excess = (self.excess + repeats - allowed).clamp(0.0, BURST);
        self.is_flooding = self.excess >= least;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether it is flooding after 40 ms with an event at each of these places.
    fn round(meter: &mut Meter, places: impl Iterator<Item = u64>) -> bool {
        places.for_each(|place| meter.count(Some(Address(place))));
        meter.settle(Duration::from_millis(40));
        meter.is_flooding
    }

    #[test]
    fn many_different_places_and_slow_repeats_are_no_flood() {
        let mut meter = Meter::default();
        assert!(!round(&mut meter, 0..200_000));
        assert!((0..500).all(|_| !round(&mut meter, std::iter::repeat_n(7, 390))));
    }

    #[test]
    fn slow_events_along_one_function_are_a_flood() {
        let floods = |bytes_apart: u64, micros_apart: u64| {
            let mut meter = Meter::default();
            for site in 0..500_000 / micros_apart {
                meter.count_lookup(
                    Time(site * micros_apart * 1000),
                    Address(site * bytes_apart),
                );
            }
            meter.settle(Duration::from_millis(500));
            meter.is_flooding
        };
        assert!(floods(0, 1000) && floods(20, 1000));
        assert!(!floods(20, 5));
        assert!(!floods(5000, 1000));
        assert!(!floods(20, 100_000));
    }

    #[test]
    fn a_flood_lasts_while_its_glimpses_show_it() {
        let mut meter = Meter::default();
        let mut repeat = |count| round(&mut meter, std::iter::repeat_n(7, count));
        assert_eq!([6000, 6000].map(&mut repeat), [false, true]);
        assert_eq!([150; 20].map(&mut repeat), [true; 20]);
        assert_eq!([0; 3].map(&mut repeat), [true, true, false]);
    }
}
