//! Finds places for the samples that V8's middle tier puts on the head of a loop.
//!
//! That compiler copies a loop's first turn, and only the copy keeps its places. What the same loop
//! did in other optimised code shows where the rest belongs.

use super::brackets;
use super::context::Context;
use super::costs::Spot;
use crate::profile::*;
use crate::source::leading_identifier;

/// For each such spot, by its index: the places among which to share it, with their weights.
pub(super) fn misplaced(context: &Context) -> Vec<(usize, Vec<(Site, Weight)>)> {
    let spots = context.costs.spots.iter().enumerate();
    let suspects = spots.filter(|(_, spot)| {
        spot.tier == Some(Tier::MidTier)
            && !context.is_trifling(spot.weight)
            && matches!(
                leading_identifier(context.code(spot.site).after()),
                "for" | "while"
            )
    });
    suspects
        .map(|(index, spot)| (index, witnesses(context, spot)))
        .filter(|(_, places)| !places.is_empty())
        .collect()
}

fn witnesses(context: &Context, head: &Spot) -> Vec<(Site, Weight)> {
    let (code, at) = context.surroundings(head.site);
    let last_line = head
        .site
        .line
        .map(|line| line + lines_of_loop(code.get(at..).unwrap_or_default()));
    let inside = context.costs.of(head.site.function).iter().filter(|spot| {
        spot.site > head.site
            && spot.site.line <= last_line
            && spot.is_optimized()
            && spot.doing == head.doing
    });
    inside.map(|spot| (spot.site, spot.weight)).collect()
}

/// How many lines follow the first in the loop that `code` begins with.
fn lines_of_loop(code: &str) -> u32 {
    let head = brackets::prefix(code, |c| c != '{' && c != ';');
    let block = code[head.len()..].strip_prefix('{').unwrap_or_default();
    let breaks = |text: &str| text.matches('\n').count() as u32;
    breaks(head) + breaks(brackets::prefix(block, |c| c != '}'))
}
