//! A small profile with something for every view, and round numbers.
//!
//! Its 1000 samples, a millisecond each, in order of time:
//! 200 `main > parse`, 500 `main > total`, 200 `main > total > sumBy` (a package's),
//! 50 in the collector, and 50 `resize` on a worker.

use tickscope_tick_processor::profile::*;

const MS: Nanos = 1_000_000;

const SOURCE: &str = "\
function main() {
  total(parse(input));
}
function parse(text) {
  return { price: 1, name: text };
}
function total(items) {
  let sum = 0;
  for (const item of items) sum += item.price;
  return sum + sumBy(items);
}
function resize() {}
";

pub(super) fn profile() -> Profile {
    named(["main", "parse", "total", "resize"])
}

pub(super) fn named(names: [&str; 4]) -> Profile {
    let mut builder = ProfileBuilder::new();
    let cart = builder.script("/shop/cart.js");
    builder.profile.scripts[cart].source = Some(SOURCE.into());
    let lodash = builder.script("/shop/node_modules/lodash/sumBy.js");
    let mut frame = |name: &str, script, start, line, tier| {
        let function = Function {
            script: Some(script),
            line: Some(start),
            ..Function::named(name, FunctionKind::JavaScript)
        };
        let frame = Frame {
            line: Some(line),
            tier: Some(tier),
            ..Frame::of(builder.function(function))
        };
        (builder.frame(frame), frame.site())
    };
    let main = frame(names[0], cart, 1, 2, Tier::Interpreted);
    let parse = frame(names[1], cart, 4, 5, Tier::Baseline);
    let total = frame(names[2], cart, 7, 9, Tier::Optimized);
    let total_calling = frame(names[2], cart, 7, 10, Tier::Optimized);
    let sum_by = frame("sumBy", lodash, 3, 4, Tier::Optimized);
    let resize = frame(names[3], cart, 12, 12, Tier::Interpreted);
    let gc = builder.named_frame(Function::GARBAGE_COLLECTOR, FunctionKind::GarbageCollector);
    let [thread, worker] = ["main", "worker 1"].map(|name| {
        builder.profile.threads.push(Thread {
            name: name.into(),
            process: "node cart.js".into(),
            pid: Some(7),
            ..Thread::default()
        })
    });
    for (count, thread, frames) in [
        (200, thread, vec![main.0, parse.0]),
        (500, thread, vec![main.0, total.0]),
        (200, thread, vec![main.0, total_calling.0, sum_by.0]),
        (50, thread, vec![gc]),
        (50, worker, vec![resize.0]),
    ] {
        let stack = builder.stack_of(frames).unwrap();
        for _ in 0..count {
            let time = builder.profile.samples.len() as Nanos * MS;
            builder.profile.samples.push(Sample {
                time,
                weight: 1.0,
                stack,
                thread,
            });
        }
    }
    let allocations =
        [(parse.0, 3_000_000, 0), (total.0, 1_000_000, 500_000)].map(|(frame, allocated, live)| {
            let stack = builder.stack_of([main.0, frame]).unwrap();
            Allocation {
                survivors: Default::default(),
                thread,
                stack,
                allocated,
                live,
                holder: None,
            }
        });

    let profile = &mut builder.profile;
    profile.meta = Meta {
        engine: Some("node 24.1.0".into()),
        interval: Some(MS as f64),
        timed: true,
        ..Meta::default()
    };
    profile.allocations = Some(allocations.into());
    add_feedback(profile, thread, parse.1, total.1);
    add_runtime(profile, thread, cart);
    builder.finish()
}

fn add_feedback(profile: &mut Profile, thread: ThreadId, cause: Site, payer: Site) {
    let root = profile.shapes.push(Shape::new(
        &profile.shapes,
        None,
        ShapeChange::Root(Some("Item".into())),
    ));
    let shapes = Vec::from([["price", "name"], ["name", "price"]].map(|properties| {
        properties.into_iter().fold(root, |parent, property| {
            let shape = Shape::new(
                &profile.shapes,
                Some(parent),
                ShapeChange::AddProperty(property.into()),
            );
            profile.shapes.push(Shape {
                made_at: Some(cause),
                ..shape
            })
        })
    }));
    profile.ics = Some(vec![IcSite {
        thread,
        site: payer,
        access: Access::Load,
        property: Some("price".into()),
        state: IcState::Megamorphic,
        shapes: shapes.clone(),
        updates: 5,
        out_of_bounds: false,
        many_keys: false,
        slow_reason: None,
    }]);
    let function = payer.function;
    profile.deopts = Some(vec![Deopt {
        trigger: None,
        time: 300 * MS,
        thread,
        site: payer,
        optimized_function: function,
        kind: DeoptKind::Eager,
        reason: "wrong map".into(),
    }]);
    let compiled = |time| Compilation {
        size: 100,
        time: time * MS,
        thread,
        function,
        tier: Tier::Optimized,
    };
    profile.compilations = Some(vec![compiled(200), compiled(310)]);
    let instructions = vec![
        (Some(8), "LdaZero".into()),
        (Some(9), "GetNamed price".into()),
    ];
    profile.bytecode = vec![BytecodeListing {
        function,
        instructions,
    }];
    profile.findings = Some(vec![Finding {
        kind: FindingKind::PropertyOrder,
        cause,
        payers: vec![payer],
        cost: 380.0,
        estimated: false,
        message: "38% of the time: `total` reads `price` from 2 shapes.".into(),
        evidence: vec!["The same properties come in 2 orders.".into()],
        fix: "Create them in one order.".into(),
        shapes,
    }]);
}

fn add_runtime(profile: &mut Profile, thread: ThreadId, script: ScriptId) {
    profile.gc = Some(vec![GcPause {
        thread,
        start: 900 * MS,
        duration: 50 * MS,
        kind: GcKind::Major,
    }]);
    let size = |(time, used)| HeapSize {
        thread,
        time: time * MS,
        used,
    };
    profile.heap_sizes = Some(
        [(0, 1_000_000), (800, 8_000_000), (950, 2_000_000)]
            .map(size)
            .into(),
    );
    profile.marks = Some(vec![Mark {
        thread,
        kind: MarkKind::User,
        name: "loading".into(),
        start: 0,
        duration: Some(200 * MS),
    }]);
    profile.startup = Some(vec![ModuleLoad {
        thread,
        script,
        start: 0,
        read: Some(MS),
        parse: None,
        compile: Some(4 * MS),
        deserialize: None,
        run: Some(2 * MS),
        cache: Some(CacheOutcome::Rejected("the source changed".into())),
        functions: None,
        source_bytes: Some(200),
        bytecode_bytes: None,
    }]);
}
