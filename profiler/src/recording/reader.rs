//! Reads a recording, as far as it goes.

use std::io::{self, BufRead, BufReader, Read};

use tickscope_events::{Event, Lost, Record, ThreadId, Time};

use super::{MAGIC, MAX_RECORD_BYTES, VERSION};

/// Zero bytes that follow each record, from which fields newer than the file take their value.
const PADDING: usize = 64;

const CUT_OFF: &str = "The recording is cut off, because it was killed, is still being written \
                       or was copied in part. Everything before the cut is shown.";

/// Why a recording cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not a tickscope recording")]
    NotARecording,
    #[error("it has format version {0}, which needs a newer tickscope")]
    TooNew(u32),
    #[error("the recording is damaged or unreadable: {0}")]
    Unreadable(#[from] io::Error),
}

/// Passes on each record. A missing end becomes a note, and records of a later release are
/// counted as unknown.
pub fn read(mut input: impl Read, mut each: impl FnMut(Record)) -> Result<(), Error> {
    read_header(&mut input)?;
    let mut stream = BufReader::with_capacity(1 << 17, zstd::Decoder::new(input)?);
    let mut bytes = Vec::new();
    let mut time = Time::default();
    let mut unknown = 0;
    let mut remarks = Vec::new();
    loop {
        match read_frame(&mut stream, &mut bytes) {
            Ok(true) => match postcard::from_bytes::<Record>(&bytes) {
                Ok(record) => {
                    time = time.max(record.time);
                    each(record);
                }
                Err(_) => unknown += 1,
            },
            Ok(false) => break,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                remarks.push(Event::Note(CUT_OFF.to_owned()));
                break;
            }
            Err(error) => return Err(error.into()),
        }
    }
    if unknown > 0 {
        remarks.push(Event::Lost(Lost {
            unknown,
            ..Lost::default()
        }));
    }
    for event in remarks {
        each(Record {
            thread: ThreadId::RECORDER,
            time,
            event,
        });
    }
    Ok(())
}

fn read_header(input: &mut impl Read) -> Result<(), Error> {
    let mut header = Vec::new();
    input
        .take(MAGIC.len() as u64 + 4)
        .read_to_end(&mut header)?;
    let version = header
        .strip_prefix(MAGIC)
        .and_then(|rest| rest.try_into().ok())
        .map(u32::from_le_bytes)
        .ok_or(Error::NotARecording)?;
    if version > VERSION {
        return Err(Error::TooNew(version));
    }
    Ok(())
}

/// Fills `bytes` with the next record and its padding. Returns false at the end of the stream.
fn read_frame(stream: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<bool> {
    if stream.fill_buf()?.is_empty() {
        return Ok(false);
    }
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    if length > MAX_RECORD_BYTES {
        return Err(io::Error::other("a record is larger than 1 GB"));
    }
    bytes.clear();
    // Growing as the bytes arrive keeps a damaged length from reserving memory.
    if stream.take(length.into()).read_to_end(bytes)? < length as usize {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    bytes.extend([0; PADDING]);
    Ok(true)
}
