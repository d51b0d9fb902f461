//! Opens the files that a command names, whatever their format.

mod progress;

use std::fs::{self, File};
use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use tickscope_events::Record;
use tickscope_profiler::{recording, v8_log};
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::import::{EventFiles, ImportError, Importer};
use tickscope_tick_processor::text::printable;

pub(super) use progress::Progress;

/// The name that stands for standard input or output.
pub(super) const STANDARD_STREAM: &str = "-";

/// Profiles land in a project's own folder, among files that need not even be looked at.
const SOURCE_EXTENSIONS: [&str; 16] = [
    "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "map", "md", "html", "css", "svg",
    "lock", "yml", "yaml",
];

/// Recordings and V8 logs.
struct RecordingsAndLogs;

impl EventFiles for RecordingsAndLogs {
    fn recognises(&self, head: &[u8]) -> bool {
        recording::is_recording(head) || v8_log::is_log(head)
    }

    fn read(&self, content: &mut dyn BufRead, each: &mut dyn FnMut(Record)) -> io::Result<()> {
        if recording::is_recording(content.fill_buf()?) {
            recording::read(content, each).map_err(io::Error::other)
        } else {
            v8_log::read(content, each)
        }
    }
}

/// A file to read.
pub(super) struct Input {
    pub(super) path: PathBuf,
    /// It was not named itself, so it may be something else.
    is_in_folder: bool,
}

/// Reads files, folders of files and standard input as one profile.
pub fn open(paths: &[PathBuf]) -> anyhow::Result<Profile> {
    open_with(paths, Importer::finish)
}

pub(super) fn open_with(
    paths: &[PathBuf],
    finish: fn(Importer) -> Profile,
) -> anyhow::Result<Profile> {
    let inputs = list(paths)?;
    let sizes = inputs.iter().map(|input| {
        let metadata = fs::metadata(&input.path).ok();
        metadata.filter(fs::Metadata::is_file).map(|m| m.len())
    });
    let progress = Progress::new("Reading", sizes.sum());
    let mut importer = Importer::default();
    let mut passed_over = Vec::new();
    for input in &inputs {
        let name = title(std::slice::from_ref(&input.path));
        match add(&mut importer, &input.path, &name, &progress) {
            Err(ImportError::Empty | ImportError::NotAProfile(_)) if input.is_in_folder => {
                passed_over.push(name);
            }
            outcome => outcome.with_context(|| format!("cannot open {}", shown(&input.path)))?,
        }
    }
    if passed_over.len() == inputs.len() {
        let folders: Vec<_> = paths.iter().map(|path| shown(path)).collect();
        bail!("there is no profile in {}", folders.join(" or "));
    }
    let mut profile = finish(importer);
    if !passed_over.is_empty() {
        let names = passed_over.join(", ");
        let note = format!("These files are not profiles, and were passed over: {names}.");
        profile.notes.push(note);
    }
    Ok(profile)
}

/// What to call the profile that these paths make.
pub fn title(paths: &[PathBuf]) -> String {
    let name = |path: &PathBuf| match path.file_name() {
        _ if path == STANDARD_STREAM => shown(path),
        name => name.unwrap_or(path.as_os_str()).display().to_string(),
    };
    match paths {
        [first, _, _, ..] => format!("{} and {} more", name(first), paths.len() - 1),
        _ => paths.iter().map(name).collect::<Vec<_>>().join(" and "),
    }
}

/// A path as messages give it.
pub(super) fn shown(path: &Path) -> String {
    if path == STANDARD_STREAM {
        return "standard input".to_owned();
    }
    printable(&path.to_string_lossy()).into_owned()
}

/// The files that paths stand for. One that is named twice is read once.
pub(super) fn list(paths: &[PathBuf]) -> anyhow::Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        if path == STANDARD_STREAM {
            ensure!(
                !io::stdin().is_terminal(),
                "`-` stands for standard input, which is the terminal; pipe a profile in, or name \
                 a file"
            );
        } else if path.is_dir() {
            let files = files_in(path).with_context(|| format!("cannot list {}", shown(path)))?;
            inputs.extend(files.into_iter().map(|path| Input {
                path,
                is_in_folder: true,
            }));
            continue;
        }
        inputs.push(Input {
            path: path.clone(),
            is_in_folder: false,
        });
    }
    let mut seen = std::collections::HashSet::new();
    inputs.retain(|input| seen.insert(fs::canonicalize(&input.path).unwrap_or(input.path.clone())));
    Ok(inputs)
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let extension = path.extension().unwrap_or_default();
        let is_source = SOURCE_EXTENSIONS.iter().any(|source| extension == *source);
        if path.is_file() && !is_hidden && !is_source {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn add(
    importer: &mut Importer,
    path: &Path,
    name: &str,
    progress: &Progress,
) -> Result<(), ImportError> {
    let reader: Box<dyn Read> = match path == STANDARD_STREAM {
        true => Box::new(io::stdin().lock()),
        false => Box::new(File::open(path)?),
    };
    importer.add(name, &mut progress.watch(reader), Some(&RecordingsAndLogs))
}
