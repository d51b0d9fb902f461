use std::io::BufReader;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickscope_events::*;
use tickscope_profiler::v8_log;

const MODERN: &str = r"v8-version,14,6,202,34,-node.34,0
shared-library,/lib/libc.so.6,0x9000,0xa000,0
profiler,begin,500
code-creation,Builtin,3,5,0x100,16,LoadIC_Megamorphic
code-creation,JS,10,10,0x1000,40,a;b, c /my app/a\x2Cb.js:1:20,0xa0,~
tick,0x100,11,0,0x0,0
script-source,7,/my app/a\x2Cb.js,f(1\x2C '\xe9\ud83d\ude00\ud83d')\n\\
code-source-info,0x1000,7,19,75,C0O19C4O30,,
code-creation,JS,10,12,0x1100,40,two
lines /my app/a\x2Cb.js:2:1,0xb0,~
code-source-info,0x1100,7,80,90,C0O80,,
sfi-move,0xa0,0xc0
code-creation,JS,13,20,0x2000,400,two
lines /my app/a\x2Cb.js:2:1,0xb0,o*'
code-source-info,0x2000,7,80,90,C0O80C75O30I0,F0O85,S0xc0
code-creation,JS,5,21,0x3000,128,wasm-function[0],0x5580,
code-move,0x2000,0x4000
code-deopt,30,448,0x4000,0,30,deopt-eager,</my app/a\x2Cb.js:1:31> inlined at </my app/a\x2Cb.js:2:6>,wrong map
LoadIC,0x1004,40,1,31,P,N,0x0d76,b\x2Cc,,
map,NormalizeCached,50,0x0d76,0x0d77,0x1004,3,98,DeletingProperty,
tick,0x4010,60,1,0x9900,6,overflow,0x1004
";

fn read_in_pieces(log: &[u8], piece: usize) -> Vec<Event> {
    let mut events = Vec::new();
    let input = BufReader::with_capacity(piece, log);
    v8_log::read(input, |record| events.push(record.event)).unwrap();
    events
}

fn read(log: &str) -> Vec<Event> {
    read_in_pieces(log.as_bytes(), 1 << 16)
}

macro_rules! all {
    ($events:expr, $variant:ident) => {
        $events
            .iter()
            .filter_map(|event| match event {
                Event::$variant(inner) => Some(inner),
                _ => None,
            })
            .collect::<Vec<_>>()
    };
}

#[test]
fn odd_names_paths_and_sources_survive_whole() {
    let events = read(MODERN);
    let names: Vec<_> = all!(events, Function).iter().map(|f| &f.name).collect();
    assert_eq!(names, ["a;b, c", "two\nlines"]);
    let [script] = all!(events, Script)[..] else {
        panic!("one script")
    };
    assert_eq!(script.url, "/my app/a,b.js");
    assert_eq!(script.source.as_deref(), Some("f(1, 'é😀\u{fffd}')\n\\"));
    assert_eq!(all!(events, Lost).iter().map(|l| l.unknown).sum::<u64>(), 0);
}

#[test]
fn inlined_functions_are_followed_through_moves() {
    let events = read(MODERN);
    let code = all!(events, CodeCreated);
    let kind = CodeKind::JavaScript {
        function: FunctionId(1),
        tier: Tier::Optimized,
    };
    assert_eq!(code[3].kind, kind);
    assert_eq!(code[3].positions[1].inlining, Some(InliningId(0)));
    let inlining = Inlining {
        function: Some(FunctionId(0)),
        call_offset: 85,
        parent: None,
    };
    assert_eq!(code[3].inlinings, [inlining]);
    assert!(matches!(code[4].kind, CodeKind::Wasm { .. }));
}

#[test]
fn feedback_lines_become_events() {
    let events = read(MODERN);
    let deopt = all!(events, Deoptimized)[0];
    let location = deopt.location.as_ref().unwrap();
    assert_eq!((&*location.url, location.at.column), ("/my app/a,b.js", 31));
    assert_eq!(
        (deopt.kind, &*deopt.reason),
        (DeoptKind::Eager, "wrong map")
    );
    let ic = all!(events, IcChanged)[0];
    assert_eq!((ic.to, &*ic.key), (IcState::Megamorphic, "b,c"));
    let shape = all!(events, ShapeChanged)[0];
    assert_eq!(shape.kind, ShapeChange::DictionaryByDelete);
    assert_eq!(shape.from, ic.shape);
    let tick = all!(events, Tick)[1];
    assert_eq!(tick.frames, [Address(0x4010), Address(0x1004)]);
    assert_eq!(tick.callback, Some(Address(0x9900)));
    assert_eq!(all!(events, Lost)[0].ticks, 1);
    let thread = *all!(events, Thread).last().unwrap();
    assert_eq!(thread.engine, "node (V8 14.6.202.34)");
    assert_eq!(thread.interval.as_micros(), 500);
    assert!(thread.recorded.ics && !thread.recorded.collections);
}

