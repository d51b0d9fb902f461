use tickscope::tui::Session;
use tickscope_tick_processor::Profile;

use super::{Ui, shop};

#[test]
fn it_opens_on_the_engine_the_findings_the_split_and_the_hottest() {
    Ui::new(shop::profile())
        .shows(&["node 24.1.0", "1000 samples"])
        .is_on(&["38.0%", "property-order", "parse", "cart.js:5"])
        .shows(&["Create them in one order."])
        .shows(&["optimized 70.0%", "baseline 20.0%"])
        .shows(&["50.0%", "70.0%", "opt", "1", "total", "cart.js:7"]);
}

#[test]
fn enter_on_a_finding_goes_to_its_line_and_esc_comes_back() {
    Ui::new(shop::profile())
        .keys("\n")
        .is_on(&["20.0%", "5", "return { price: 1"])
        .shows(&["50.0%", "mega+d", "9", "item.price"])
        .keys("]")
        .shows(&["megamorphic .price", "many shapes"])
        .shows(&["deopt ×1 wrong map"])
        .keys("b")
        .shows(&["GetNamed price"])
        .keys("⎋")
        .is_on(&["property-order"]);
}

#[test]
fn a_findings_details_lead_to_the_line_that_pays() {
    Ui::new(shop::profile())
        .keys("d")
        .shows(&["The same properties come in 2 orders."])
        .click("total  cart.js:9")
        .is_on(&["9", "item.price"]);
}

#[test]
fn the_selection_follows_from_view_to_view() {
    Ui::new(shop::profile())
        .keys("2jj")
        .shows(&["70.0%", "700 samples", "self 50.0%"])
        .keys("l3")
        .is_on(&["parse"])
        .keys("g4")
        .is_on(&["9", "item.price"])
        .keys("2")
        .shows(&["total  cart.js:7"]);
}

#[test]
fn zooming_fills_the_width_and_hides_the_rest() {
    Ui::new(shop::profile())
        .keys("2jj\n")
        .shows(&["zoomed"])
        .lacks("parse")
        .keys("⎋")
        .shows(&["total", "parse"]);
}

#[test]
fn the_runtimes_own_calls_are_folded_until_they_are_asked_for() {
    let stacks = "run (node:main:1);load (node:cjs:1);wrap (node:cjs:9);main (a.js:1) 90\n\
                  run (node:main:1);load (node:cjs:1);stat (node:fs:1) 10\n";
    let profile = tickscope_tick_processor::import::read("", stacks.as_bytes()).unwrap();
    Ui::new(profile.clone())
        .keys("2jj")
        .shows(&["▏main a.js:1", "▏stat"])
        .shows(&["Depth 2, runtime folded"])
        .lacks("▏load")
        .keys("u")
        .shows(&["Depth 4 ─"])
        .keys("ku")
        .lacks("▏wrap")
        .keys("/wrap\n")
        .shows(&["▏wrap"]);
    Ui::new(profile).keys("3/load\n⎋2").shows(&["▏load"]);
}

#[test]
fn a_finding_quotes_its_lines_and_a_click_goes_there() {
    Ui::new(shop::profile())
        .shows(&["total reads price from 2 shapes"])
        .shows(&["cause", "cart.js:5", "return { price: 1"])
        .click("item.price")
        .is_on(&["mega+d", "9", "item.price"])
        .shows(&["cause", "5", "return { price: 1"]);
}

#[test]
fn a_function_that_only_calls_opens_at_its_dearest_call() {
    Ui::new(shop::profile())
        .keys("3/main\n\n")
        .is_on(&["90.0%", "2", "total(parse(input))"]);
}

#[test]
fn source_that_a_profile_lacks_is_read_from_disk_and_marked() {
    let scratch = crate::support::Scratch::new();
    let path = scratch.write("a.js", "function onDisk() {}\n");
    let stacks = format!("onDisk ({}:1) 5\n", path.display());
    Ui::new(tickscope_tick_processor::import::read("", stacks.as_bytes()).unwrap())
        .keys("\n")
        .shows(&["Read from disk"])
        .is_on(&["1", "function onDisk"]);
}

#[test]
fn the_engines_terms_are_explained() {
    Ui::new(shop::profile())
        .keys("5")
        .shows(&["An object had another shape"])
        .keys("3/garbage\n\n")
        .shows(&["The collector, freeing memory"]);
}

#[test]
fn the_inverted_graph_starts_from_self_time() {
    Ui::new(shop::profile())
        .keys("2ij")
        .shows(&["total  cart.js:7"])
        .shows(&["50.0% 500 samples"])
        .keys("j")
        .shows(&["main  cart.js:1"]);
}

