//! What the colours of a flame graph mean. All are light, since labels are black.

use inferno::flamegraph::color::Color;

use crate::profile::{FunctionKind, Tier};

/// A colour and its meaning, ordered as in the legend.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shade(u8, &'static str, [u8; 3]);

pub(super) const OTHER: Shade = Shade(9, "other", [208, 208, 208]);
pub(super) const GREW: Shade = Shade(0, "costs more than before", [255, 100, 100]);
pub(super) const SHRANK: Shade = Shade(1, "costs less", [100, 100, 255]);

impl Shade {
    pub(super) fn of(kind: FunctionKind, tier: Option<Tier>) -> Self {
        match (kind, tier) {
            (_, Some(tier @ Tier::Interpreted)) => Self(0, tier.label(), [245, 140, 120]),
            (_, Some(tier @ Tier::Baseline)) => Self(1, tier.label(), [250, 200, 100]),
            (_, Some(tier @ Tier::MidTier)) => Self(2, tier.label(), [200, 225, 130]),
            (_, Some(tier @ Tier::Optimized)) => Self(3, tier.label(), [110, 200, 140]),
            (FunctionKind::JavaScript | FunctionKind::Wasm, _) => {
                Self(4, "script", [245, 220, 150])
            }
            (FunctionKind::Builtin | FunctionKind::RegExp, _) => {
                Self(5, "built-in", [160, 210, 240])
            }
            (FunctionKind::Native, _) => Self(6, "native", [160, 175, 225]),
            (FunctionKind::GarbageCollector, _) => Self(7, kind.label(), [215, 165, 225]),
            (FunctionKind::Compile, _) => Self(8, kind.label(), [205, 180, 155]),
            (FunctionKind::Other | FunctionKind::Unresolved, _) => OTHER,
        }
    }

    pub(super) fn color(self) -> Color {
        self.2.into()
    }
}

/// A centred line of swatches and their meanings.
pub(super) fn legend(shades: &[Shade], y: usize) -> String {
    let entries = shades.iter().map(|Shade(_, meaning, [red, green, blue])| {
        format!(r#"<tspan dx="14" fill="rgb({red},{green},{blue})">■</tspan> {meaning}"#)
    });
    let entries: String = entries.collect();
    format!(r#"<text id="legend" x="50%" y="{y}" text-anchor="middle">{entries}</text>"#)
}
