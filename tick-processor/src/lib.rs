//! Turns recorded events into a profile.
