//! Which collection keeps what a function allocates, read from the source of the code that ran.

use std::cmp::Reverse;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::own_code::{Line, MOST_FUNCTIONS};
use super::{chains, costs, creation};
use crate::profile::*;
use crate::source::leading_identifier;
use crate::syntax::{self, brackets};

/// For how many collections the code is searched for what takes entries out.
const MOST_WEIGHED: usize = 6;
/// How much of a large program is searched for holders.
const MOST_BYTES: usize = 16_000;
/// How many calls away from an allocating function a holder may be close to it.
const CALLS_FOLLOWED: usize = 2;
/// How many lines above its use a function's variable is looked for.
const LONGEST_SCOPE: usize = 200;
/// A function with samples in fewer places than this may have run only once.
const FEWEST_SPOTS: usize = 3;
const MAIN_LOOP_SHARE: f64 = 0.25;

/// Methods that store their argument.
const KEEPING_METHODS: [&str; 4] = ["push", "unshift", "set", "add"];
const SUBSCRIBING_METHODS: [&str; 5] =
    ["on", "once", "addListener", "addEventListener", "subscribe"];

/// A line that adds to a collection which outlives the call.
pub(super) struct Holder {
    pub(super) site: Site,
    /// Such as `this.history`.
    pub(super) name: String,
    /// It is in the allocating function, or in one near that on the stack.
    pub(super) is_close: bool,
    /// Each of its values holds another.
    is_chain: bool,
    pub(super) removal: Removal,
    /// How many other collections might be the holder.
    pub(super) rivals: usize,
}

/// What the code that ran takes out of a collection.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Removal {
    None,
    /// Single entries, which may not be all of them.
    Some,
    /// Whatever is over a size, or everything.
    Bounded,
}

/// The runtime keeps a timer's callback until it fires or is cleared.
const TIMERS: [(&str, &str); 2] = [
    ("setTimeout", "clearTimeout"),
    ("setInterval", "clearInterval"),
];

/// Methods that take something out of a collection.
const REMOVING_METHODS: [&str; 7] = [
    "delete",
    "shift",
    "pop",
    "splice",
    "removeEventListener",
    "off",
    "removeListener",
];

/// Methods that go through a collection.
const SCANS: [&str; 9] = [
    "forEach", "map", "filter", "reduce", "sort", "join", "keys", "values", "entries",
];

