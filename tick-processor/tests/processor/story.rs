//! Makes up an engine's events, for cases that a real engine cannot be made to repeat.

use std::time::Duration;

use tickscope_events::*;
use tickscope_tick_processor::resolve::TickProcessor;
use tickscope_tick_processor::{Profile, Selection};

pub(crate) const SCRIPT: ScriptId = ScriptId(1);
const MILLISECOND: u64 = 1_000_000;

/// One thread that runs one script. Each tick takes a millisecond.
pub(crate) struct Story {
    processor: TickProcessor,
    source: String,
    time: u64,
    functions: u32,
}

impl Story {
    pub(crate) fn new(source: &str) -> Self {
        Self::on("made up", source)
    }

    pub(crate) fn on(engine: &str, source: &str) -> Self {
        let mut story = Self {
            processor: TickProcessor::new(),
            source: source.to_owned(),
            time: 0,
            functions: 0,
        };
        story.tell(Event::Thread(Box::new(Thread {
            engine: engine.to_owned(),
            interval: Duration::from_millis(1),
            recorded: Recorded {
                ics: true,
                shapes: true,
                deopts: true,
                ..Recorded::default()
            },
            ..Thread::default()
        })));
        story.tell(Event::Script(Script {
            id: SCRIPT,
            url: "/app/main.js".to_owned(),
            source: Some(source.to_owned()),
            offsets: OffsetUnit::Utf8,
        }));
        story
    }

    pub(crate) fn tell(&mut self, event: Event) {
        self.processor.process(Record {
            thread: ThreadId(1),
            time: Time(self.time),
            event,
        });
    }

    pub(crate) fn wait(&mut self, milliseconds: u64) {
        self.time += milliseconds * MILLISECOND;
    }

    /// Where some text first stands in the script.
    pub(crate) fn offset(&self, text: &str) -> u32 {
        self.source.find(text).unwrap() as u32
    }

    /// Declares the function whose parameters follow its name in the script.
    pub(crate) fn function(&mut self, name: &str) -> FunctionId {
        let start = self.offset(&format!("{name}(")) as usize + name.len();
        self.declare(name, start)
    }

    /// Declares the function without a name that starts at some text.
    pub(crate) fn callback(&mut self, start: &str) -> FunctionId {
        self.declare("", self.offset(start) as usize)
    }

    fn declare(&mut self, name: &str, start: usize) -> FunctionId {
        let before = &self.source[..start];
        let at = LineColumn {
            line: before.split('\n').count() as u32,
            column: before.rsplit('\n').next().unwrap().len() as u32 + 1,
        };
        self.functions += 1;
        let id = FunctionId(self.functions);
        self.tell(Event::Function(Function {
            id,
            name: name.to_owned(),
            script: Some(SCRIPT),
            at: Some(at),
            ..Function::default()
        }));
        id
    }

    /// Creates 256 bytes of code, of which each 16 belong to the next of `places`.
    pub(crate) fn code(&mut self, start: u64, function: FunctionId, tier: Tier, places: &[&str]) {
        let positions = places.iter().zip(0..).map(|(place, index)| SourcePosition {
            code_offset: 16 * index,
            script_offset: self.offset(place),
            inlining: None,
        });
        self.create(
            start,
            CodeKind::JavaScript { function, tier },
            positions.collect(),
            Vec::new(),
        );
    }

    pub(crate) fn optimized(&mut self, start: u64, name: &str, places: &[&str]) {
        let function = self.function(name);
        self.code(start, function, Tier::Optimized, places);
    }

    pub(crate) fn builtin(&mut self, start: u64, name: &str) {
        self.create(
            start,
            CodeKind::Builtin(name.to_owned()),
            Vec::new(),
            Vec::new(),
        );
    }

    pub(crate) fn create(
        &mut self,
        start: u64,
        kind: CodeKind,
        positions: Vec<SourcePosition>,
        inlinings: Vec<Inlining>,
    ) {
        self.tell(Event::CodeCreated(CodeCreated {
            start: Address(start),
            size: 256,
            kind,
            positions,
            inlinings,
        }));
    }

    pub(crate) fn ticks(&mut self, number: usize, frames: &[u64]) {
        self.ticks_in(VmState::JavaScript, number, frames);
    }

    pub(crate) fn ticks_in(&mut self, state: VmState, number: usize, frames: &[u64]) {
        for _ in 0..number {
            self.wait(1);
            self.tell(Event::Tick(Tick {
                state,
                frames: frames.iter().copied().map(Address).collect(),
                ..Tick::default()
            }));
        }
    }

    /// Makes the shapes `id + 1`, `id + 2` and so on, by adding properties to the shape `from`.
    pub(crate) fn add_properties(
        &mut self,
        address: u64,
        from: u64,
        id: u64,
        names: &[&str],
    ) -> u64 {
        names.iter().zip(id + 1..).fold(from, |from, (name, to)| {
            self.tell(Event::ShapeChanged(ShapeChanged {
                kind: ShapeChange::AddProperty,
                from: Some(ShapeId(from)),
                to: Some(ShapeId(to)),
                site: Some(Site {
                    address: Address(address),
                    at: None,
                }),
                name: (*name).to_owned(),
                reason: String::new(),
            }));
            to
        })
    }

    pub(crate) fn megamorphic_load(&mut self, address: u64, key: &str, shapes: &[u64]) {
        for &shape in shapes {
            self.tell(Event::IcChanged(IcChanged {
                site: Site {
                    address: Address(address),
                    at: None,
                },
                kind: IcKind::Load,
                from: IcState::Polymorphic,
                to: IcState::Megamorphic,
                shape: Some(ShapeId(shape)),
                key: key.to_owned(),
                modifier: String::new(),
                reason: String::new(),
            }));
        }
    }

    pub(crate) fn deopt(&mut self, code: u64, place: &str, reason: &str) {
        self.tell(Event::Deoptimized(Box::new(Deoptimized {
            code: Address(code),
            kind: DeoptKind::Eager,
            inlining: None,
            script_offset: Some(self.offset(place)),
            location: None,
            reason: reason.to_owned(),
            expected: None,
            arrived: None,
        })));
    }

    pub(crate) fn end(self) -> Profile {
        self.processor.finish()
    }
}

/// The self and total samples of the function with this name.
pub(crate) fn samples(profile: &Profile, name: &str) -> (f64, f64) {
    let rows = Selection::all(profile).functions(profile);
    let row = rows
        .iter()
        .find(|row| &*profile.functions[row.function].name == name);
    row.map_or((0.0, 0.0), |row| (row.self_weight, row.total))
}

/// The last sample's stack, innermost first, as `name:line`.
pub(crate) fn last_stack(profile: &Profile) -> Vec<String> {
    let frames = profile.walk(profile.samples.last().unwrap().stack);
    frames
        .map(|frame| {
            format!(
                "{}:{}",
                profile.functions[frame.function].name,
                frame.line.unwrap_or(0)
            )
        })
        .collect()
}
