//! The heap in the executable, which one engine at a time maps and any other copies.

use tickscope_engine::{Engine, Options};

/// Changes what is in the image, makes garbage of much of it, and allocates through collections.
const SCRIPT: &str = "{
  const wasFresh = Array.prototype.mark === undefined;
  Array.prototype.mark = 1;
  for (const name of Reflect.ownKeys(globalThis)) {
    if (!['globalThis', 'Array', 'Uint8Array'].includes(name)) delete globalThis[name];
  }
  let kept = [];
  for (let turn = 0; turn < 2000; turn++) kept[turn % 50] = new Uint8Array(40_000);
  wasFresh && kept.every((bytes) => bytes[0] === 0) && [3, 1, 2].sort().join() === '1,2,3';
}";

fn start() -> Engine {
    let snapshot = tickscope_snapshot::startup();
    Engine::from_snapshot(Options::default(), &[&tickscope_host::FAMILY], &snapshot).unwrap()
}

#[test]
fn engines_from_one_image_do_not_see_each_other() {
    let test = || {
        let mut bases = Vec::new();
        for _ in 0..2 {
            for mut engine in [start(), start()] {
                let result = engine.evaluate(SCRIPT).unwrap();
                assert_eq!(result, true.into());
                engine.vm().collect_garbage();
                bases.push(engine.vm().heap.base());
            }
        }
        assert_ne!(bases[0], bases[1]);
        assert_eq!(bases[0], bases[2]);
    };
    let thread = std::thread::Builder::new().stack_size(2 * Options::default().stack_size);
    thread.spawn(test).unwrap().join().unwrap();
}