#[test]
fn line_ends_and_piece_boundaries_change_nothing() {
    assert_eq!(read_in_pieces(MODERN.as_bytes(), 7), read(MODERN));
    for saved in [
        format!("\u{feff}{}", MODERN.replace('\n', "\r\n")),
        format!("\n# before the fix\n{}", MODERN.replace('\n', "  \n")),
        MODERN.replace('\n', "\r"),
    ] {
        assert!(v8_log::is_log(saved.as_bytes()));
        assert_eq!(read(&saved), read(MODERN));
    }
}

#[test]
fn node_8_quotes_text_and_gives_ics_no_time() {
    let events = read(
        r#"v8-version,6,2,414,50,0
shared-library,"/usr/bin/node",0x400000,0xb71000,0
code-creation,LazyCompile,18,36,0x1522,50,"get a, b /my app/a,b.js:1:82",0x3d8,~
tick,0x1530,40,0,0x0,7
StoreIC,0x1530,1,73,.,1,0x2d43,x,,
"#,
    );
    assert_eq!(all!(events, Library)[0].path, "/usr/bin/node");
    assert_eq!(all!(events, Function)[0].name, "get a, b");
    assert_eq!(all!(events, Script)[0].url, "/my app/a,b.js");
    assert_eq!(all!(events, Tick)[0].state, VmState::Idle);
    assert_eq!(all!(events, IcChanged)[0].site.at.unwrap().column, 73);
    let position = |wanted: fn(&Event) -> bool| events.iter().position(wanted);
    assert!(
        position(|e| matches!(e, Event::CodeCreated(_)))
            < position(|e| matches!(e, Event::Tick(_)))
    );
}

#[test]
fn unknown_lines_are_counted_and_a_cut_off_line_is_noted() {
    let events = read(
        "v8-version,99,0,0,0,0\nnovel,1\ntick,oops\ntick,0x1,1,0,0x0,0\ntick,0x2,2,0,0x0,0,0x",
    );
    assert_eq!(all!(events, Lost)[0].unknown, 2);
    assert_eq!(all!(events, Tick).len(), 1);
    assert!(all!(events, Note)[0].contains("cut off"));
}

#[test]
fn ticks_in_node_20s_copy_of_the_builtins_point_at_the_original() {
    let events = read(
        "v8-version,11,3,244,8,-node.38,0
new,CodeRange,0x7f275c000000,0
code-creation,Builtin,2,1,0x18c4000,768,First
code-creation,Builtin,2,2,0x18c4400,56,Last
tick,0x7f277bfc0410,3,0,0x0,0,0x7f275c000100
",
    );
    let frames = [Address(0x18c4410), Address(0x7f275c000100)];
    assert_eq!(all!(events, Tick)[0].frames, frames);
}

#[test]
fn a_thread_that_stays_on_one_instruction_of_libc_is_waiting() {
    let mut log =
        "v8-version,14,6,0,0,0\nshared-library,/lib/libc.so.6,0x9000,0xa000,0\n".to_owned();
    for pc in [
        0x9010, 0x9020, 0x9020, 0x9020, 0x9020, 0x9030, 0x50, 0x50, 0x50,
    ] {
        log += &format!("tick,{pc:#x},1,0,0x0,6\n");
    }
    let events = read(&log);
    let ticks = all!(events, Tick);
    let waiting: Vec<_> = ticks
        .iter()
        .map(|t| u8::from(t.state == VmState::Waiting))
        .collect();
    assert_eq!(waiting, [0, 1, 1, 1, 1, 0, 0, 0, 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn ids_are_declared_before_use_in_any_damaged_log(
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[,:\\\\\n0-9a-fCOIFS <>-]{0,20}"), 1..8),
    ) {
        let mut log = MODERN.to_owned();
        for (index, text) in edits {
            let index = index.index(log.len());
            log.replace_range(index..=index, &text);
        }
        let (mut scripts, mut functions) = (0, 0);
        for event in read(&log) {
            match event {
                Event::Script(_) => scripts += 1,
                Event::Function(function) => {
                    functions += 1;
                    prop_assert!(function.script.is_none_or(|script| script.0 < scripts));
                }
                Event::CodeCreated(CodeCreated { kind: CodeKind::JavaScript { function, .. }, .. }) => {
                    prop_assert!(function.0 < functions);
                }
                _ => {}
            }
        }
    }
}
