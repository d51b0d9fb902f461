//! The built-in snapshot, and users' own.

use std::fs;

use super::assert_has;
use crate::support::{Outcome, Scratch};

const BUILD: [&str; 4] = [
    "--build-snapshot",
    "--snapshot-blob",
    "app.blob",
    "setup.js",
];

fn built(setup: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("setup.js", setup);
    Outcome::of(scratch.engine(&BUILD).env("WHO", "builder")).success();
    scratch
}

fn resumed(scratch: &Scratch, args: &[&str]) -> String {
    let mut command = scratch.engine(&[&["--snapshot-blob", "app.blob"], args].concat());
    Outcome::of(command.env("WHO", "user")).success().stdout
}

#[test]
fn booting_gives_what_the_built_in_snapshot_gives() {
    let scratch = Scratch::new();
    let code = "console.log(Reflect.ownKeys(globalThis), Object.keys(process), process.argv, process.cwd(), Object.keys(process.env))";
    assert_eq!(
        scratch.printed(&["-e", code, "x"]),
        scratch.printed(&["--no-snapshot", "-e", code, "x"])
    );
    let random = || scratch.printed(&["-e", "console.log(Math.random())"]);
    assert_ne!(random(), random());
}

#[test]
fn a_snapshot_keeps_what_the_script_made() {
    let scratch = Scratch::new();
    scratch.write(
        "counted.js",
        "console.log('loaded'); let count = 0; exports.next = () => ++count;",
    );
    scratch.write(
        "shared.mjs",
        "console.log('imported'); export const list = [];",
    );
    scratch.write(
        "setup.js",
        "class Account { #cents = 5n; get cents() { return this.#cents; } unused() { return /(?<n>\\d+)/.exec('a12').groups.n; } }
         const key = {};
         const steps = (function* () { yield 1; yield 2; })();
         steps.next();
         require('./counted').next();
         const read = (object) => object.inherited;
         const child = Object.create({ inherited: 'old' });
         for (let i = 0; i < 20000; i++) read(child);
         globalThis.app = {
           account: new Account(), key, steps, read, child, map: new Map([[key, 'strong']]), weak: new WeakMap([[key, 'weak']]),
           bytes: Buffer.from('bytes').subarray(1), rope: 'x'.repeat(30) + key, large: new Array(1e5).fill(1.5), pattern: /b+/g,
           evaluated: eval('(n) => n + steps.next().value'), bound: Math.max.bind(null, 7), symbol: Symbol.for('shared'),
         };
         app.pattern.test('abb');
         import('./shared.mjs').then(({ list }) => setTimeout(() => list.push('settled')));",
    );
    assert_eq!(scratch.printed(&BUILD), "loaded\nimported\n");
    scratch.write(
        "main.js",
        "gc();
         app.read(app.child);
         Object.getPrototypeOf(app.child).inherited = 'new';
         console.log(app.account.cents, app.account.unused(), app.map.get(app.key), app.weak.get(app.key), `${app.bytes}`, app.rope.slice(28));
         console.log(app.large.at(-1), app.pattern.exec('abbcb').index, app.evaluated(1), app.bound(2), app.symbol === Symbol.for('shared'));
         console.log(app.read(app.child), require('./counted').next(), require('./shared.mjs').list);",
    );
    for _ in 0..2 {
        let printed = resumed(&scratch, &["--expose-gc", "main.js"]);
        assert_eq!(
            printed,
            "5n 12 strong weak ytes xx[object Object]\n1.5 4 3 7 true\nnew 2 [ 'settled' ]\n"
        );
    }
}

#[test]
fn the_process_is_fresh_after_a_snapshot() {
    let scratch = built(
        "globalThis.kept = process.env; globalThis.before = [process.pid, process.argv, Math.random()];",
    );
    let code = "console.log(kept.WHO, process.env.WHO, process.pid !== before[0], process.argv.slice(1), Math.random())";
    let printed = resumed(&scratch, &["-e", code, "now"]);
    assert_has(&printed, "user user true [ 'now' ] 0.");
    assert_ne!(printed, resumed(&scratch, &["-e", code, "now"]));
    let blob = fs::read(scratch.path("app.blob")).unwrap();
    assert!(
        !blob.windows(7).any(|bytes| bytes == b"builder"),
        "the environment was saved"
    );
}

#[test]
fn a_script_can_choose_the_moment_and_where_to_resume() {
    let scratch = built(
        "const { startupSnapshot } = require('v8');
         let turns = 0;
         const timer = setInterval(() => {
           if (++turns === 2) startupSnapshot.takeSnapshot((data) => console.log(data, turns, process.argv.slice(1)), 'resumed');
           if (turns === 4) clearInterval(timer, console.log('timer ended'));
         }, 1);
         startupSnapshot.addDeserializeCallback(() => console.log(startupSnapshot.isBuildingSnapshot()));",
    );
    assert_eq!(
        resumed(&scratch, &["word"]),
        "false\nresumed 2 [ 'word' ]\ntimer ended\n"
    );
    built("")
        .execute(&["--snapshot-blob", "app.blob"])
        .fails_with("names no function to resume in");
}

#[test]
fn what_cannot_be_saved_is_named_and_nothing_is_lost() {
    let scratch = built("");
    let before = fs::read(scratch.path("app.blob")).unwrap();
    scratch.write("setup.js", "require('fs').openSync('setup.js')");
    scratch.execute(&BUILD).fails_with("the open file setup.js");
    scratch.write("setup.js", "throw new Error('broken')");
    assert_eq!(scratch.execute(&BUILD).status, Some(1));
    assert_eq!(fs::read(scratch.path("app.blob")).unwrap(), before);
    scratch
        .execute(&["--build-snapshot", "--snapshot-blob", "setup.js", "-e", ""])
        .fails_with("is not a snapshot");
}

#[test]
fn a_stale_or_damaged_snapshot_is_refused() {
    let scratch = built("");
    let whole = fs::read(scratch.path("app.blob")).unwrap();
    let flipped = |at: usize| {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        bytes
    };
    for (bytes, reason) in [
        (Vec::new(), "another kind of file"),
        (flipped(10), "another build"),
        (flipped(whole.len() / 2), "damaged"),
        (whole[..whole.len() - 1].to_vec(), "cut off"),
    ] {
        scratch.write("app.blob", bytes);
        scratch
            .execute(&["--snapshot-blob", "app.blob", "setup.js"])
            .fails_with(reason);
    }
}
