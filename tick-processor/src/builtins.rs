//! What an engine's builtins do, told from their names.
//!
//! Engines report builtins under V8's names, which makes those names part of the event vocabulary.

use crate::profile::{Access, Tier};

/// The kind of work that a helper does for the function that calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Work {
    /// An inline cache.
    Cache {
        access: Access,
        megamorphic: bool,
    },
    /// Finding an element of an array that is a hash table.
    SparseElement,
    /// Finding a variable by name, inside `with` or beside `eval`.
    DynamicScope,
    /// An operator that takes operands of any type.
    GenericOperator,
    /// Copying an array's elements so that they are stored in another way.
    ElementsConversion,
    /// Hashing a key of a `Map` or `Set` that is a boxed number.
    NumberKey,
    Allocation,
    /// Telling the collector that an old object points at a new one.
    WriteBarrier,
    /// Compiling to machine code, or falling back from it.
    Tiering,
    /// What unoptimised code calls for an operator or a call.
    Unoptimized,
    /// Reading a number from a string.
    Conversion,
    /// Finding the line of an event for the profiler, which is slow in a vast function.
    Locating,
    /// Somewhere in a binary that has no symbols.
    Unnamed,
    Other,
}

/// Parts of names, in the order in which to try them.
const WORK_BY_WORD: [(Work, &[&str]); 10] = [
    (Work::Conversion, &["StringToNumber"]),
    (Work::Locating, &["SourcePosition", "ForBaselinePC"]),
    (
        Work::ElementsConversion,
        &["SmiToDouble", "DoubleToObject", "TransitionElementsKind"],
    ),
    (
        Work::SparseElement,
        &[
            "NumberDictionary",
            "DictionaryElements",
            "halfsiphash",
            "ComputeSeededHash",
        ],
    ),
    (
        Work::DynamicScope,
        &[
            "LookupSlot",
            "Context::Lookup",
            "LookupContext",
            "LookupGlobalIC",
            "DirectEval",
        ],
    ),
    (
        Work::NumberKey,
        &["GetSimpleHash", "OrderedHashMap::GetHash"],
    ),
    (Work::WriteBarrier, &["RecordWrite", "WriteBarrier"]),
    (
        Work::Tiering,
        &[
            "Deoptimiz",
            "compiler::",
            "maglev::",
            "TranslatedState",
            "CompileOptimized",
        ],
    ),
    (
        Work::Unoptimized,
        &[
            "_Baseline",
            "_WithFeedback",
            "BaselineOutOfLine",
            "InterpreterEntry",
        ],
    ),
    (
        Work::Allocation,
        &[
            "Allocat",
            "NewFixed",
            "GrowFast",
            "FastNew",
            "CreateShallow",
            "CloneFast",
            "CloneObject",
            "CopyDataProperties",
            "IterableToList",
            "MemoryChunk",
            "calloc",
        ],
    ),
];

const GENERIC_OPERATORS: [&str; 22] = [
    "Add",
    "Subtract",
    "Multiply",
    "Divide",
    "Modulus",
    "Exponentiate",
    "Increment",
    "Decrement",
    "Negate",
    "BitwiseAnd",
    "BitwiseOr",
    "BitwiseXor",
    "ShiftLeft",
    "ShiftRight",
    "ShiftRightLogical",
    "LessThan",
    "LessThanOrEqual",
    "GreaterThan",
    "GreaterThanOrEqual",
    "NonNumberToNumeric",
    "NonNumberToNumber",
    "ToNumeric",
];

