use std::time::Duration;

use tickscope_engine::{Engine, Error, Options, Value};

use crate::recorded::eager;

fn engine() -> Engine {
    Engine::new(eager(), &[]).unwrap()
}

#[test]
fn exceptions_cross_in_both_directions() {
    let mut engine = engine();
    let caught = engine.run(|js| {
        let forward = js.function(|js, arguments| js.call(&arguments[0], &Value::Undefined, &[]));
        let script = js.evaluate("", "(forward) => { const error = {}; try { forward(() => { throw error; }); } catch (caught) { return caught === error; } }")?;
        js.call(&script, &Value::Undefined, &[forward])
    });
    assert_eq!(caught, Ok(true.into()));
    let error = engine
        .run(|js| js.evaluate("broken.js", "\nnull.x"))
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("TypeError") && error.contains("broken.js:2"),
        "{error}"
    );
}

#[test]
fn a_handle_survives_collections_and_serves_only_its_engine() {
    let (mut first, mut second) = (engine(), engine());
    let object = first.evaluate("({ name: 'kept' + 1 })").unwrap();
    first.vm().collect_garbage();
    assert_eq!(first.run(|js| js.get(&object, "name")), Ok("kept1".into()));
    drop(first);
    assert_eq!(
        second.run(|js| js.get(&object, "name")),
        Err(Error::ForeignHandle)
    );
}

#[test]
fn limits_hold_in_optimised_code_and_cannot_be_caught() {
    let mut engine = Engine::new(
        Options {
            heap_limit: 8 << 20,
            ..eager()
        },
        &[],
    )
    .unwrap();
    for endless in [
        "for (let i = 0; ; i++) try { i &= 255; } catch {}",
        "(function f(n) { try { n && f(n - 1) + f(n - 1); } finally {} })(90)",
        "/(a+)+b/.test('a'.repeat(99))",
    ] {
        assert_eq!(
            engine.run_for(Duration::from_millis(100), |js| js.evaluate("", endless)),
            Err(Error::TimeLimit),
            "{endless}"
        );
    }
    assert_eq!(
        engine.evaluate("for (var list = null; ; ) try { list = { list }; } catch {}"),
        Err(Error::HeapLimit)
    );
    assert_eq!(engine.evaluate("function deep(n) { return deep(n + 1) + 1; } try { deep(0); } catch (error) { error.name }"), Ok("RangeError".into()));
}

#[test]
fn another_thread_can_interrupt() {
    let mut engine = engine();
    let handle = engine.interrupt_handle();
    let interrupter = std::thread::spawn(move || handle.interrupt());
    assert_eq!(engine.evaluate("for (;;);"), Err(Error::Interrupted));
    interrupter.join().unwrap();
    assert_eq!(engine.evaluate("1 + 1"), Ok(2.0.into()));
}

#[test]
fn it_has_no_host() {
    let names = engine().evaluate(
        "['require', 'process', 'console', 'fetch'].filter((name) => name in globalThis).join()",
    );
    assert_eq!(names, Ok("".into()));
}

#[test]
fn an_engine_with_optimised_code_goes_on_from_its_snapshot() {
    let mut saved = engine();
    saved.evaluate("let count = 0; function next() { return ++count; } for (let i = 0; i < 100; i++) next();").unwrap();
    let mut restored =
        Engine::from_snapshot(eager(), &[], &saved.into_snapshot().unwrap()).unwrap();
    assert_eq!(
        restored.evaluate("for (let i = 0; i < 99; i++) next(); next()"),
        Ok(200.0.into())
    );
}