/// The likeliest holder of what these functions make. There is no search where it is plain that
/// the holder would have `too_many` rivals.
pub(super) fn find(
    context: &Context,
    allocators: &[FunctionId],
    too_many: usize,
) -> Option<Holder> {
    let closeness = closeness(context, allocators);
    let closeness = |function| closeness.get(&function).copied().unwrap_or(0);
    let in_play = functions_in_play(context, closeness);
    if in_play.len().saturating_sub(MOST_FUNCTIONS) >= too_many {
        return None;
    }
    let mut bytes = 0;
    let affordable = in_play.iter().take(MOST_FUNCTIONS).take_while(|&&id| {
        let fits = bytes < MOST_BYTES || context.own_lines().is_some();
        bytes += context.code_of(id).len();
        fits
    });
    let (read, unread) = in_play.split_at(affordable.count());
    let mut lines = context
        .own_lines()
        .map_or_else(|| context.read_lines(read), <[Line]>::to_vec);
    let foreign = allocators.iter().filter(|&&id| !context.profile.is_own(id));
    let foreign = foreign.flat_map(|&id| context.body(id));
    lines.extend(foreign.map(|(site, code)| (site, code.to_owned())));
    let candidates = lines.iter().filter_map(|(site, code)| {
        let closeness = closeness(site.function);
        // A collection that grows takes time to move.
        let samples = context.costs.on_line(*site);
        let is_top_level = context.is_top_level(site.function);
        let is_in_play = match is_top_level {
            true => samples > 0.0,
            false => read.contains(&site.function),
        };
        let name = (closeness > 0 || is_in_play).then(|| collection(context, *site, code))??;
        // A timer at the top level is set once.
        let is_set_once = is_top_level && samples == 0.0 && is_timer(name);
        if is_set_once || is_temporary(context, &lines, *site, name.split('.').next()?) {
            return None;
        }
        let clues =
            closeness + u32::from(samples > 0.0) + u32::from(creation::made_by(code).is_some());
        Some(((clues, samples as u64), *site, code, name))
    });
    let mut candidates: Vec<_> = candidates.collect();
    let names: FxHashSet<_> = candidates.iter().map(|candidate| candidate.3).collect();
    // Any function that was not read might be one.
    let rivals = names.len().saturating_sub(1) + unread.len();
    candidates.sort_by_key(|candidate| candidate.0);
    let ran: String = lines.iter().flat_map(|line| [&line.1, "\n"]).collect();
    let likeliest = &candidates[candidates.len().saturating_sub(MOST_WEIGHED)..];
    let holders = likeliest
        .iter()
        .map(|&((clues, samples), site, code, name)| {
            // Of a large program, it is quicker to search a whole script than to find what ran.
            let script = context.profile.functions[site.function].script;
            let script = script.and_then(|script| context.text_of_script(script));
            let searched = script.filter(|_| context.own_lines().is_none());
            let removal = match removal(searched.unwrap_or(&ran), name) {
                Removal::None if may_overwrite(context, site, code) => Removal::Some,
                removal => removal,
            };
            let clues = clues
                + match removal {
                    Removal::None => 5,
                    Removal::Some => 3,
                    Removal::Bounded => 0,
                };
            let holder = Holder {
                site: chains::linker(context, code).unwrap_or(site),
                name: name.to_owned(),
                is_close: closeness(site.function) > 0,
                is_chain: chains::lengthened(context, site, code).is_some(),
                removal,
                rivals,
            };
            ((clues, samples), holder)
        });
    Some(holders.max_by_key(|holder| holder.0)?.1)
}

/// The user's functions that may have run again and again: the closest first, and then the hottest.
fn functions_in_play(context: &Context, closeness: impl Fn(FunctionId) -> u32) -> Vec<FunctionId> {
    // These ran often enough to be compiled further, though they may have no samples.
    let compilations = context.profile.compilations.iter().flatten();
    let promoted = compilations.filter(|code| code.tier > Tier::Interpreted);
    let promoted: FxHashSet<_> = promoted.map(|code| code.function).collect();
    let mut functions = context.own_code.functions.clone();
    functions.retain(|&id| {
        closeness(id) > 0 || promoted.contains(&id) || context.costs.of(id).len() >= FEWEST_SPOTS
    });
    functions.sort_by_cached_key(|&id| {
        Reverse((closeness(id), costs::weight(context.costs.of(id)) as u64))
    });
    functions
}

/// Whether a line stores by an index that may have been used before.
fn may_overwrite(context: &Context, site: Site, code: &str) -> bool {
    let mut ics = context.ics_in(site.function).iter();
    ics.any(|ic| ic.access == Access::KeyedStore && ic.site.line == site.line && ic.is_indexed())
        && !code.contains(".length]")
}

/// Whether a line sets a timer that is over within a second.
fn fires_soon(code: &str) -> bool {
    let list = code.split_once("setTimeout(").unwrap_or_default().1;
    let arguments = brackets::prefix(list, |c| c != ')');
    let delay = syntax::items(arguments)
        .nth(1)
        .map_or(Some(0.0), syntax::number);
    arguments.len() < list.len() && delay.is_some_and(|delay| delay < 1000.0)
}

/// Whether a function that is made inside another sets a timer for itself, and so never lets go of
/// its variables. One that does the program's work that way is its main loop.
fn rearms_a_closure(context: &Context, site: Site, code: &str) -> bool {
    let call = format!("setTimeout({},", context.bare_name(site.function));
    let is_nested = || {
        let (script, at) = context.surroundings(site);
        script.around(at).nth(1).is_some()
    };
    let is_main_loop = || {
        let under = samples_under(context, |other| other.function == site.function);
        under.map(|sample| sample.weight).sum::<Weight>() >= MAIN_LOOP_SHARE * context.costs.program
    };
    code.contains(&call) && is_nested() && !is_main_loop()
}

