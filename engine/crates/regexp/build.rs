//! Packs the emoji sequences into one string. Linking the `emojis` tables instead would add tens
//! of thousands of relocations to every start of the process.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let mut sequences = Vec::new();
    for emoji in emojis::iter() {
        match emoji.skin_tones() {
            Some(variants) => sequences.extend(variants.map(emojis::Emoji::as_str)),
            None => sequences.push(emoji.as_str()),
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join("emoji.txt"), sequences.join("\n"))
}
