//! The names and descriptions of system errors, as Node gives them.

use tickscope_vm::Native;

use super::{Arguments, ToValue};

pub(super) static NATIVES: &[Native] = &[
    Native::method("describeErrno", 1, |vm, args| {
        let known = ERRORS
            .iter()
            .find(|error| f64::from(-error.0) == args.number(0));
        known
            .map_or(("UNKNOWN", "unknown error"), |error| (error.1, error.2))
            .to_value(vm)
    }),
    Native::method("errorNumbers", 0, |vm, _| {
        ERRORS
            .iter()
            .map(|error| (error.1, error.0))
            .collect::<Vec<_>>()
            .to_value(vm)
    }),
];

macro_rules! errors {
    ($($name:ident $description:literal,)*) => {
        [$((libc::$name, stringify!($name), $description)),*]
    };
}

static ERRORS: &[(i32, &str, &str)] = &errors![
    EACCES "permission denied",
    EAGAIN "resource temporarily unavailable",
    EBADF "bad file descriptor",
    EBUSY "resource busy or locked",
    EEXIST "file already exists",
    EFBIG "file too large",
    EINTR "interrupted system call",
    EINVAL "invalid argument",
    EIO "i/o error",
    EISDIR "illegal operation on a directory",
    ELOOP "too many symbolic links encountered",
    EMFILE "too many open files",
    EMLINK "too many links",
    ENAMETOOLONG "name too long",
    ENFILE "file table overflow",
    ENODEV "no such device",
    ENOENT "no such file or directory",
    ENOMEM "not enough memory",
    ENOSPC "no space left on device",
    ENOSYS "function not implemented",
    ENOTDIR "not a directory",
    ENOTEMPTY "directory not empty",
    ENOTSUP "operation not supported on socket",
    ENXIO "no such device or address",
    EPERM "operation not permitted",
    EPIPE "broken pipe",
    EROFS "read-only file system",
    ESPIPE "invalid seek",
    ETXTBSY "text file is busy",
    EXDEV "cross-device link not permitted",
];