pub(super) fn is_timer(name: &str) -> bool {
    TIMERS.iter().any(|timer| timer.0 == name)
}

/// Whether a variable holds something new that goes when its function ends, or is its result.
fn is_temporary(context: &Context, lines: &[Line], site: Site, variable: &str) -> bool {
    if variable == "this" {
        return false;
    }
    let makes_it = |code: &str| code.contains(variable) && is_made(code, variable);
    let result = format!("return {variable};");
    let is_result = |code: &str| code.contains(&result);
    let script = |site: &Site| context.profile.functions[site.function].script;
    let declarer = || {
        let earlier = lines
            .iter()
            .rev()
            .filter(|(line, _)| script(line) == script(&site) && line.line <= site.line);
        let mut scope = earlier.take(LONGEST_SCOPE);
        scope.find(|line| line.1.contains(variable) && syntax::declares(&line.1, variable))
    };
    let has = |function, fits: &dyn Fn(&str) -> bool| context.code_of(function).lines().any(fits);
    let assignment = format!("{variable} = ");
    // What is looked up in such a collection goes with it.
    let is_part_of_one = |code: &str| {
        let value = code.split_once(&assignment);
        value.is_some_and(|(_, value)| {
            let whole = leading_identifier(value);
            let is_lookup = [".get(", "["].map(|how| value[whole.len()..].starts_with(how));
            is_lookup.contains(&true) && has(site.function, &|code| is_made(code, whole))
        })
    };
    has(site.function, &makes_it)
        || has(site.function, &is_part_of_one)
        || declarer().is_some_and(|(line, code)| {
            makes_it(code) && !context.is_top_level(line.function) && has(line.function, &is_result)
        })
}

/// Whether a line declares the variable, with nothing or with something new.
fn is_made(code: &str, variable: &str) -> bool {
    let value = code.split_once(&format!("{variable} = "));
    syntax::declares(code, variable)
        && value.is_none_or(|sides| {
            let value = syntax::first_expression(sides.1);
            value.starts_with(['[', '{', '"', '\'']) || creation::made_by(value).is_some()
        })
}

/// `ran` is all the code that ran.
fn removal(ran: &str, collection: &str) -> Removal {
    let has = |text: String| memmem::find(ran.as_bytes(), text.as_bytes()).is_some();
    let uses = memmem::find_iter(ran.as_bytes(), collection).map(|at| at + collection.len());
    let uses = uses.filter(|&end| syntax::last_path(&ran[..end]) == collection);
    let own: Vec<_> = uses.map(|end| &ran[end..]).collect();
    // A bound may be on the lists in it. Single entries taken from those leave the lists in place.
    let inner = own.iter().map(|after| after_lookup(after));
    let all: Vec<_> = inner.chain(own.iter().copied()).collect();
    let is_followed_by = |text: &str| all.iter().any(|after| after.starts_with(text));
    let calls = |sequels: &[&str], methods: &[&str]| {
        let mut called = sequels
            .iter()
            .filter_map(|after| after.strip_prefix('.')?.split_once('('));
        called.any(|call| methods.contains(&call.0))
    };
    let clears_timer = TIMERS
        .iter()
        .any(|timer| timer.0 == collection && has(format!("{}(", timer.1)));
    let tests_size = [".length >", ".size >", ".length ===", ".size ==="]
        .iter()
        .any(|test| is_followed_by(test) && !is_followed_by(&format!("{test} 0")));
    let removes_own = calls(&own, &REMOVING_METHODS) || has(format!("delete {collection}["));
    let removes = removes_own || calls(&all, &REMOVING_METHODS);
    // The collector itself takes entries out of a weak collection.
    let is_cut = is_followed_by(" = new Weak")
        || ["filter(", "slice("]
            .iter()
            .any(|method| is_followed_by(&format!(" = {collection}.{method}")));
    if is_cut || calls(&all, &["clear"]) || is_followed_by(".length = ") || (removes && tests_size)
    {
        Removal::Bounded
    } else if removes_own || clears_timer {
        Removal::Some
    } else {
        Removal::None
    }
}

