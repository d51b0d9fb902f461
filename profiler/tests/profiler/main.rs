//! Tests of the profiler's public interface.

mod recording;
mod v8_log;
