//! The options of the built-in engine.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use tickscope_host::InputType;

const LARGEST_HEAP_MB: u64 = (tickscope_engine::Options::LARGEST_HEAP_LIMIT >> 20) as u64;

/// What the built-in engine takes, with or without `--prof`.
#[derive(Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Run this code in place of a script
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true)]
    pub eval: Option<String>,

    /// How to run the script, whatever its name [default: as Node would]
    #[arg(long, value_name = "TYPE")]
    pub input_type: Option<Input>,

    /// Stop the script after this long, such as 5s
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub timeout: Option<Duration>,

    /// Stop the script if it keeps more than this alive [default: 4096]
    #[arg(long, value_name = "MB", alias = "max-old-space-size", value_parser = clap::value_parser!(u64).range(2..=LARGEST_HEAP_MB))]
    pub max_heap_size: Option<u64>,

    /// Only interpret; make no machine code
    #[arg(long)]
    pub jitless: bool,

    /// Compile every function along with its script
    #[arg(long)]
    pub no_lazy: bool,

    /// Define gc()
    #[arg(long)]
    pub expose_gc: bool,

    /// Define $262 and print, for conformance tests
    #[arg(long)]
    pub expose_262: bool,

    #[command(flatten)]
    pub traces: Traces,

    /// Print the syntax tree of each file
    #[arg(long)]
    pub print_ast: bool,

    /// Print the bytecode of each file
    #[arg(long)]
    pub print_bytecode: bool,

    /// Print the graph of each function that is optimised
    #[arg(long)]
    pub print_graph: bool,

    /// Neither read nor write compiled code in $XDG_CACHE_HOME/tickscope
    #[arg(long)]
    pub no_code_cache: bool,

    /// Boot from nothing, and not from the built-in snapshot
    #[arg(long)]
    pub no_snapshot: bool,

    /// Save the heap once the script has settled
    #[arg(long)]
    pub build_snapshot: bool,

    /// The snapshot to start from, or to build [default when building: snapshot.blob]
    #[arg(long, value_name = "FILE")]
    pub snapshot_blob: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Traces {
    /// Print each function that is optimised
    #[arg(long)]
    pub trace_opt: bool,

    /// Print each deoptimisation, with its reason
    #[arg(long)]
    pub trace_deopt: bool,

    /// Print each change of an inline cache, a shape or an elements kind
    #[arg(long)]
    pub trace_ic: bool,

    /// Print each pause of the collector
    #[arg(long)]
    pub trace_gc: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Input {
    Script,
    Commonjs,
    Module,
}

impl From<Input> for InputType {
    fn from(input: Input) -> Self {
        match input {
            Input::Script => Self::Script,
            Input::Commonjs => Self::CommonJs,
            Input::Module => Self::Module,
        }
    }
}

fn parse_time(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .map_err(|_| "give a number and a unit, such as 500ms, 5s or 2m".to_owned())
}

impl Options {
    pub(super) fn for_engine(&self) -> tickscope_engine::Options {
        let defaults = tickscope_engine::Options::default();
        tickscope_engine::Options {
            print_graph: self.print_graph,
            heap_limit: self
                .max_heap_size
                .map_or(defaults.heap_limit, |megabytes| (megabytes as usize) << 20),
            lazy: !self.no_lazy,
            jit: !self.jitless,
            ..defaults
        }
    }

    /// The user's snapshot that the run starts from.
    pub(super) fn snapshot_to_load(&self) -> Option<&PathBuf> {
        self.snapshot_blob.as_ref().filter(|_| !self.build_snapshot)
    }

    pub(super) fn snapshot_to_save(&self) -> PathBuf {
        self.snapshot_blob
            .clone()
            .unwrap_or_else(|| "snapshot.blob".into())
    }
}