/// A collection that the program goes through only when it is complete is the program's result.
pub(super) fn is_result(context: &Context, holder: &Holder) -> bool {
    // Listeners are gone through when their event comes, which may be at the end.
    if SUBSCRIBING_METHODS.contains(&context.bare_name(holder.site.function)) {
        return false;
    }
    let name = syntax::bare_name(&holder.name);
    let has_use = |code: &str, fits: fn(&str, &str) -> bool| {
        syntax::occurrences(code, name).any(|at| fits(&code[..at], &code[at + name.len()..]))
    };
    let scans = |before: &str, after: &str| {
        let before = before.trim_end_matches("this.");
        let method = after.strip_prefix('.').map(leading_identifier);
        before.ends_with(" of ")
            || (before.ends_with(" < ") && after.starts_with(".length;"))
            || method.is_some_and(|method| SCANS.contains(&method))
    };
    let hands_on = |_: &str, after: &str| after.starts_with([')', ',']);
    let near = context.lines_near(&[name]);
    let lines = || near.iter().filter(|line| line.0 != holder.site);
    let is_late = |lines: &[Site]| {
        first_sample_under(context, lines).map(|time| context.costs.position(time) >= 0.5)
    };
    let scanning = lines().filter(|(_, code)| {
        has_use(code, scans) || (holder.is_chain && chains::walks(code, &holder.name))
    });
    let scanning: Vec<_> = scanning.map(|line| line.0).collect();
    if !scanning.is_empty() {
        // Unoptimised code may have no lines for its samples.
        return is_late(&scanning).unwrap_or(true);
    }
    let is_elsewhere =
        |site: Site| site.function != holder.site.function || context.is_top_level(site.function);
    let handing = lines().filter(|line| is_elsewhere(line.0) && has_use(&line.1, hands_on));
    is_late(&handing.map(|line| line.0).collect::<Vec<_>>()).unwrap_or(false)
}

fn first_sample_under(context: &Context, lines: &[Site]) -> Option<Nanos> {
    let profile = context.profile;
    let place = |site: Site| (profile.functions[site.function].script, site.line);
    let places: FxHashSet<_> = lines.iter().copied().map(place).collect();
    let mut samples = samples_under(context, |site| places.contains(&place(site)));
    Some(samples.next()?.time)
}

/// The samples with a site that `fits` anywhere on their stacks.
fn samples_under<'a>(
    context: &Context<'a>,
    fits: impl Fn(Site) -> bool,
) -> impl Iterator<Item = &'a Sample> {
    let profile = context.profile;
    let mut is_under: Table<StackId, bool> = Table::default();
    for stack in profile.stacks.values() {
        let is_here = fits(profile.frames[stack.frame].site());
        is_under.push(is_here || stack.parent.is_some_and(|parent| is_under[parent]));
    }
    let samples = profile.samples.iter();
    samples.filter(move |sample| is_under[sample.stack])
}

/// 3 for the functions themselves, 2 for those that they call or are called by, and 1 for
/// those a step further away.
fn closeness(context: &Context, allocators: &[FunctionId]) -> FxHashMap<FunctionId, u32> {
    let profile = context.profile;
    let mut closeness: FxHashMap<_, _> = allocators.iter().map(|&id| (id, 3)).collect();
    let note = |closeness: &mut FxHashMap<_, u32>, function, rank: u32| {
        let known = closeness.entry(function).or_default();
        *known = rank.max(*known);
    };
    let stacks = profile.stacks.ids();
    for stack in stacks.filter(|&stack| allocators.contains(&profile.leaf(stack).function)) {
        let callers = profile
            .walk(stack)
            .skip(1)
            .filter(|frame| !context.is_runtime(frame.function));
        for (frame, rank) in callers.zip([2, 1]) {
            note(&mut closeness, frame.function, rank);
        }
    }
    // A function that only stores its argument is too quick to have samples.
    for _ in 0..CALLS_FOLLOWED {
        if closeness.len() > MOST_FUNCTIONS {
            break;
        }
        for (caller, rank) in closeness.clone() {
            let code = match context.is_top_level(caller) {
                true => &syntax::without_functions(context.code_of(caller)),
                false => context.code_of(caller),
            };
            for &callee in syntax::callees(code).flat_map(|name| context.functions_named(name)) {
                note(&mut closeness, callee, (rank - 1).max(1));
            }
        }
    }
    closeness
}