pub(crate) fn work(name: &str) -> Work {
    const CACHES: [(&str, Access); 10] = [
        ("LoadIC", Access::Load),
        ("LoadSuperIC", Access::Load),
        ("StoreIC", Access::Store),
        ("DefineNamedOwnIC", Access::Store),
        ("KeyedLoadIC", Access::KeyedLoad),
        ("EnumeratedKeyedLoadIC", Access::KeyedLoad),
        ("KeyedHasIC", Access::KeyedLoad),
        ("KeyedStoreIC", Access::KeyedStore),
        ("DefineKeyedOwnIC", Access::KeyedStore),
        ("StoreFastElementIC", Access::KeyedStore),
    ];
    let is_cache =
        |cache: &&(&str, Access)| name.starts_with(cache.0) && !name.contains("Dictionary");
    match CACHES.iter().find(is_cache) {
        Some(&(_, access)) => Work::Cache {
            access,
            megamorphic: name.contains("Megamorphic"),
        },
        None if name.starts_with('(') => Work::Unnamed,
        None if GENERIC_OPERATORS.contains(&name) => Work::GenericOperator,
        None => WORK_BY_WORD
            .iter()
            .find(|(_, words)| words.iter().any(|word| name.contains(word)))
            .map_or(Work::Other, |&(work, _)| work),
    }
}

/// Whether a helper applies an operator to operands of any type, in the form for the lower tiers.
pub(crate) fn is_operator_with_feedback(name: &str) -> bool {
    name.strip_suffix("_WithFeedback")
        .is_some_and(|operator| GENERIC_OPERATORS.contains(&operator))
}

/// Whether code of this tier calls such a helper only where an inline cache has gone slow.
pub(crate) fn needs_slow_cache(work: Work, tier: Option<Tier>) -> bool {
    matches!(work, Work::Cache { megamorphic, .. } if megamorphic || tier.is_some_and(Tier::is_optimized))
}

/// Whether no library function ever calls this helper.
pub(crate) fn serves_only_javascript(name: &str) -> bool {
    name.starts_with("GrowFast")
        || matches!(
            work(name),
            Work::Cache { .. } | Work::GenericOperator | Work::Unoptimized
        )
}

/// Whether a helper is on the way from an operator to `callee`, which converts an operand.
pub(crate) fn converts_by(name: &str, callee: &str) -> bool {
    (matches!(callee, "valueOf" | "toString") || callee.contains("toPrimitive"))
        && (work(name) == Work::GenericOperator
            || name.contains("ToPrimitive")
            || name == "GetProperty")
}

/// Whether a library function does nothing but go on with a generator, as V8 also runs a module.
pub(crate) fn only_resumes(name: &str) -> bool {
    name.ends_with("Generator.prototype.next")
}

