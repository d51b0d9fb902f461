//! The engine's terms in plain words.

use tickscope_tick_processor::profile::{DeoptKind, Function, FunctionKind};

/// V8 starts a dozen reasons with these words, which would fill the column on their own.
const NO_FEEDBACK: &str = "Insufficient type feedback for ";

/// What a row stands for, if it is no JavaScript function.
pub(super) fn row_meaning(function: &Function) -> Option<&'static str> {
    Some(match (function.kind, &*function.name) {
        (FunctionKind::JavaScript, _) => return None,
        (FunctionKind::Wasm, _) => "A WebAssembly function.",
        (FunctionKind::RegExp, _) => "A regular expression, matching.",
        (FunctionKind::Builtin, _) => "Part of the engine. Its callers decide how much it runs.",
        (FunctionKind::Native, _) => "Machine code of the runtime, a library or an add-on.",
        (FunctionKind::GarbageCollector, _) => {
            "The collector, freeing memory. The Memory view has its pauses, and with --heap what \
             made the garbage."
        }
        (FunctionKind::Compile, _) => "The engine, parsing and compiling JavaScript.",
        (FunctionKind::Unresolved, _) => "Samples at addresses where no known code was.",
        (_, Function::PROGRAM) => "The runtime at work, with no JavaScript on the stack.",
        (_, Function::CUT_STACK) => "Stands for the outer frames of stacks too deep to record.",
        (FunctionKind::Other, _) => "The profile says nothing of it but its name.",
    })
}

pub(super) fn short_reason(reason: &str) -> String {
    reason.replace(NO_FEEDBACK, "no feedback: ")
}

/// Why optimised code was left, for the reasons that come up often.
pub(super) fn deopt_meaning(reason: &str, kind: DeoptKind) -> Option<&'static str> {
    Some(match reason {
        _ if reason.starts_with(NO_FEEDBACK) => {
            "This code had never run when the function was optimised. Once is harmless."
        }
        _ if reason.contains("OSR") => "A hot loop moved to or from better code. It is harmless.",
        "wrong map" => "An object had another shape than those met here before.",
        "not a Smi" => "A value that had always been a small integer was something else.",
        "Smi" => "A value that had always been an object was a small integer.",
        "not a heap number" | "not a Number" | "not a Number or Oddball" => {
            "A value that had always been a number was something else."
        }
        "not a String" => "A value that had always been a string was something else.",
        "overflow" => "Integer arithmetic left the range of small integers.",
        "lost precision" | "lost precision or NaN" => {
            "A number that had always been whole was not."
        }
        "minus zero" => "Integer arithmetic gave -0, which is no integer.",
        "out of bounds" => "An index was outside its array or string.",
        "hole" => "An array was read where it has no element.",
        "wrong call target" | "wrong feedback cell" => {
            "A call went to another function than before."
        }
        "wrong name" => "A key that had always been the same was another.",
        _ if kind == DeoptKind::Lazy => "Other code changed something that this code relied on.",
        _ => return None,
    })
}
