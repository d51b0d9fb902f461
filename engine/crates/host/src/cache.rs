//! The code cache: one file of bytecode for each source file.
//!
//! An entry is named after its source's path, so an edit replaces it, but is believed only if it
//! was made by this build from the same text. Nothing about the source's size or time is trusted.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tickscope_bytecode::{
    CompiledScript, Compiler, FunctionId, FunctionTemplate, Goal, SourceInput,
};
use tickscope_vm::snapshot::{Blob, BuildId, Envelope, Flaw, SavedCode, fingerprint};

use crate::InputType;

/// Past either of these, the entries that were used longest ago are removed.
const MOST_BYTES: u64 = 256 << 20;
const MOST_ENTRIES: usize = 8192;

const MAGIC: [u8; 8] = *b"tickcode";
/// The contents are the source's fingerprint, whether it is an ES module, and then its code.
const CODE_START: usize = size_of::<u128>() + 1;

/// A folder of compiled code.
#[derive(Clone, Debug)]
pub struct CodeCache {
    folder: PathBuf,
    envelope: Envelope,
}

#[derive(Clone, Copy)]
pub(crate) struct Key {
    /// Of the path, and of everything besides the text that decides what the compiler makes.
    name: u128,
    source: u128,
}

impl Key {
    pub(crate) fn new(path: &Path, input_type: Option<InputType>, source: &SourceInput) -> Self {
        let flags = [
            input_type.map_or(0, |known| 1 + known as u8),
            source.typescript.into(),
        ];
        Self {
            name: fingerprint(&[&flags, path.as_os_str().as_bytes()].concat()),
            source: fingerprint(source.text.as_bytes()),
        }
    }
}

pub(crate) enum Miss {
    Absent,
    Rejected(&'static str),
}

impl CodeCache {
    /// The cache in `$XDG_CACHE_HOME/tickscope`, or in `~/.cache/tickscope`.
    pub fn for_user(build: BuildId) -> Option<Self> {
        let chosen = std::env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .filter(|path| path.is_absolute());
        let home = chosen.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
        Some(Self {
            folder: home.join("tickscope"),
            envelope: Envelope {
                magic: MAGIC,
                build,
            },
        })
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{:032x}.code", key.name))
    }

    /// On success, the goal of `source` is the one that its text was found to have.
    pub(crate) fn load(
        &self,
        key: Key,
        source: &mut SourceInput,
        compiler: Rc<dyn Compiler>,
    ) -> Result<SavedCode, Miss> {
        const DAMAGED: Miss = Miss::Rejected("the entry is damaged");
        let mut file = File::open(self.path(key)).map_err(|_| Miss::Absent)?;
        let metadata = file.metadata().map_err(|_| DAMAGED)?;
        // Bytecode is trusted as far as an executable is.
        if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
            return Err(Miss::Rejected("another user could have written the entry"));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|_| DAMAGED)?;
        let contents = self
            .envelope
            .open(&Blob::new(bytes))
            .map_err(|flaw| match flaw {
                Flaw::OtherBuild => Miss::Rejected("another build of tickscope made the entry"),
                Flaw::OtherFormat | Flaw::Damaged => DAMAGED,
            })?;
        let [made_from @ .., is_module] = *contents.first_chunk::<CODE_START>().ok_or(DAMAGED)?;
        if u128::from_le_bytes(made_from) != key.source {
            return Err(Miss::Rejected("the source has changed"));
        }
        if is_module != 0 {
            source.goal = Goal::Module;
        }
        let code = contents.slice(CODE_START..contents.len());
        code.and_then(|code| SavedCode::open(code, source, compiler))
            .ok_or(DAMAGED)
    }

    /// Saves the functions that have been used, along with those that `code` has from the cache.
    pub(crate) fn store(
        &self,
        key: Key,
        goal: &Goal,
        code: &dyn CompiledScript,
        used: &[(FunctionId, Rc<FunctionTemplate>)],
    ) -> io::Result<()> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.folder)?;
        // It is private to the user, and takes its name only once it is whole.
        let mut file = tempfile::Builder::new()
            .suffix(".part")
            .tempfile_in(&self.folder)?;
        let saved = SavedCode::encode_used(code, used);
        let contents = [
            &key.source.to_le_bytes()[..],
            &[u8::from(*goal == Goal::Module)],
            &saved,
        ]
        .concat();
        file.write_all(&self.envelope.seal(&contents))?;
        file.persist(self.path(key))?;
        Ok(())
    }

    /// Brings the folder back within its bounds. A parallel run may be doing the same.
    pub(crate) fn prune(&self) {
        let describe = |entry: fs::DirEntry| {
            let (path, metadata) = (entry.path(), entry.metadata().ok()?);
            let is_ours = path
                .extension()
                .is_some_and(|extension| extension == "code" || extension == "part");
            is_ours.then(|| (metadata.atime().max(metadata.mtime()), metadata.len(), path))
        };
        let mut entries: Vec<_> = fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(describe)
            .collect();
        entries.sort_unstable();
        let mut bytes = 0;
        for (newer, (_, size, path)) in entries.into_iter().rev().enumerate() {
            bytes += size;
            if bytes > MOST_BYTES || newer >= MOST_ENTRIES {
                let _ = fs::remove_file(path);
            }
        }
    }
}
