//! The front matter of a test. It is YAML, but the keys that matter are all flat.

/// Features that the engine leaves out on purpose; see `docs/language.md`.
const OUT_OF_SCOPE: [&str; 3] = ["Temporal", "ShadowRealm", "decorators"];

pub(crate) struct Metadata<'a>(&'a str);

impl<'a> Metadata<'a> {
    pub(crate) fn of(source: &'a str) -> Self {
        let inside = source
            .split_once("/*---")
            .and_then(|(_, rest)| rest.split_once("---*/"));
        Self(inside.map_or("", |(inside, _)| inside))
    }

    /// The text after `key:`, with the indented lines that follow.
    fn entry(&self, key: &str) -> impl Iterator<Item = &'a str> {
        let mut lines = self.0.split(['\n', '\r']);
        let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        first
            .into_iter()
            .chain(lines.take_while(|line| line.is_empty() || line.starts_with([' ', '-'])))
    }

    /// A list in either style.
    pub(crate) fn list(&self, key: &str) -> impl Iterator<Item = &'a str> {
        let words = self
            .entry(key)
            .flat_map(|line| line.split([' ', '[', ']', ',']));
        words.filter(|word| !matches!(*word, "" | "-"))
    }

    pub(crate) fn has_flag(&self, flag: &str) -> bool {
        self.list("flags").any(|it| it == flag)
    }

    /// The `phase` or the `type` of the error that the test must throw.
    pub(crate) fn negative(&self, part: &str) -> Option<&'a str> {
        self.entry("negative")
            .find_map(|line| Some(line.trim().strip_prefix(part)?.strip_prefix(':')?.trim()))
    }

    pub(crate) fn is_out_of_scope(&self) -> bool {
        self.list("features")
            .any(|feature| OUT_OF_SCOPE.contains(&feature) || feature.starts_with("Intl"))
    }
}
