//! Finds a script's source map while its files are still there.
//!
//! Only local files are read. Scripts and maps choose their paths, so a file is taken only if it
//! is a source map, or is named like source code.

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use serde_json::value::{RawValue, to_raw_value};
use tickscope_events::{Script, SourceMap};

const MAX_FILE_BYTES: u64 = 256 << 20;

const SOURCE_EXTENSIONS: [&str; 14] = [
    "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "astro", "coffee",
    "res", "elm",
];

type Fields<'a> = BTreeMap<String, &'a RawValue>;

pub(super) fn capture(script: &Script) -> Option<SourceMap> {
    let source = script.source.as_deref()?;
    let file = local_path(&script.url);
    let emitted_by_deno;
    let mut link = mapping_url(source);
    if link.is_none() && script.url.starts_with("file:") {
        emitted_by_deno = file.as_deref().and_then(|file| deno_emit(file, source));
        link = emitted_by_deno.as_deref().and_then(mapping_url);
    }
    let (path, json) = if let Some(data) = link.and_then(|link| link.strip_prefix("data:")) {
        let path = file.unwrap_or_else(|| PathBuf::from(&script.url));
        (path, decode_data(data)?)
    } else {
        let path = match link {
            Some(link) => resolve(file?.parent()?, link)?,
            // A bundler's "hidden" map lies beside its script without being named in it.
            None => file?.with_added_extension("map"),
        };
        let json = read(&path)?;
        (path, json)
    };
    // A map may begin with a line that keeps browsers from running it.
    let json = &json[json.find('{')?..];
    let fields: Fields = serde_json::from_str(json).ok()?;
    if !fields.contains_key("mappings") && !fields.contains_key("sections") {
        return None;
    }
    Some(SourceMap {
        script: script.id,
        json: with_sources(fields, &path).unwrap_or_else(|| json.to_owned()),
        path: path.to_string_lossy().into_owned(),
    })
}

/// The link in the comments that end a script. Wrappers may add a line or two of code after it.
fn mapping_url(source: &str) -> Option<&str> {
    let last_lines = source.trim_end().rsplit('\n').take(5);
    last_lines.into_iter().find_map(|line| {
        const KEY: &str = " sourceMappingURL=";
        let key = memchr::memmem::rfind(line.as_bytes(), KEY.as_bytes())?;
        let (before, after) = (&line[..key], &line[key + KEY.len()..]);
        let is_comment = ["//#", "//@", "/*#"].iter().any(|c| before.ends_with(c));
        let link = after.trim_end().trim_end_matches("*/").trim_end();
        // A quote shows a string that merely holds such a comment.
        (is_comment && !link.contains(['"', '`'])).then_some(link)
    })
}

/// Deno strips the map from the TypeScript that it has compiled, but keeps it in its cache.
fn deno_emit(file: &Path, source: &str) -> Option<String> {
    let cache = env::var_os("DENO_DIR").map(PathBuf::from).or_else(|| {
        let home_cache = if cfg!(target_os = "macos") {
            "Library/Caches"
        } else {
            ".cache"
        };
        let caches = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        Some(
            caches
                .or(env::home_dir().map(|home| home.join(home_cache)))?
                .join("deno"),
        )
    })?;
    let emitted = cache.join("gen/file").join(file.strip_prefix("/").ok()?);
    read(&emitted.with_added_extension("js")).filter(|emitted| emitted.starts_with(source))
}

fn decode_data(url: &str) -> Option<String> {
    let (media_type, data) = url.split_once(',')?;
    let mut bytes: Vec<u8> = percent_decode_str(data).collect();
    if media_type.ends_with(";base64") {
        bytes.retain(|&byte| byte != b'=');
        bytes = STANDARD_NO_PAD.decode(bytes).ok()?;
    }
    String::from_utf8(bytes).ok()
}

/// The map with the originals that it lacked, or `None` if there are none to add.
fn with_sources(fields: Fields, path: &Path) -> Option<String> {
    let sources: Vec<Option<String>> = serde_json::from_str(fields.get("sources")?.get()).ok()?;
    let field = |name| fields.get(name).map_or("null", |value| value.get());
    let root: String = serde_json::from_str(field("sourceRoot")).unwrap_or_default();
    let folder = resolve(path.parent()?, &root)?;
    let mut contents: Vec<Option<Box<RawValue>>> =
        serde_json::from_str(field("sourcesContent")).unwrap_or_default();
    contents.resize(sources.len(), None);
    let mut added = false;
    for (source, content) in sources.iter().zip(&mut contents) {
        if content.is_none() {
            *content = source
                .as_deref()
                .and_then(|source| original(&folder, source));
            added |= content.is_some();
        }
    }
    if !added {
        return None;
    }
    let contents = to_raw_value(&contents).ok()?;
    let mut fields: Fields = fields;
    fields.insert("sourcesContent".to_owned(), &contents);
    serde_json::to_string(&fields).ok()
}

fn original(folder: &Path, source: &str) -> Option<Box<RawValue>> {
    let path = resolve(folder, source)?.canonicalize().ok()?;
    let extension = path.extension()?.to_str()?;
    let text = SOURCE_EXTENSIONS
        .contains(&extension)
        .then(|| read(&path))??;
    to_raw_value(&text).ok()
}

/// The file behind a script's URL, which is a plain path for CommonJS.
pub(crate) fn local_path(url: &str) -> Option<PathBuf> {
    if url.starts_with('/') {
        Some(url.into())
    } else {
        url.starts_with("file:")
            .then(|| resolve(Path::new("/"), url))?
    }
}

fn resolve(folder: &Path, url: &str) -> Option<PathBuf> {
    let url = url.strip_prefix("file://").unwrap_or(url);
    if url.contains("://") || url.starts_with("//") {
        return None;
    }
    // Tools often write a file's name as it is, where a URL belongs.
    let literal = folder.join(url);
    if literal.exists() {
        return Some(literal);
    }
    let path = url.split(['?', '#']).next()?;
    Some(folder.join(&*percent_decode_str(path).decode_utf8().ok()?))
}

fn read(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok()?;
    let is_fit = metadata.is_file() && (1..=MAX_FILE_BYTES).contains(&metadata.len());
    let bytes = is_fit.then(|| fs::read(path))?.ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