#[test]
fn tiers_are_marked_as_well_as_coloured() {
    Ui::new(shop::profile())
        .keys("2c")
        .shows(&["*total", "^parse"]);
}

#[test]
fn a_search_counts_nested_matches_once_and_steps_through_them() {
    Ui::new(shop::profile())
        .keys("2/CART.js\n")
        .shows(&["4 frames", "95.0%"])
        .shows(&["main  cart.js:1"])
        .keys("n")
        .shows(&["total  cart.js:7"])
        .keys("3/sumby\n")
        .is_on(&["sumBy", "lodash/sumBy.js:3"])
        .keys("/quux\n")
        .shows(&["Nothing here matches"]);
}

#[test]
fn the_table_sorts_by_key_and_by_click() {
    Ui::new(shop::profile())
        .keys("3s")
        .is_on(&["0%", "90.0%", "main"])
        .click("Function ")
        .is_on(&["(garbage collector)"])
        .keys("S")
        .is_on(&["total"]);
}

#[test]
fn callers_and_callees_can_be_walked() {
    Ui::new(shop::profile())
        .keys("3")
        .shows(&["70.0%", "main", "20.0%", "sumBy"])
        .keys("l\n")
        .shows(&["it is a root", "70.0%", "total"])
        .keys("⎋")
        .is_on(&["50.0%", "total"]);
}

#[test]
fn a_history_gives_the_samples_in_each_state() {
    Ui::new(shop::profile())
        .keys("5")
        .is_on(&["1", "wrong map", "total", "cart.js:9"])
        .shows(&["200 ms", "100", "optimized"])
        .shows(&["300 ms", "10", "deopt: wrong map"])
        .shows(&["310 ms", "390", "optimized"]);
}

#[test]
fn shapes_show_where_they_part() {
    Ui::new(shop::profile())
        .keys("6")
        .is_on(&["50.0%", "megamorphic", "many shapes", ".price", "total"])
        .shows(&["├ +price +name", "parse", "cart.js:5"])
        .shows(&["└ +name +price", "parse", "cart.js:5"]);
}

#[test]
fn memory_has_pauses_the_heap_and_both_measures() {
    Ui::new(shop::profile())
        .keys("7")
        .shows(&["5.0%", "1 collection", "50.0 ms"])
        .shows(&["8.00 MB"])
        .shows(&["100% 4.00 MB"])
        .keys("a")
        .shows(&["100% 500 kB"])
        .lacks("parse");
}

#[test]
fn start_up_gives_each_phase_and_why_a_cache_failed() {
    Ui::new(shop::profile())
        .keys("9")
        .is_on(&[
            "7.00 ms", "1.00 ms", "4.00 ms", "2.00 ms", "rejected", "cart.js",
        ])
        .shows(&["the source changed"]);
}

#[test]
fn a_second_click_is_enter() {
    Ui::new(shop::profile())
        .click("Flame")
        .click("parse")
        .shows(&["parse  cart.js:4"])
        .click("parse")
        .shows(&["zoomed"]);
}

#[test]
fn not_recorded_differs_from_none() {
    let mut profile = shop::profile();
    profile.deopts = Some(Vec::new());
    Ui::new(profile.clone()).keys("5").shows(&["No deopts"]);

    profile = Profile {
        deopts: None,
        ics: None,
        findings: None,
        gc: None,
        allocations: None,
        startup: None,
        ..profile
    };
    profile.meta.timed = false;
    profile
        .scripts
        .values_mut()
        .for_each(|script| script.source = None);
    let mut ui = Ui::new(profile);
    for (key, reason) in [
        ("1", "Findings need engine events"),
        ("4", "does not hold this file's text"),
        ("5", "does not record deopts"),
        ("6", "does not record inline caches"),
        ("7", "Allocations were not sampled"),
        ("8", "does not say when"),
        ("9", "does not record module loads"),
    ] {
        ui.keys(key).shows(&[reason]);
    }
}

#[test]
fn a_comparison_has_a_table_and_a_differential_graph() {
    let before = shop::profile();
    let mut after = shop::profile();
    after.samples.drain(200..600);
    after.findings = Some(Vec::new());
    Ui(Session::comparing(before, after, 80, 24))
        .shows(&["1.00 s → 600 ms", "-40.0%"])
        .shows(&["gone", "property-order", "parse"])
        .is_on(&["-400 ms", "500 ms", "100 ms", "total"])
        .keys("2jj")
        .shows(&["-total", "▏parse"])
        .shows(&["700 ms → 300 ms"]);
}
