//! Lets V8 log only glimpses of a kind of event for as long as the recorder asks, which it does by
//! creating a file. `collect::floods` says when, and why.

use std::ffi::CStr;
use std::path::Path;
use std::thread;
use std::time::Duration;

use crate::v8;

/// `collect::floods` counts on the ratio of these two.
const GLIMPSE: Duration = Duration::from_millis(1);
const PAUSE: Duration = Duration::from_millis(39);

/// Each kind's file extension, and the flags that switch it off and on. V8 reads them at each event.
const KINDS: [(&str, &CStr, &CStr); 2] = [
    ("ics", c"--no-log-ic", c"--log-ic"),
    ("shapes", c"--no-log-maps", c"--log-maps"),
];

/// Flags belong to the whole process, so only its main thread calls this.
pub(crate) fn watch(stem: String) {
    let watch = move || {
        loop {
            let is_flooding = |kind| Path::new(&format!("{stem}.{kind}")).exists();
            let flooding: Vec<_> = KINDS.iter().filter(|kind| is_flooding(kind.0)).collect();
            flooding.iter().for_each(|(_, off, _)| v8::set_flags(off));
            thread::sleep(PAUSE);
            #[cfg(gnu_elf)]
            crate::log::flush_waiting();
            if !flooding.is_empty() {
                flooding.iter().for_each(|(_, _, on)| v8::set_flags(on));
                thread::sleep(GLIMPSE);
            }
        }
    };
    let _ = thread::Builder::new()
        .name("tickscope-flood".to_owned())
        .spawn(watch);
}
