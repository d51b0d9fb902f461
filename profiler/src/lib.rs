//! Collects engine events into a recording.
