//! The sets that `\p{…}` names.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use icu_properties::props::{
    BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script, WhiteSpace,
};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};

use crate::charset::CharSet;

/// Every fully qualified emoji, one to a line.
const EMOJI: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));

/// Walking ICU's trie is slow, and a library may name dozens of categories.
static CATEGORIES: LazyLock<Vec<(RangeInclusive<u32>, GeneralCategory)>> = LazyLock::new(|| {
    let runs = CodePointMapData::<GeneralCategory>::new().iter_ranges();
    runs.map(|run| (run.range, run.value)).collect()
});

fn collect(ranges: impl Iterator<Item = RangeInclusive<u32>>) -> CharSet {
    CharSet::from_ranges(ranges.map(RangeInclusive::into_inner))
}

/// Looks up `Name=Value`, a general category or a binary property.
pub(crate) fn character_property(expression: &str) -> Option<CharSet> {
    match expression.split_once('=') {
        Some(("General_Category" | "gc", value)) => general_category(value),
        Some(("Script" | "sc", value)) => script(value, |script| {
            collect(CodePointMapData::<Script>::new().iter_ranges_for_value(script))
        }),
        Some(("Script_Extensions" | "scx", value)) => script(value, |script| {
            collect(ScriptWithExtensions::new().get_script_extensions_ranges(script))
        }),
        Some(_) => None,
        None => general_category(expression).or_else(|| binary_property(expression)),
    }
}

fn general_category(name: &str) -> Option<CharSet> {
    let group = PropertyParser::<GeneralCategoryGroup>::new().get_strict(name)?;
    let members = CATEGORIES.iter().filter(|run| group.contains(run.1));
    Some(collect(members.map(|run| run.0.clone())))
}

fn script(name: &str, members: impl Fn(Script) -> CharSet) -> Option<CharSet> {
    let set = members(PropertyParser::<Script>::new().get_strict(name)?);
    // ICU also knows ISO 15924 codes that have no characters; ECMAScript does not.
    (!set.is_empty()).then_some(set)
}

fn binary_property(name: &str) -> Option<CharSet> {
    let property = match name {
        "Any" => return Some(CharSet::all()),
        "ASCII" => return Some(CharSet::range(0, 0x7F)),
        "Assigned" => return Some(general_category("Unassigned")?.complement()),
        "space" => CodePointSetData::new::<WhiteSpace>(),
        _ => CodePointSetData::new_for_ecma262(name.as_bytes())?,
    };
    Some(collect(property.iter_ranges()))
}

/// The property of strings that an emoji belongs to, told by its structure (UTS #51).
fn sequence_kind(emoji: &[u32]) -> &'static str {
    match emoji {
        _ if emoji.contains(&0x200D) => "RGI_Emoji_ZWJ_Sequence",
        [.., 0x20E3] => "Emoji_Keycap_Sequence",
        [.., 0xE007F] => "RGI_Emoji_Tag_Sequence",
        [0x1F1E6..=0x1F1FF, _] => "RGI_Emoji_Flag_Sequence",
        [_, 0x1F3FB..=0x1F3FF] => "RGI_Emoji_Modifier_Sequence",
        _ => "Basic_Emoji",
    }
}

/// Looks up a property of strings: its single characters, and its longer members.
pub(crate) fn string_property(name: &str) -> Option<(CharSet, Vec<Vec<u32>>)> {
    if !name.contains("Emoji") {
        return None;
    }
    let strings: Vec<_> = EMOJI
        .lines()
        .map(|emoji| emoji.chars().map(u32::from).collect::<Vec<_>>())
        .filter(|emoji| emoji.len() > 1 && (name == "RGI_Emoji" || name == sequence_kind(emoji)))
        .collect();
    let characters = if matches!(name, "RGI_Emoji" | "Basic_Emoji") {
        let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        let list = basic.to_code_point_inversion_list_string_list();
        collect(list.code_points().iter_ranges())
    } else {
        CharSet::default()
    };
    (!strings.is_empty()).then_some((characters, strings))
}
