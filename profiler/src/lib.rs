//! Collects engine events into a recording.

pub mod recording;
pub mod v8_log;