/// The collection that a line adds to, by a method, under a new key, or by wrapping it in a new value.
fn collection<'a>(context: &Context, site: Site, code: &'a str) -> Option<&'a str> {
    // A promise that is never settled keeps every callback that waits for it.
    let is_promise = |receiver| {
        let declaration = format!("{} = new Promise(", syntax::last_path(receiver));
        context
            .lines_near(&[&declaration])
            .iter()
            .any(|line| line.1.contains(&declaration))
    };
    let by_method = syntax::calls(code)
        .find(|&(receiver, method)| {
            // A typed array's `set` copies, and needs no key.
            let is_copy = || {
                let list = &code[receiver.len() + method.len() + 2..];
                method == "set" && list[syntax::first_expression(list).len()..].starts_with(')')
            };
            (KEEPING_METHODS.contains(&method) && !is_copy())
                || SUBSCRIBING_METHODS.contains(&method)
                || (method == "then" && !receiver.ends_with(')') && is_promise(receiver))
        })
        .map(|call| outer_collection(call.0.trim_end_matches('?')));
    let by_merging = || {
        let (table, entries) = code.split_once("Object.assign(")?.1.split_once(", {")?;
        entries.trim_start().starts_with('[').then_some(table)
    };
    let by_key = || {
        let ics = context.ics_in(site.function).iter();
        let mut stores =
            ics.filter(|ic| ic.access == Access::KeyedStore && ic.site.line == site.line);
        let store = stores
            .find(|ic| !ic.is_indexed() || !syntax::calculates(context.code(ic.site).stored()))?;
        let snippet = context.code(store.site);
        let (table, _) = snippet
            .assigned()?
            .split_once('[')
            .filter(|(_, key)| !key.starts_with(|c: char| c.is_ascii_digit()))?;
        Some(&code[..code.find(&format!("{table}["))? + table.len()])
    };
    let by_appending = || {
        let (target, value) = code.split_once(" += ")?;
        value.starts_with(['`', '"', '\'']).then_some(target)
    };
    let by_timer = || {
        TIMERS
            .iter()
            .map(|timer| timer.0)
            // One that is awaited has fired before the next is set.
            .find(|timer| {
                syntax::has_construct(code, timer)
                    && !code.contains("new Promise(")
                    && (!fires_soon(code) || rearms_a_closure(context, site, code))
            })
    };
    by_method
        .or_else(by_key)
        .or_else(by_merging)
        .or_else(|| chains::lengthened(context, site, code))
        .or_else(by_appending)
        .or_else(by_timer)
        .map(syntax::last_path)
        .filter(|name| !name.is_empty())
}

/// For a receiver that is looked up, such as `groups.get(key)`, the collection that it is in.
fn outer_collection(before: &str) -> &str {
    let operand = syntax::last_operand(before).trim_start_matches('(');
    let path = &operand[..operand.find(['(', '[']).unwrap_or(operand.len())];
    match operand[path.len()..].chars().next() {
        Some('(') => path.strip_suffix(".get").unwrap_or(before),
        Some(_) => path,
        None => before,
    }
}

/// The code after the `.get(key)` or `[key]` that it may begin with.
fn after_lookup(code: &str) -> &str {
    let key = code.strip_prefix(".get(").or(code.strip_prefix('['));
    let rest = key.and_then(|key| key.get(syntax::first_expression(key).len() + 1..));
    rest.unwrap_or_default()
}
