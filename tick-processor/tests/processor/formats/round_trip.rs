//! Export then import keeps every total, and a damaged file never causes a panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

const IMPORTED: [Format; 4] = [
    Format::Folded,
    Format::Speedscope,
    Format::CpuProfile,
    Format::Pprof,
];

fn name() -> impl Strategy<Value = String> {
    let text = |characters: Vec<char>| String::from_iter(characters);
    let awkward = select(Vec::from_iter("ab1 ;\\x3B#/[{\"\n.-".chars()));
    prop_oneof![
        select(&["a", "bb", "c", "dd", ""][..]).prop_map(str::to_owned),
        select(&HOSTILE_NAMES[..]).prop_map(str::to_owned),
        prop::collection::vec(awkward, 1..6).prop_map(text),
        prop::collection::vec(any::<char>(), 1..4).prop_map(text),
    ]
}

fn profile(weight: impl Strategy<Value = Weight>) -> impl Strategy<Value = Profile> {
    let sample = (0..3_usize, prop::collection::vec(name(), 1..5), weight);
    let unit = select(&[Unit::Samples, Unit::Nanoseconds, Unit::Bytes][..]);
    (unit, prop::collection::vec(sample, 1..12)).prop_map(|(unit, rows)| profile_of(unit, &rows))
}

fn whole_weight() -> impl Strategy<Value = Weight> {
    prop_oneof![Just(1.0), (1..1_u64 << 40).prop_map(|n| n as Weight)]
}

fn thread_totals(profile: &Profile) -> Vec<Weight> {
    let mut totals = BTreeMap::new();
    for sample in &profile.samples {
        *totals.entry(sample.thread).or_insert(0.0) += sample.weight;
    }
    let mut totals = Vec::from_iter(totals.into_values());
    totals.sort_by(f64::total_cmp);
    totals
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn stacks_threads_and_units_survive(profile in profile(whole_weight())) {
        for format in IMPORTED {
            let again = open(written(&profile, format));
            prop_assert_eq!(stacks(&again), stacks(&profile), "{:?}", format);
            prop_assert_eq!(thread_totals(&again), thread_totals(&profile), "{:?}", format);
            prop_assert_eq!(again.meta.unit, profile.meta.unit, "{:?}", format);
        }
    }

    #[test]
    fn fractions_survive_or_round_as_a_whole(
        profile in profile((1..4000_u32).prop_map(|n| f64::from(n) / 64.0))
    ) {
        prop_assume!(profile.meta.unit != Unit::Nanoseconds);
        let total = |profile: &Profile| stacks(profile).values().sum::<Weight>();
        for format in IMPORTED {
            let again = open(written(&profile, format));
            match format {
                Format::Pprof => prop_assert!((total(&again) - total(&profile)).abs() <= 0.5),
                _ => prop_assert_eq!(stacks(&again), stacks(&profile), "{:?}", format),
            }
        }
    }

    #[test]
    fn any_name_gives_a_well_formed_svg(profile in profile(whole_weight())) {
        let frames = super::export::frames(&written(&profile, Format::Svg));
        let total: Weight = stacks(&profile).values().sum();
        let all = frames.iter().find(|frame| frame.title.starts_with("all (")).unwrap();
        prop_assert_eq!(all.width, total);
    }

    #[test]
    fn a_damaged_file_is_refused_or_usable(
        name in select(&["shop.cpuprofile", "shop.heapprofile", "shop.trace.json", "shop.hermes.json",
            "shop.speedscope.json", "spans.trace.json", "shop.perf.txt", "shop.folded"][..]),
        edits in prop::collection::vec((any::<Index>(), select(&["", "-1", "0", "2", "1e308", "99999999999999999999"][..])), 1..4),
    ) {
        let mut file = fixture(name);
        for (index, number) in edits {
            let digits: Vec<_> = file.match_indices(char::is_numeric).map(|(at, _)| at).collect();
            let at = *index.get(&digits);
            file.replace_range(at..=at, number);
        }
        if let Ok(profile) = tickscope_tick_processor::import::read("", file.as_bytes()) {
            prop_assert!(profile.samples.iter().all(|s| s.weight > 0.0 && s.weight.is_finite()));
            for format in Format::ALL {
                let _ = tickscope_tick_processor::export::write(&profile, format, "", &mut std::io::sink());
            }
        }
    }
}

#[test]
fn locations_and_the_sampling_rate_survive_where_a_format_holds_them() {
    let profile = open(fixture("shop.cpuprofile"));
    for format in IMPORTED {
        let again = open(written(&profile, format));
        let (id, lex) = again
            .functions
            .iter()
            .find(|f| &*f.1.name == "lex")
            .unwrap();
        assert_eq!(lex.line, Some(30), "{format:?}");
        assert_eq!(&*again.script_of(id).unwrap().path, "/app/shop.js");
        if matches!(format, Format::CpuProfile | Format::Pprof) {
            assert_eq!(again.meta.interval, Some(1e6), "{format:?}");
        }
    }
}

#[test]
fn functions_that_share_a_name_and_a_line_stay_apart() {
    let profile = open("f (a.js:1:5) 1\nf (a.js:1:50) 2\n");
    for format in IMPORTED {
        let again = open(written(&profile, format));
        let columns: Vec<_> = again.functions.values().filter_map(|f| f.column).collect();
        assert_eq!(columns, [5, 50], "{format:?}");
    }
}
