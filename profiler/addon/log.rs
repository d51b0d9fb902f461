//! Makes the main thread's log cheaper to write.
//!
//! V8 hands the C library one character at a time, which takes a lock for each, and then flushes
//! each line. Here its calls are redirected: a line is gathered without locks, and the lines of
//! caches and shapes wait for the next flush. Calls for any other stream pass straight through.
//!
//! V8 holds the log's own mutex from a line's first character until after its flush, so only one
//! thread at a time is in the functions below with the log's stream.

use std::cell::UnsafeCell;
use std::ffi::{CStr, c_int, c_void};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, OnceLock};
use std::{fs, mem, ptr, slice};

use crate::imports::{Object, definition};
use crate::v8;

/// A longer line, such as a script's source, is passed on in pieces.
const PIECE_BYTES: usize = 64 << 10;

/// `FILE *`
type Stream = *mut c_void;

unsafe extern "C" {
    fn fileno(stream: Stream) -> c_int;
}

/// The C library's own functions.
struct Library {
    put: unsafe extern "C" fn(c_int, Stream) -> c_int,
    write: unsafe extern "C" fn(*const u8, usize, usize, Stream) -> usize,
    flush: unsafe extern "C" fn(Stream) -> c_int,
    close: unsafe extern "C" fn(Stream) -> c_int,
}

struct Line {
    bytes: Vec<u8>,
    /// Its start has been passed on.
    is_continued: bool,
}

struct SharedLine(UnsafeCell<Line>);

// SAFETY: V8's mutex guards it.
unsafe impl Sync for SharedLine {}

static LIBRARY: OnceLock<Library> = OnceLock::new();
/// The folder of the logs, from when all calls are redirected until the stream has been seen.
static FOLDER: Mutex<Option<PathBuf>> = Mutex::new(None);
/// Null before the log's first flush, and once it is closed.
static LOG: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
/// Held to close the log, or to use it without V8's mutex.
static STAYS_OPEN: Mutex<()> = Mutex::new(());
static LINE: SharedLine = SharedLine(UnsafeCell::new(Line {
    bytes: Vec::new(),
    is_continued: false,
}));

/// Call it on the main thread, before any worker has a log. Where it fails, V8 writes as usual.
pub(crate) fn gather_lines(folder: PathBuf) -> Option<()> {
    // SAFETY: these are the signatures of the C standard.
    let library = unsafe {
        Library {
            put: function(c"fputc")?,
            write: function(c"fwrite")?,
            flush: function(c"fflush")?,
            close: function(c"fclose")?,
        }
    };
    LIBRARY.set(library).ok()?;
    let functions = [
        (c"fputc", put as *const () as usize),
        (c"fwrite", write as *const () as usize),
        (c"fflush", flush as *const () as usize),
        (c"fclose", close as *const () as usize),
    ];
    // SAFETY: each stands in for the function of its name.
    unsafe { Object::around(v8::code_address())?.redirect(&functions) }.then_some(())?;
    *FOLDER.lock().ok()? = Some(folder);
    Some(())
}

/// Writes the lines that are waiting, which a quiet program would leave for long.
pub(crate) fn flush_waiting() {
    let _open = STAYS_OPEN.lock();
    let log = LOG.load(Ordering::Acquire);
    if !log.is_null() {
        // SAFETY: the stream is open, and the C library locks it.
        unsafe { (library().flush)(log) };
    }
}

/// # Safety
///
/// `F` must be the type of the C library's function of that name.
unsafe fn function<F>(name: &CStr) -> Option<F> {
    // SAFETY: the caller's promise.
    definition(name).map(|address| unsafe { mem::transmute_copy(&address) })
}

fn library() -> &'static Library {
    LIBRARY.get().expect("it is set before any redirection")
}

/// The line being written, if `stream` is the log.
///
/// # Safety
///
/// V8 must be the caller that passed `stream`, and the result must not outlive that call.
unsafe fn line_of(stream: Stream) -> Option<&'static mut Line> {
    let is_log = !stream.is_null() && stream == LOG.load(Ordering::Relaxed);
    // SAFETY: V8 holds the log's mutex, or has stopped the other threads that log.
    is_log.then(|| unsafe { &mut *LINE.0.get() })
}

impl Line {
    /// Only cache and shape events may be late: a sample needs the code that it hits to be known.
    fn can_wait(&self) -> bool {
        !self.is_continued && matches!(self.bytes.first(), Some(b'A'..=b'Z' | b'm'))
    }

    /// # Safety
    ///
    /// The stream must be open.
    unsafe fn pass_on(&mut self, stream: Stream, is_continued: bool) {
        // SAFETY: the bytes are live, and the caller vouches for the stream.
        unsafe { (library().write)(self.bytes.as_ptr(), 1, self.bytes.len(), stream) };
        self.bytes.clear();
        self.is_continued = is_continued;
    }
}

unsafe extern "C" fn put(character: c_int, stream: Stream) -> c_int {
    // SAFETY: the arguments are those of a call of `fputc`.
    unsafe {
        let Some(line) = line_of(stream) else {
            return (library().put)(character, stream);
        };
        if line.bytes.len() >= PIECE_BYTES {
            line.pass_on(stream, true);
        }
        line.bytes.push(character as u8);
    }
    (character as u8).into()
}

unsafe extern "C" fn write(bytes: *const u8, size: usize, count: usize, stream: Stream) -> usize {
    // SAFETY: the arguments are those of a call of `fwrite`.
    unsafe {
        let Some(line) = line_of(stream) else {
            return (library().write)(bytes, size, count, stream);
        };
        line.bytes
            .extend_from_slice(slice::from_raw_parts(bytes, size * count));
    }
    count
}

unsafe extern "C" fn flush(stream: Stream) -> c_int {
    // SAFETY: the argument is that of a call of `fflush`.
    unsafe {
        if let Some(line) = line_of(stream) {
            let can_wait = line.can_wait();
            line.pass_on(stream, false);
            if can_wait {
                return 0;
            }
        } else if !stream.is_null() {
            adopt_if_log(stream);
        }
        (library().flush)(stream)
    }
}

unsafe extern "C" fn close(stream: Stream) -> c_int {
    if stream == LOG.load(Ordering::Relaxed) {
        let _open = STAYS_OPEN.lock();
        LOG.store(ptr::null_mut(), Ordering::Release);
    }
    // SAFETY: the argument is that of a call of `fclose`.
    unsafe { (library().close)(stream) }
}

/// # Safety
///
/// The stream must be open, and at the end of a line.
unsafe fn adopt_if_log(stream: Stream) -> Option<()> {
    // SAFETY: the stream is open.
    let descriptor = unsafe { fileno(stream) };
    let mut folder = FOLDER.lock().ok()?;
    let is_among_logs = |folder: &mut PathBuf| {
        let path = fs::read_link(format!("/proc/self/fd/{descriptor}")).unwrap_or_default();
        let name = path.strip_prefix(folder).ok().and_then(Path::to_str);
        name.is_some_and(|name| name.starts_with("isolate-"))
    };
    folder.take_if(is_among_logs)?;
    // V8 listed the libraries before this one was loaded, and ticks will now fall in it.
    let addon = Object::around(put as *const () as usize)?;
    let (path, code) = (addon.path().to_string_lossy(), addon.code()?);
    let line = format!(
        "shared-library,{path},{:#x},{:#x},0\n",
        code.start, code.end
    );
    // SAFETY: the bytes are live, and the stream is open.
    unsafe { (library().write)(line.as_ptr(), 1, line.len(), stream) };
    LOG.store(stream, Ordering::Release);
    Some(())
}
