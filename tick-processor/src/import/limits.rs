//! How much input is accepted. Each limit is far above real use, and `docs/formats.md` states it.

/// The most bytes in one JSON or line-based file, after decompression.
pub const MAX_TEXT_BYTES: u64 = 16 << 30;

/// The most bytes in one pprof file, after decompression. Unlike the rest it is read whole.
pub const MAX_PPROF_BYTES: u64 = 1 << 30;

/// The longest line of folded stacks or of `perf script` text.
pub const MAX_LINE_BYTES: usize = 64 << 20;

/// The most frames in one stack.
pub const MAX_DEPTH: usize = 250_000;

/// How many times its own size a gzip file may expand to.
pub const MAX_EXPANSION: u64 = 500;

/// Gzip output up to this size is accepted whatever its expansion, since small files can be very
/// regular.
pub const EXPANSION_ALLOWANCE: u64 = 128 << 20;

/// The largest weight of one sample, which is some thirty years in nanoseconds.
pub const MAX_WEIGHT: f64 = 1e18;
