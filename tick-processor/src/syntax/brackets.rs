//! Walks over code without entering its brackets. Strings and comments must be blank already.

const OPENING: [char; 3] = ['(', '[', '{'];
const CLOSING: [char; 3] = [')', ']', '}'];

/// The characters at the depth at which `code` starts, with their offsets. A pair of brackets shows
/// as its opening one, so any closing bracket ends something that began earlier.
pub(crate) fn forward(code: &str) -> impl Iterator<Item = (usize, char)> {
    outermost(code.char_indices(), OPENING, CLOSING)
}

/// The mirror image of [`forward`], from the end of `code`.
pub(crate) fn backward(code: &str) -> impl Iterator<Item = (usize, char)> {
    outermost(code.char_indices().rev(), CLOSING, OPENING)
}

fn outermost(
    characters: impl Iterator<Item = (usize, char)>,
    entering: [char; 3],
    leaving: [char; 3],
) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    characters.filter(move |(_, character)| {
        let is_outermost = depth == 0;
        if entering.contains(character) {
            depth += 1;
        } else if leaving.contains(character) {
            depth = depth.saturating_sub(1);
        }
        is_outermost
    })
}

/// The start of `code`, up to the first outermost character that `goes_on` refuses.
pub(crate) fn prefix(code: &str, goes_on: impl Fn(char) -> bool) -> &str {
    let stop = forward(code).find(|&(_, character)| !goes_on(character));
    &code[..stop.map_or(code.len(), |(at, _)| at)]
}

/// The mirror image of [`prefix`].
pub(crate) fn suffix(code: &str, goes_on: impl Fn(char) -> bool) -> &str {
    let stop = backward(code).find(|&(_, character)| !goes_on(character));
    &code[stop.map_or(0, |(at, character)| at + character.len_utf8())..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skips_pairs_and_shows_what_is_unmatched() {
        let shown = |walk: &mut dyn Iterator<Item = (usize, char)>| -> String {
            walk.map(|(_, character)| character).collect()
        };
        assert_eq!(shown(&mut forward("a(b[c]),d)e")), "a(,d)e");
        assert_eq!(shown(&mut backward("f(a[b],c")), "c,]a(f");
        assert_eq!(prefix("f(a, b), c", |c| c != ','), "f(a, b)");
        assert_eq!(suffix("x ÷t[a + b]", |c| c != '÷'), "t[a + b]");
    }
}
