//! File operations by path, under the names that Node's errors give them.

use std::fs::{self, FileType, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::time::UNIX_EPOCH;

use rustix::fs::{Access, AtFlags, CWD, Timespec, Timestamps};
use tickscope_vm::Native;

use super::{Arguments, ToValue};

pub(super) static NATIVES: &[Native] = &[
    Native::method("stat", 1, |vm, args| {
        fs::metadata(args.text(vm, 0)?)
            .map(|found| stat_fields(&found))
            .to_value(vm)
    }),
    Native::method("lstat", 1, |vm, args| {
        fs::symlink_metadata(args.text(vm, 0)?)
            .map(|found| stat_fields(&found))
            .to_value(vm)
    }),
    Native::method("access", 2, |vm, args| {
        rustix::fs::access(
            args.text(vm, 0)?,
            Access::from_bits_retain(args.number(1) as _),
        )
        .to_value(vm)
    }),
    Native::method("scandir", 1, |vm, args| {
        list(&args.text(vm, 0)?).to_value(vm)
    }),
    Native::method("realpath", 1, |vm, args| {
        fs::canonicalize(args.text(vm, 0)?).to_value(vm)
    }),
    Native::method("readlink", 1, |vm, args| {
        fs::read_link(args.text(vm, 0)?).to_value(vm)
    }),
    Native::method("mkdir", 2, |vm, args| {
        fs::DirBuilder::new()
            .mode(args.number(1) as u32)
            .create(args.text(vm, 0)?)
            .to_value(vm)
    }),
    Native::method("mkdtemp", 1, |vm, args| {
        make_temporary_folder(&args.text(vm, 0)?).to_value(vm)
    }),
    Native::method("rmdir", 1, |vm, args| {
        fs::remove_dir(args.text(vm, 0)?).to_value(vm)
    }),
    Native::method("unlink", 1, |vm, args| {
        fs::remove_file(args.text(vm, 0)?).to_value(vm)
    }),
    Native::method("rename", 2, |vm, args| {
        fs::rename(args.text(vm, 0)?, args.text(vm, 1)?).to_value(vm)
    }),
    Native::method("link", 2, |vm, args| {
        fs::hard_link(args.text(vm, 0)?, args.text(vm, 1)?).to_value(vm)
    }),
    Native::method("symlink", 2, |vm, args| {
        std::os::unix::fs::symlink(args.text(vm, 0)?, args.text(vm, 1)?).to_value(vm)
    }),
    Native::method("copyfile", 3, |vm, args| {
        copy(
            &args.text(vm, 0)?,
            &args.text(vm, 1)?,
            args.get(2).is_truthy(),
        )
        .to_value(vm)
    }),
    Native::method("chmod", 2, |vm, args| {
        fs::set_permissions(
            args.text(vm, 0)?,
            Permissions::from_mode(args.number(1) as u32),
        )
        .to_value(vm)
    }),
    Native::method("utime", 3, |vm, args| {
        let times = Timestamps {
            last_access: timespec(args.number(1)),
            last_modification: timespec(args.number(2)),
        };
        rustix::fs::utimensat(CWD, args.text(vm, 0)?, &times, AtFlags::empty()).to_value(vm)
    }),
];

/// In the order of `js/internal/fs/stats.js`.
pub(super) fn stat_fields(file: &Metadata) -> Vec<f64> {
    let milliseconds =
        |seconds: i64, nanoseconds: i64| seconds as f64 * 1e3 + nanoseconds as f64 / 1e6;
    let born = file
        .created()
        .ok()
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
        .unwrap_or_default();
    let counts = [
        file.dev(),
        file.mode().into(),
        file.nlink(),
        file.uid().into(),
        file.gid().into(),
        file.rdev(),
        file.blksize(),
        file.ino(),
        file.size(),
        file.blocks(),
    ];
    let times = [
        milliseconds(file.atime(), file.atime_nsec()),
        milliseconds(file.mtime(), file.mtime_nsec()),
        milliseconds(file.ctime(), file.ctime_nsec()),
        born.as_secs_f64() * 1e3,
    ];
    counts
        .into_iter()
        .map(|count| count as f64)
        .chain(times)
        .collect()
}

fn timespec(seconds: f64) -> Timespec {
    Timespec {
        tv_sec: seconds.floor() as _,
        tv_nsec: ((seconds - seconds.floor()) * 1e9) as _,
    }
}

/// The type bits of a mode.
fn type_bits(kind: FileType) -> u32 {
    let kinds = [
        (kind.is_dir(), 0o040_000),
        (kind.is_symlink(), 0o120_000),
        (kind.is_fifo(), 0o010_000),
        (kind.is_socket(), 0o140_000),
        (kind.is_char_device(), 0o020_000),
        (kind.is_block_device(), 0o060_000),
    ];
    kinds
        .iter()
        .find(|kind| kind.0)
        .map_or(0o100_000, |kind| kind.1)
}

/// Sorted, as Node's are.
fn list(folder: &str) -> io::Result<Vec<(String, u32)>> {
    let describe = |entry: fs::DirEntry| {
        Ok((
            entry.file_name().to_string_lossy().into_owned(),
            type_bits(entry.file_type()?),
        ))
    };
    let mut entries = fs::read_dir(folder)?
        .map(|entry| entry.and_then(describe))
        .collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable();
    Ok(entries)
}

fn make_temporary_folder(prefix: &str) -> io::Result<String> {
    let (folder, start) = prefix.split_at(prefix.rfind('/').map_or(0, |slash| slash + 1));
    let parent = fs::canonicalize(if folder.is_empty() { "." } else { folder })?;
    let private = Permissions::from_mode(0o700);
    let made = tempfile::Builder::new()
        .prefix(start)
        .permissions(private)
        .tempdir_in(parent)?
        .keep();
    Ok(format!(
        "{folder}{}",
        made.file_name().unwrap_or_default().display()
    ))
}

fn copy(from: &str, to: &str, must_be_new: bool) -> io::Result<()> {
    let source = fs::metadata(from)?;
    if must_be_new {
        fs::File::create_new(to)?;
    }
    // Copying a file onto itself would empty it.
    if fs::metadata(to)
        .is_ok_and(|target| (target.dev(), target.ino()) == (source.dev(), source.ino()))
    {
        return Ok(());
    }
    fs::copy(from, to).map(drop)
}
