//! Writes a profile for other viewers, one file a format.
//!
//! Each writer takes a whole profile, so narrow it first with [`Profile::filtered`]. None writes
//! source text, except that the HTML report holds what its findings quote.

mod atomic;
mod cpuprofile;
mod firefox;
mod folded;
mod html;
mod pprof;
mod simplify;
mod speedscope;
pub mod svg;

use std::io::{self, Write};
use std::path::Path;

pub use atomic::AtomicFile;

use crate::Profile;

/// A format that a profile can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Html,
    Folded,
    Speedscope,
    CpuProfile,
    Pprof,
    Firefox,
}

impl Format {
    pub const ALL: [Self; 7] = [
        Self::Svg,
        Self::Html,
        Self::Folded,
        Self::Speedscope,
        Self::CpuProfile,
        Self::Pprof,
        Self::Firefox,
    ];

    /// The name that `--format` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Html => "html",
            Self::Folded => "folded",
            Self::Speedscope => "speedscope",
            Self::CpuProfile => "cpuprofile",
            Self::Pprof => "pprof",
            Self::Firefox => "firefox",
        }
    }

    /// The endings of file names that mean this format, the usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Svg => &[".svg"],
            Self::Html => &[".html", ".htm"],
            Self::Folded => &[".folded", ".collapsed", ".txt"],
            Self::Speedscope => &[".speedscope.json", ".speedscope"],
            Self::CpuProfile => &[".cpuprofile"],
            Self::Pprof => &[".pb.gz", ".pprof", ".pb", ".prof"],
            Self::Firefox => &[".firefox.json", ".firefox"],
        }
    }

    /// The format that a file's name asks for, with or without `.gz` after it.
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = format!(".{}", path.file_name()?.to_string_lossy()).to_lowercase();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        let is_named = |format: &Self| format.extensions().iter().any(|end| name.ends_with(end));
        Self::ALL.into_iter().find(is_named)
    }
}

/// Writes a profile. `title` heads it, where the format has a place for that.
pub fn write(
    profile: &Profile,
    format: Format,
    title: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    // Serialisers write a few bytes at a time, which is slow through a trait object.
    let mut out = io::BufWriter::with_capacity(64 << 10, out);
    match format {
        Format::Svg => svg::write(profile, title, &mut out),
        Format::Html => html::write(profile, title, &mut out),
        Format::Folded => folded::write(profile, &mut out),
        Format::Speedscope => speedscope::write(profile, title, &mut out),
        Format::CpuProfile => cpuprofile::write(profile, &mut out),
        Format::Pprof => pprof::write(profile, &mut out),
        Format::Firefox => firefox::write(profile, title, &mut out),
    }?;
    out.flush()
}

/// As [`write`], but gzipped. pprof always is, and is not compressed twice.
pub fn write_gzipped(
    profile: &Profile,
    format: Format,
    title: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    if format == Format::Pprof {
        return write(profile, format, title, out);
    }
    let mut gzip = flate2::write::GzEncoder::new(out, flate2::Compression::default());
    write(profile, format, title, &mut gzip)?;
    gzip.finish().map(drop)
}
