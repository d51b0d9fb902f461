//! The bytes of a file, decompressed and within limits.

use std::io::{self, BufReader, Chain, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

use super::limits::{EXPANSION_ALLOWANCE, MAX_EXPANSION};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// How much of a file is looked at to recognise it, and how much is read at a time.
pub(super) const HEAD_BYTES: usize = 64 << 10;

/// A reader whose start can be inspected before it is consumed, which a pipe does not allow.
pub(super) struct Peeked<R>(Chain<Cursor<Vec<u8>>, R>);

impl<R: Read> Peeked<R> {
    pub(super) fn new(mut reader: R) -> io::Result<Self> {
        let mut head = Vec::new();
        (&mut reader)
            .take(HEAD_BYTES as u64)
            .read_to_end(&mut head)?;
        Ok(Self(Cursor::new(head).chain(reader)))
    }

    pub(super) fn head(&self) -> &[u8] {
        self.0.get_ref().0.get_ref()
    }
}

impl<R: Read> Read for Peeked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

/// Fails once more than `limit` bytes have been read.
pub(super) struct Limited<R> {
    reader: R,
    limit: u64,
    count: u64,
}

impl<R> Limited<R> {
    pub(super) fn new(reader: R, limit: u64) -> Self {
        Self {
            reader,
            limit,
            count: 0,
        }
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.count += length as u64;
        if self.count > self.limit {
            return Err(io::Error::other(format!(
                "it is larger than the limit of {} GiB for its format",
                self.limit >> 30
            )));
        }
        Ok(length)
    }
}

/// A file's content, whether or not it is gzipped.
pub(super) enum Content<R> {
    Plain(Peeked<R>),
    Gzipped(Box<Gunzip<Peeked<R>>>),
}

impl<R: Read> Content<R> {
    pub(super) fn new(reader: R) -> io::Result<Self> {
        let reader = Peeked::new(reader)?;
        if !reader.head().starts_with(&GZIP_MAGIC) {
            return Ok(Self::Plain(reader));
        }
        let counted = BufReader::with_capacity(HEAD_BYTES, reader.take(u64::MAX));
        Ok(Self::Gzipped(Box::new(Gunzip {
            decoder: MultiGzDecoder::new(counted),
            produced: 0,
            cut_off: false,
        })))
    }

    /// Whether the content ended because the compressed stream did, too early.
    pub(super) fn is_cut_off(&self) -> bool {
        matches!(self, Self::Gzipped(gunzip) if gunzip.cut_off)
    }
}

impl<R: Read> Read for Content<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(reader) => reader.read(buffer),
            Self::Gzipped(reader) => reader.read(buffer),
        }
    }
}

/// Decompresses, treating a cut-off stream as the end of the content.
pub(super) struct Gunzip<R> {
    /// The `Take` only counts compressed bytes.
    decoder: MultiGzDecoder<BufReader<io::Take<R>>>,
    produced: u64,
    cut_off: bool,
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.cut_off {
            return Ok(0);
        }
        let length = match self.decoder.read(buffer) {
            Ok(length) => length,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                self.cut_off = true;
                0
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
                return Err(io::Error::other(format!(
                    "its gzip data is damaged after {} bytes of content: {error}",
                    self.produced
                )));
            }
            Err(error) => return Err(error),
        };
        self.produced += length as u64;
        let consumed = u64::MAX - self.decoder.get_ref().get_ref().limit();
        if self.produced > EXPANSION_ALLOWANCE && self.produced / MAX_EXPANSION > consumed {
            return Err(io::Error::other(format!(
                "it expands to more than {MAX_EXPANSION} times its size; if it really is a \
                 profile, decompress it first"
            )));
        }
        Ok(length)
    }
}
