//! Spares each start work that would take longer than restoring the engine's heap does.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=startup.ld");
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !variable("TARGET").ends_with("-linux-gnu") || is_static {
        return;
    }
    // At a fixed address, as Node's binary is, some 30,000 pointers need no patching.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // With the unwinder inside, libgcc_s need not be loaded.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    // Side by side, the functions that every start runs take a few page faults, and not fifty.
    let order = format!("-T{}/startup.ld", variable("CARGO_MANIFEST_DIR"));
    if variable("PROFILE") == "release" && linker_accepts(&order) {
        println!("cargo::rustc-link-arg-bins={order}");
    }
}

/// Some linkers, such as mold and gold, cannot insert a section.
fn linker_accepts(argument: &str) -> bool {
    let source = Path::new(&variable("OUT_DIR")).join("probe.rs");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc
        .arg(&source)
        .args(["--target", &variable("TARGET")])
        .args(["--out-dir", &variable("OUT_DIR")])
        .args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'))
        .args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .arg(format!("-Clink-arg={argument}"));
    std::fs::write(&source, "fn main() {}").is_ok()
        && rustc.output().is_ok_and(|output| output.status.success())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
