//! What stands before saved bytes in a file: their format, the build that wrote them, and a
//! checksum.

use super::Blob;

/// Differs between any two builds whose saved bytes might.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuildId(pub u128);

/// Why saved bytes were refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("it is another kind of file")]
    OtherFormat,
    #[error("it was made by another build of tickscope")]
    OtherBuild,
    #[error("it is damaged or cut off")]
    Damaged,
}

/// A hash that tells accidental differences apart.
pub fn fingerprint(bytes: &[u8]) -> u128 {
    twox_hash::XxHash3_128::oneshot(bytes)
}

#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub magic: [u8; 8],
    pub build: BuildId,
}

impl Envelope {
    pub fn seal(&self, contents: &[u8]) -> Vec<u8> {
        let (build, checksum) = (
            self.build.0.to_le_bytes(),
            fingerprint(contents).to_le_bytes(),
        );
        [&self.magic[..], &build, &checksum, contents].concat()
    }

    /// The contents, if they are as they were sealed.
    pub fn open(&self, sealed: &Blob) -> Result<Blob, Flaw> {
        let rest = sealed.strip_prefix(&self.magic).ok_or(Flaw::OtherFormat)?;
        let (&build, rest) = rest.split_first_chunk().ok_or(Flaw::Damaged)?;
        let (&checksum, contents) = rest.split_first_chunk().ok_or(Flaw::Damaged)?;
        if u128::from_le_bytes(build) != self.build.0 {
            return Err(Flaw::OtherBuild);
        }
        let is_whole = u128::from_le_bytes(checksum) == fingerprint(contents);
        let contents = sealed.slice(sealed.len() - contents.len()..sealed.len());
        contents.filter(|_| is_whole).ok_or(Flaw::Damaged)
    }
}
