//! The forms that a program's text can come in.

use std::io::Write;
use std::process::Stdio;

use super::assert_has;
use crate::support::Scratch;

#[test]
fn a_script_runs_alike_however_it_was_saved() {
    let scratch = Scratch::new();
    let text = "#!/usr/bin/env node\nconst text = `é\n😀`;\nconsole.log(JSON.stringify(text), new Error().stack.match(/:\\d+:\\d+/)[0]);\n";
    let crlf = text.replace('\n', "\r\n");
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{crlf}")
            .encode_utf16()
            .flat_map(to_bytes)
            .collect::<Vec<_>>()
    };
    let forms = [
        text.into(),
        crlf.clone().into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in forms {
        for name in ["a.js", "a.mjs"] {
            scratch.write(name, &bytes);
            assert_eq!(scratch.printed(&[name]), "\"é\\n😀\" :4:35\n");
        }
    }
}

#[test]
fn the_kind_of_a_file_follows_nodes_rules_unless_it_is_given() {
    let scratch = Scratch::new();
    let probe = "var own; console.log(this === undefined ? 'module' : 'own' in globalThis ? 'script' : 'commonjs');";
    scratch.write("esm/package.json", "\u{feff}{ \"type\": \"module\" }");
    for (name, expected) in [
        ("a.js", "commonjs"),
        ("a.mjs", "module"),
        ("esm/in/a.js", "module"),
        ("esm/a.cjs", "commonjs"),
        ("esm/a.ts", "module"),
    ] {
        scratch.write(name, probe);
        assert_eq!(scratch.printed(&[name]).trim(), expected, "{name}");
    }
    for kind in ["script", "module", "commonjs"] {
        assert_eq!(
            scratch.printed(&["--input-type", kind, "a.js"]).trim(),
            kind
        );
    }
    scratch.write("awaits.js", format!("await 0; {probe}"));
    assert_eq!(scratch.printed(&["awaits.js"]).trim(), "module");
}

#[test]
fn typescript_keeps_its_lines_and_finds_its_imports() {
    let scratch = Scratch::new();
    scratch.write(
        "kinds.ts",
        "export enum Kind { Round, Flat }\nexport interface Thing { kind: Kind }\n",
    );
    scratch.write(
        "main.ts",
        "import { Kind, type Thing } from './kinds.js';\nimport './kinds';\nconst thing: Thing = { kind: Kind.Flat };\nthrow new Error(Kind[thing.kind]);\n",
    );
    let outcome = scratch.execute(&["main.ts"]);
    assert_has(&outcome.stderr, "Error: Flat");
    assert_has(&outcome.stderr, "main.ts:4:7");
}

#[test]
fn evaluated_code_takes_arguments_and_packages() {
    let scratch = Scratch::new();
    scratch.write("node_modules/tiny/index.js", "module.exports = 'tiny';");
    let printed = scratch.printed(&[
        "-e",
        "console.log(require('tiny'), process.argv.slice(1))",
        "a.js",
        "--b",
    ]);
    assert_eq!(printed, "tiny [ 'a.js', '--b' ]\n");
}

#[test]
fn a_file_can_be_written_required_and_reloaded_in_any_folder() {
    let scratch = Scratch::new();
    scratch.write(
        "c# ?%é/main.mjs",
        "import fs from 'fs';
         const require = (await import('module')).createRequire(import.meta.url);
         const path = `${import.meta.dirname}/made`;
         try { require(path); } catch (error) { console.log(error.code); }
         for (const value of [1, 2]) {
           fs.writeFileSync(`${path}.js`, `module.exports = ${value};`);
           console.log(require(path));
           delete require.cache[`${path}.js`];
         }
         console.log((await import(new URL('made.js', import.meta.url))).default);",
    );
    let (outcome, report) = scratch.profiled(&["c# ?%é/main.mjs"]);
    assert_eq!(outcome.success().stdout, "MODULE_NOT_FOUND\n1\n2\n2\n");
    assert_eq!(report["startup"].as_array().unwrap().len(), 2);
}

#[test]
fn standard_input_can_be_read_at_once_or_as_a_stream() {
    let scratch = Scratch::new();
    for code in [
        "console.log(require('fs').readFileSync(0, 'utf8').length)",
        "let n = 0; for await (const text of process.stdin.setEncoding('utf8')) n += text.length; console.log(n)",
    ] {
        let mut child = scratch
            .engine(&["-e", code])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all("€".repeat(50_000).as_bytes())
            .unwrap();
        assert_eq!(child.wait_with_output().unwrap().stdout, b"50000\n");
    }
}

#[test]
fn the_stages_can_be_printed() {
    let scratch = Scratch::new();
    scratch.write(
        "a.js",
        "function twice(x) { return x + x; }\nconsole.log(twice(2));",
    );
    let outcome = scratch
        .execute(&["--print-ast", "--print-bytecode", "a.js"])
        .success();
    assert_eq!(outcome.stdout, "4\n");
    for part in ["[syntax tree of ", "[bytecode of twice in ", "Add"] {
        assert_has(&outcome.stderr, part);
    }
}

#[test]
fn globals_for_tests_exist_only_when_asked_for() {
    let scratch = Scratch::new();
    let code = "console.log(typeof gc, typeof $262)";
    assert_eq!(scratch.printed(&["-e", code]), "undefined undefined\n");
    assert_eq!(
        scratch.printed(&["--expose-gc", "--expose-262", "-e", code]),
        "function object\n"
    );
    scratch
        .execute(&["--prof", "--jitless", "node"])
        .fails_with("do not apply to the command `node`");
}

#[test]
fn a_file_without_an_extension_is_a_script_only_with_an_input_type() {
    let scratch = Scratch::new();
    scratch.write("tool", "#!/usr/bin/env node\nconsole.log(typeof require);");
    assert_has(&scratch.execute(&["./tool"]).stderr, "--input-type");
    assert_eq!(
        scratch.printed(&["--input-type", "commonjs", "./tool"]),
        "function\n"
    );
}