/// Whether a builtin only jumps to a function, without a frame of its own.
pub(crate) fn only_jumps(name: &str) -> bool {
    ["Call_", "CallFunction_", "CallBoundFunction"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

/// Whether a builtin stands between a caller and a JavaScript callee. `name` is its public name
/// if it has one.
pub(crate) fn calls_javascript(name: &str) -> bool {
    const PREFIXES: [&str; 16] = [
        "Call",
        "Construct",
        "JS",
        "Interpreter",
        "Baseline",
        "Compile",
        "Resume",
        "Async",
        "Promise",
        "Generator",
        "Proxy",
        "Reflect.",
        "Function.",
        "Iter",
        "RunMicrotasks",
        "FastNewObject",
    ];
    const METHODS: [&str; 22] = [
        "forEach",
        "map",
        "filter",
        "reduce",
        "reduceRight",
        "some",
        "every",
        "find",
        "findIndex",
        "findLast",
        "findLastIndex",
        "flatMap",
        "sort",
        "toSorted",
        "from",
        "groupBy",
        "replace",
        "replaceAll",
        "parse",
        "stringify",
        "fromEntries",
        "assign",
    ];
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name
            .rsplit_once('.')
            .is_some_and(|(_, method)| METHODS.contains(&method))
}

/// Parts of library functions whose names do not follow the pattern, by how they begin.
const PARTS: [(&str, &str); 27] = [
    ("ArrayTimSort", "Array.prototype.sort"),
    ("SortCompare", "Array.prototype.sort"),
    ("MergeAt", "Array.prototype.sort"),
    ("Gallop", "Array.prototype.sort"),
    ("TypedArrayMergeSort", "TypedArray.prototype.sort"),
    (
        "TypedArrayPrototypeSubArray",
        "TypedArray.prototype.subarray",
    ),
    ("LoadJoinElement", "Array.prototype.join"),
    ("JoinStack", "Array.prototype.join"),
    ("ArrayPrototypeJoin", "Array.prototype.join"),
    ("ArrayIncludes", "Array.prototype.includes"),
    ("ArrayIndexOf", "Array.prototype.indexOf"),
    ("FlattenIntoArray", "Array.prototype.flat"),
    ("StringIndexOf", "String.prototype.indexOf"),
    ("StringRepeat", "String.prototype.repeat"),
    ("StringFromCharCode", "String.fromCharCode"),
    ("StringToLowerCaseIntl", "String.prototype.toLowerCase"),
    ("StringPrototypeToLowerCase", "String.prototype.toLowerCase"),
    ("StringPrototypeToUpperCase", "String.prototype.toUpperCase"),
    (
        "StringPrototypeLocaleCompare",
        "String.prototype.localeCompare",
    ),
    ("StringFastLocaleCompare", "String.prototype.localeCompare"),
    ("RegExpReplace", "String.prototype.replace"),
    ("RegExpSplit", "String.prototype.split"),
    ("RegExpMatchFast", "String.prototype.match"),
    ("RegExpPrototypeTest", "RegExp.prototype.test"),
    ("RegExpPrototypeExec", "RegExp.prototype.exec"),
    ("FastFunctionPrototypeBind", "Function.prototype.bind"),
    ("ParseInt", "parseInt"),
];

/// Array methods whose builtins' names leave out `Prototype`, longest first.
const ARRAY_METHODS: [&str; 14] = [
    "ReduceRight",
    "FindIndex",
    "ForEach",
    "Unshift",
    "Concat",
    "Filter",
    "Reduce",
    "Every",
    "Shift",
    "Find",
    "Push",
    "Some",
    "Map",
    "Pop",
];

/// How builtins name the owners of static functions, and how programs do.
const NAMESPACES: [(&str, &str); 13] = [
    ("Math", "Math."),
    ("Json", "JSON."),
    ("Reflect", "Reflect."),
    ("Atomics", "Atomics."),
    ("Console", "console."),
    ("Date", "Date."),
    ("Global", ""),
    ("Object", "Object."),
    ("NumberIs", "Number.is"),
    ("NumberParse", "Number.parse"),
    ("ArrayFrom", "Array.from"),
    ("ArrayOf", "Array.of"),
    ("ArrayIsArray", "Array.isArray"),
];

/// The name by which a program calls a builtin: `Array.prototype.sort` for `ArrayPrototypeSort`.
/// `None` for the helpers that only the engine calls.
pub(crate) fn public_name(name: &str) -> Option<String> {
    // Engines that do not use V8's name for a library function use the public one.
    if name.contains('.') || name.starts_with(char::is_lowercase) {
        return Some(name.to_owned());
    }
    if let Some(part) = PARTS.iter().find(|part| name.starts_with(part.0)) {
        return Some(part.1.to_owned());
    }
    if name.contains('_')
        || name.contains("Deopt")
        || name.contains("Iterator")
        || name == "ObjectToString"
    {
        return None;
    }
    if let Some(rest) = name.strip_prefix("Array")
        && let Some(method) = ARRAY_METHODS
            .iter()
            .find(|method| rest.starts_with(**method))
    {
        return Some(format!("Array.prototype.{}", lower_first(method)));
    }
    if let Some(class) = name.strip_suffix("Constructor") {
        return (!class.contains("Argument") && !class.contains("Default"))
            .then(|| class.to_owned());
    }
    if let Some((class, method)) = name
        .split_once("Prototype")
        .filter(|(_, method)| !matches!(*method, "" | "Of"))
    {
        // `ObjectPrototypeIsPrototypeOf` is a method, but `HasInPrototypeChain` is not.
        return (method != "Chain").then(|| format!("{class}.prototype.{}", lower_first(method)));
    }
    NAMESPACES.iter().find_map(|(prefix, owner)| {
        let rest = name.strip_prefix(prefix)?;
        let whole_word = owner.is_empty() || owner.ends_with('.');
        Some(format!(
            "{owner}{}",
            if whole_word {
                lower_first(rest)
            } else {
                rest.to_owned()
            }
        ))
    })
}

fn lower_first(word: &str) -> String {
    let mut characters = word.chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_lowercase)
        .chain(characters)
        .collect()
}
