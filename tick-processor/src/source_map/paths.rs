//! The paths of a map's sources.

use crate::profile::path_of_url;

/// Resolves an entry of `sources` against the map's `sourceRoot` and its own path.
pub(super) fn resolve(map_path: &str, root: &str, source: &str) -> String {
    let is_absolute =
        |path: &str| path.starts_with('/') || path.contains("://") || path.get(1..3) == Some(":\\");
    let mut path = source.to_owned();
    if !is_absolute(&path) && !root.is_empty() {
        path = format!("{}/{path}", root.strip_suffix('/').unwrap_or(root));
    }
    if !is_absolute(&path)
        && let Some((folder, _)) = path_of_url(map_path).rsplit_once(['/', '\\'])
    {
        path = format!("{folder}/{path}");
    }
    let path = path_of_url(&path);
    match path.split_once("://") {
        Some(("http" | "https", _)) => path.into_owned(),
        // A bundler's own scheme, as in `webpack://app/./src/a.js`, hides a path in the project.
        Some((_, rest)) => normalize(rest.split_once('/').map_or(rest, |(_, path)| path)),
        None => normalize(&path),
    }
}

fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for (index, part) in path.split('/').enumerate() {
        match part {
            "." => {}
            "" if index > 0 => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, "" | "..")) => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
