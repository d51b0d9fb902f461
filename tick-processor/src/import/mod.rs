//! Reads recordings and other tools' profiles, one file a format, into one [`Profile`].
//!
//! A format is recognised by content, and read as a stream, so that input can come from a pipe.

mod bytes;
mod call_nodes;
mod cpuprofile;
mod error;
mod folded;
mod frames;
mod json;
pub mod limits;
mod lines;
mod measure;
mod perf;
mod pprof;
mod sniff;
mod spans;
mod speedscope;
mod target;
mod trace;

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tickscope_events::Record;

use crate::profile::{Profile, Unit};
use crate::resolve::TickProcessor;
use bytes::{Content, HEAD_BYTES, Limited, Peeked};
pub use error::ImportError;
use limits::{MAX_PPROF_BYTES, MAX_TEXT_BYTES};
use measure::{Measure, Start};
use sniff::TextFormat;
use target::Target;

/// Reads the formats that hold an engine's events and not a finished profile: recordings and V8
/// logs. The caller supplies it, since this crate knows nothing of how events are stored.
pub trait EventFiles {
    /// Whether a file that starts with these bytes is one of its formats.
    fn recognises(&self, head: &[u8]) -> bool;

    /// Passes on the records of such a file, which is decompressed, and in UTF-8 if it is text.
    fn read(&self, content: &mut dyn BufRead, each: &mut dyn FnMut(Record)) -> io::Result<()>;
}

/// Collects any number of files into one profile.
#[derive(Default)]
pub struct Importer {
    target: Target,
}

impl Importer {
    /// Reads one file. `name` labels its notes, and its thread if the format names none.
    ///
    /// After [`ImportError::Empty`] or [`ImportError::NotAProfile`] the importer holds no sample
    /// of the file, and can go on. After another error it may hold some.
    pub fn add(
        &mut self,
        name: &str,
        reader: &mut dyn Read,
        events: Option<&dyn EventFiles>,
    ) -> Result<(), ImportError> {
        self.target.begin_file(name);
        let mut content = Content::new(reader)?;
        read_content(&mut content, events, &mut self.target)?;
        if content.is_cut_off() {
            self.target.note_cut_off();
        }
        self.target.measures.check()
    }

    /// The profile of all the files added.
    pub fn finish(self) -> Profile {
        crate::analyze(self.target.finish())
    }

    /// Like [`Self::finish`], but it looks for no findings.
    pub fn finish_without_findings(self) -> Profile {
        let mut profile = self.target.finish();
        crate::source_map::apply(&mut profile);
        profile
    }
}

/// Reads one file that holds a finished profile.
pub fn read(name: &str, mut reader: impl Read) -> Result<Profile, ImportError> {
    let mut importer = Importer::default();
    importer.add(name, &mut reader, None)?;
    Ok(importer.finish())
}

fn read_content(
    content: &mut dyn Read,
    events: Option<&dyn EventFiles>,
    target: &mut Target,
) -> Result<(), ImportError> {
    let content = Peeked::new(content)?;
    if let Some(events) = events.filter(|events| events.recognises(content.head())) {
        return read_events(content, events, target);
    }
    sniff::refuse_mistaken(content.head())?;
    if sniff::is_pprof(content.head()) {
        return pprof::read(Limited::new(content, MAX_PPROF_BYTES), target);
    }

    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(content);
    let text = Peeked::new(text)?;
    if let Some(events) = events.filter(|events| events.recognises(text.head())) {
        return read_events(text, events, target);
    }
    let format = sniff::text_format(text.head())?;
    let mut text = BufReader::with_capacity(HEAD_BYTES, Limited::new(text, MAX_TEXT_BYTES));
    match format {
        TextFormat::Json => json::read(&mut text, target),
        TextFormat::PerfScript => perf::read(text, target),
        TextFormat::Folded => folded::read(text, target),
    }
}

fn read_events(
    content: impl Read,
    events: &dyn EventFiles,
    target: &mut Target,
) -> Result<(), ImportError> {
    let earlier_threads = target.builder.profile.threads.len();
    target.builder.profile.meta.interval = None;
    let mut processor = TickProcessor::with_builder(std::mem::take(&mut target.builder));
    let mut content = BufReader::with_capacity(HEAD_BYTES, content);
    let outcome = events.read(&mut content, &mut |record| processor.process(record));
    target.builder = processor.into_builder();

    let profile = &target.builder.profile;
    let measure = Measure {
        unit: Unit::Samples,
        interval: profile.meta.interval,
        start: Start::WithProfile,
        duration: profile.meta.duration,
    };
    for thread in profile.threads.ids().skip(earlier_threads) {
        target.measures.set(thread, measure);
    }
    Ok(outcome?)
}
