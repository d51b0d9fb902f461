//! Tests of the profiler's public interface.

#[cfg(target_os = "linux")]
mod in_process;
mod recording;
mod v8_log;
