//! Turns the names that other tools give to frames into functions, kinds and tiers.

use super::target::Target;
use crate::frame_label::{IDLE, Located, parse_label, parse_location};
use crate::profile::*;

/// The tags that V8 puts before a function's name in a perf map, over the years.
const FUNCTION_TAGS: [&str; 6] = [
    "JS",
    "LazyCompile",
    "Function",
    "InterpretedFunction",
    "Script",
    "Eval",
];
const BUILTIN_TAGS: [&str; 4] = ["Builtin", "BytecodeHandler", "Stub", "Handler"];

const NATIVE_EXTENSIONS: [&str; 11] = [
    "c", "cc", "cpp", "cxx", "h", "hpp", "go", "rs", "s", "S", "zig",
];
const OTHER_EXTENSIONS: [&str; 8] = ["py", "rb", "php", "java", "kt", "scala", "cs", "lua"];

impl Target {
    /// The frame for a name that may hold a location, and V8's tag and tier mark.
    pub(super) fn labelled_frame(&mut self, label: &str) -> FrameId {
        self.v8_frame(label).unwrap_or_else(|| {
            let function = self.function(parse_label(label), FunctionKind::Other);
            self.builder.frame(Frame::of(function))
        })
    }

    /// The frame for a name from V8's perf map, such as `JS:*parse /app/parser.js:12:3`.
    pub(super) fn v8_frame(&mut self, label: &str) -> Option<FrameId> {
        let (tag, rest) = label.split_once(':')?;
        if rest.starts_with(':') {
            // A C++ name, such as `Script::Run`.
            return None;
        }
        if BUILTIN_TAGS.contains(&tag) {
            return Some(self.builder.named_frame(rest, FunctionKind::Builtin));
        }
        if tag == "RegExp" {
            return Some(self.builder.named_frame(label, FunctionKind::RegExp));
        }
        if !FUNCTION_TAGS.contains(&tag) {
            return None;
        }
        let (tier, rest) = split_tier(rest);
        let function = self.function(split_v8_name(rest), FunctionKind::JavaScript);
        Some(self.builder.frame(Frame {
            tier,
            ..Frame::of(function)
        }))
    }

    /// The function at a location. `bare_kind` is its kind if neither name nor path tells.
    pub(super) fn function(&mut self, at: Located<'_>, bare_kind: FunctionKind) -> FunctionId {
        let has_path = !at.path.is_empty();
        let line = at.line.filter(|&line| line > 0);
        let kind = match at.name {
            _ if has_path => kind_of_path(at.path),
            Function::GARBAGE_COLLECTOR => FunctionKind::GarbageCollector,
            Function::COMPILE => FunctionKind::Compile,
            Function::UNRESOLVED | "(unresolved function)" | "[unknown]" => {
                FunctionKind::Unresolved
            }
            Function::PROGRAM | Function::CUT_STACK | IDLE => FunctionKind::Other,
            name if name.starts_with("RegExp: ") => FunctionKind::RegExp,
            name if name.starts_with("[GC ") => FunctionKind::GarbageCollector,
            _ if line.is_some() => FunctionKind::JavaScript,
            _ => bare_kind,
        };
        let script = has_path.then(|| self.builder.script(at.path));
        let function = self.builder.function(Function {
            script,
            line,
            column: line.and(at.column).filter(|&column| column > 0),
            ..Function::named(at.name, kind)
        });
        if at.name == IDLE && !has_path {
            self.idle = Some(function);
        }
        function
    }

    /// The frame of machine code in a library. Without a symbol, it is named for the library.
    pub(super) fn native_frame(&mut self, symbol: Option<&str>, library: &str) -> Frame {
        let script = (!library.is_empty()).then(|| self.builder.script(library));
        let scripts = &mut self.builder.profile.scripts;
        if let Some(script) = script {
            scripts[script].origin = Origin::Runtime;
        }
        let function = match (symbol, script) {
            (Some(symbol), _) => Function::named(symbol, FunctionKind::Native),
            (None, Some(script)) => {
                let name = scripts[script].file_name().trim_matches(['[', ']']);
                Function::named(&format!("[{name}]"), FunctionKind::Native)
            }
            (None, None) => Function::named(Function::UNRESOLVED, FunctionKind::Unresolved),
        };
        Frame::of(self.builder.function(Function { script, ..function }))
    }
}

fn kind_of_path(path: &str) -> FunctionKind {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    if path.starts_with("wasm://") || extension == "wasm" {
        FunctionKind::Wasm
    } else if NATIVE_EXTENSIONS.contains(&extension) {
        FunctionKind::Native
    } else if OTHER_EXTENSIONS.contains(&extension) {
        FunctionKind::Other
    } else {
        FunctionKind::JavaScript
    }
}

/// Takes V8's tier mark off a name. An `o` before it means on-stack replacement, and a `'` after it
/// means specialised to one closure.
fn split_tier(name: &str) -> (Option<Tier>, &str) {
    let marked = name.strip_prefix('o').unwrap_or(name);
    let tier = match marked.chars().next() {
        Some('~') => Tier::Interpreted,
        Some('^') => Tier::Baseline,
        Some('+') => Tier::MidTier,
        Some('*') => Tier::Optimized,
        _ => return (None, name),
    };
    let rest = &marked[1..];
    (Some(tier), rest.strip_prefix('\'').unwrap_or(rest))
}

/// Splits `name path:line:column`, where both the name and the path may hold spaces.
fn split_v8_name(text: &str) -> Located<'_> {
    let starts_path = |rest: &str| {
        rest.starts_with('/') || rest.starts_with("file:") || rest.get(1..3) == Some(":\\")
    };
    let mut spaces = text.match_indices(' ').map(|(index, _)| index);
    let split = spaces
        .find(|&index| starts_path(&text[index + 1..]))
        .or_else(|| text.rfind(' '));
    let located = split.and_then(|index| parse_location(&text[..index], &text[index + 1..]));
    located.unwrap_or(Located {
        name: text,
        ..Located::default()
    })
}
