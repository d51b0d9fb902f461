//! Folded stacks: `outer;inner 12`, a stack and its count on each line.

use std::io::BufRead;

use rustc_hash::FxHashMap;

use super::ImportError;
use super::limits::MAX_DEPTH;
use super::lines::{Line, Skipped, for_each_line, is_blank_or_comment};
use super::measure::Measure;
use super::target::{Target, check_weight};
use crate::frame_label::{parse_thread_root, unescape_folded};
use crate::profile::*;

pub(super) fn is_stack(line: &str) -> bool {
    split_count(line).is_some() || count_with_comma(line).is_some()
}

/// A count such as `1,234`, which means one thing or another depending on the country.
fn count_with_comma(line: &str) -> Option<&str> {
    let (_, count) = line.trim_ascii().rsplit_once([' ', '\t'])?;
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    (count.contains(',') && count.split([',', '.']).all(is_digits)).then_some(count)
}

fn split_count(line: &str) -> Option<(&str, f64)> {
    let (stack, count) = line.trim_ascii().rsplit_once([' ', '\t'])?;
    let digits = count.strip_prefix('-').unwrap_or(count);
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    Some((stack.trim_ascii_end(), count.parse().ok()?))
}

pub(super) fn read(reader: impl BufRead, target: &mut Target) -> Result<(), ImportError> {
    let mut folded = Folded {
        target,
        unit: Unit::Samples,
        frames: FxHashMap::default(),
        threads: FxHashMap::default(),
        two_counts: Some(Vec::new()),
        skipped: Skipped::default(),
    };
    for_each_line(reader, |line| folded.line(line))?;
    folded.finish()
}

/// A line whose last frame is still text.
struct Parsed {
    thread: ThreadId,
    callers: Option<StackId>,
    leaf: String,
    weight: Weight,
}

struct Folded<'a> {
    target: &'a mut Target,
    unit: Unit,
    frames: FxHashMap<String, FrameId>,
    /// By the label of their root frame, or the empty string.
    threads: FxHashMap<String, ThreadId>,
    /// The lines so far, for as long as each ends in two numbers. If all do, the file is a
    /// differential one; otherwise the first number is the end of a name.
    two_counts: Option<Vec<Parsed>>,
    skipped: Skipped,
}

impl Folded<'_> {
    fn line(&mut self, line: Line<'_>) -> Result<(), ImportError> {
        if is_blank_or_comment(line.text) {
            let units = [Unit::Nanoseconds, Unit::Bytes];
            let declared = line.text.trim_end().strip_prefix("# unit: ");
            let unit = units.into_iter().find(|u| Some(u.label()) == declared);
            self.unit = unit.unwrap_or(self.unit);
            return Ok(());
        }
        let Some((stack, count)) = split_count(line.text) else {
            return self.bad_line(line);
        };
        let weight =
            check_weight(count).map_err(|cause| ImportError::invalid(line.place(), cause))?;
        let parsed = self.parse(stack.trim_end_matches(';'), weight, line)?;
        match &mut self.two_counts {
            Some(held) if split_count(&parsed.leaf).is_some() => held.push(parsed),
            _ => {
                for earlier in self.two_counts.take().unwrap_or_default() {
                    self.add(&earlier, &earlier.leaf);
                }
                self.add(&parsed, &parsed.leaf);
            }
        }
        Ok(())
    }

    fn bad_line(&mut self, line: Line<'_>) -> Result<(), ImportError> {
        if let Some(count) = count_with_comma(line.text) {
            let cause = format!(
                "the count {count} is ambiguous; write it without thousands separators, and \
                 with a decimal point"
            );
            return Err(ImportError::invalid(line.place(), cause));
        }
        match line.is_ended {
            true => self.skipped.add(line),
            false => self.target.note_cut_off(),
        }
        Ok(())
    }

    fn parse(&mut self, text: &str, weight: Weight, line: Line<'_>) -> Result<Parsed, ImportError> {
        let rooted = text
            .split_once(';')
            .and_then(|(root, rest)| Some((parse_thread_root(root)?, rest)));
        let (label, text) = rooted.unwrap_or(("", text));
        let mut names = text.split(';');
        let leaf = names.next_back().unwrap_or_default();
        let mut callers = None;
        for (depth, name) in names.enumerate() {
            if depth + 1 >= MAX_DEPTH {
                return Err(ImportError::too_deep(line.place()));
            }
            let frame = self.frame(name);
            callers = Some(self.target.builder.stack(callers, frame));
        }
        Ok(Parsed {
            thread: self.thread(label),
            callers,
            leaf: leaf.to_owned(),
            weight,
        })
    }

    fn add(&mut self, parsed: &Parsed, leaf: &str) {
        let frame = self.frame(leaf);
        let stack = self.target.builder.stack(parsed.callers, frame);
        self.target.sample(parsed.thread, stack, 0, parsed.weight);
    }

    fn frame(&mut self, name: &str) -> FrameId {
        if let Some(&frame) = self.frames.get(name) {
            return frame;
        }
        let label = unescape_folded(name.trim_ascii());
        let frame = self.target.labelled_frame(&label);
        self.frames.insert(name.to_owned(), frame);
        frame
    }

    fn thread(&mut self, label: &str) -> ThreadId {
        if let Some(&thread) = self.threads.get(label) {
            return thread;
        }
        let name = unescape_folded(label);
        let thread = self
            .target
            .named_thread(Some(&name), Measure::of(self.unit));
        self.threads.insert(label.to_owned(), thread);
        thread
    }

    fn finish(mut self) -> Result<(), ImportError> {
        if self.threads.is_empty() {
            let cause = "no line holds a stack and a count";
            return Err(ImportError::NotAProfile(cause.to_owned()));
        }
        let held = self.two_counts.take().unwrap_or_default();
        let is_differential = held.len() > 1;
        for parsed in &held {
            let shorter = split_count(&parsed.leaf).filter(|_| is_differential);
            self.add(parsed, shorter.map_or(&parsed.leaf, |(leaf, _)| leaf));
        }
        if is_differential {
            let note = "every line has two counts, as in a differential file; the second is used";
            self.target.note(note);
        }
        if let Some(note) = self.skipped.note("a stack and a count were expected") {
            self.target.note(note);
        }
        Ok(())
    }
}
