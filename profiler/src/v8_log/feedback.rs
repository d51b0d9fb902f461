//! Lines about inline caches, maps and deoptimisation.

use tickscope_events::{
    Address, DeoptKind, Deoptimized, IcChanged, IcKind, IcState, InliningId, Location, ShapeChange,
    ShapeChanged, ShapeId, Site, Time,
};

use super::fields::{self, Fields};

pub(super) fn ic_kind(line_type: &[u8]) -> Option<IcKind> {
    Some(match line_type {
        b"LoadIC" => IcKind::Load,
        b"StoreIC" | b"DefineNamedOwnIC" => IcKind::Store,
        b"KeyedLoadIC" | b"KeyedHasIC" => IcKind::KeyedLoad,
        b"KeyedStoreIC" | b"DefineKeyedOwnIC" => IcKind::KeyedStore,
        b"LoadGlobalIC" => IcKind::LoadGlobal,
        b"StoreGlobalIC" => IcKind::StoreGlobal,
        b"StoreInArrayLiteralIC" => IcKind::StoreInArrayLiteral,
        _ => return None,
    })
}

/// `pc, [time,] line, column, old state, new state, map, key, modifier, reason`
pub(super) fn ic(kind: IcKind, mut line: Fields) -> Option<(Option<Time>, IcChanged)> {
    let address = line.address()?;
    // The map is the fifth field from here in logs that give no time, and otherwise a state is.
    let mut ahead = line;
    let untimed = std::iter::from_fn(|| ahead.raw()).nth(4)?.len() > 1;
    let time = if untimed { None } else { Some(line.time()?) };
    let change = IcChanged {
        site: Site {
            address,
            at: line.line_column()?,
        },
        kind,
        from: ic_state(line.raw()?)?,
        to: ic_state(line.raw()?)?,
        shape: shape(line.address()?),
        key: line.text()?,
        modifier: line.text()?,
        reason: line.text()?,
    };
    Some((time, change))
}

fn ic_state(mark: &[u8]) -> Option<IcState> {
    Some(match mark {
        b"X" => IcState::NoFeedback,
        // `.` is premonomorphic: run once, with nothing cached yet.
        b"0" | b"." => IcState::Uninitialized,
        b"1" => IcState::Monomorphic,
        b"^" => IcState::RecomputeHandler,
        // `D` and `H` cache one handler for many maps.
        b"P" | b"D" | b"H" => IcState::Polymorphic,
        b"N" => IcState::Megamorphic,
        b"G" => IcState::Generic,
        _ => return None,
    })
}

fn shape(address: Address) -> Option<ShapeId> {
    (address.0 != 0).then_some(ShapeId(address.0))
}

/// `event, time, from, to, pc, line, column, reason, name`
pub(super) fn map(mut line: Fields) -> Option<(Time, ShapeChanged)> {
    let event = line.raw()?;
    let time = line.time()?;
    let (from, to) = (shape(line.address()?), shape(line.address()?));
    let site = Site {
        address: line.address()?,
        at: line.line_column()?,
    };
    let reason = line.text()?;
    let name = fields::unescape(line.rest());
    let kind = match event {
        b"InitialMap" => ShapeChange::Initial,
        // Changes of prototype, elements kind and extensibility are transitions too.
        b"Transition" if reason.is_empty() && !is_special_transition(&name) => {
            ShapeChange::AddProperty
        }
        b"Normalize" | b"NormalizeCached" if reason == "DeletingProperty" => {
            ShapeChange::DictionaryByDelete
        }
        b"Normalize" | b"NormalizeCached" => ShapeChange::Dictionary,
        b"SlowToFast" => ShapeChange::Fast,
        b"Deprecate" => ShapeChange::Deprecated,
        _ => ShapeChange::Other,
    };
    let change = ShapeChanged {
        kind,
        from,
        to,
        site: (site.address.0 != 0).then_some(site),
        name,
        reason,
    };
    Some((time, change))
}

/// V8 keys these by its private symbols, which have no description.
fn is_special_transition(name: &str) -> bool {
    name.starts_with("symbol(hash ")
}

/// `time, size, code, inlining, script offset, kind, location, reason`
pub(super) fn deopt(mut line: Fields) -> Option<(Time, Deoptimized)> {
    let time = line.time()?;
    let _size = line.raw()?;
    let code = line.address()?;
    let inlining = u32::try_from(line.number::<i64>()?).ok().map(InliningId);
    let script_offset = u32::try_from(line.number::<i64>()?).ok();
    let kind = line.raw()?;
    let kind = match kind.strip_prefix(b"deopt-").unwrap_or(kind) {
        b"lazy" => DeoptKind::Lazy,
        b"soft" | b"bailout-soft" => DeoptKind::Soft,
        b"dependency-change" => DeoptKind::Dependency,
        _ => DeoptKind::Eager,
    };
    let deopt = Deoptimized {
        code,
        kind,
        inlining,
        script_offset,
        location: innermost_location(line.raw()?),
        reason: line.text()?,
        expected: None,
        arrived: None,
    };
    Some((time, deopt))
}

/// The first place in `<url:line:column> inlined at <…>`.
fn innermost_location(text: &[u8]) -> Option<Location> {
    let end = memchr::memmem::find(text, b"> inlined at <");
    let end = end.or(text.len().checked_sub(1))?;
    let (url, at) = fields::split_position(text[..end].strip_prefix(b"<")?)?;
    Some(Location {
        url: fields::unescape(url),
        at: at?,
    })
}
