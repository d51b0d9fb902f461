//! Prints the records of a recording or a V8 log, one a line.

use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use tickscope_events::Record;
use tickscope_profiler::{recording, v8_log};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: dump FILE")?;
    let mut input = BufReader::new(File::open(path)?);
    let mut output = BufWriter::new(io::stdout().lock());
    let mut written = Ok(());
    let print = |record: Record| {
        let Record {
            thread,
            time,
            event,
        } = record;
        if written.is_ok() {
            written = writeln!(output, "{} {} {event:?}", thread.0, time.0 / 1000);
        }
    };
    if v8_log::is_log(input.fill_buf()?) {
        v8_log::read(input, print)?;
    } else {
        recording::read(input, print)?;
    }
    Ok(written?)
}
