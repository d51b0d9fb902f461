//! Compiles `addon/` into a Node add-on, which the library embeds.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=addon");
    let variable = |name| env::var(name).expect("cargo sets it");
    let output = PathBuf::from(variable("OUT_DIR")).join("addon.node");
    let link_argument = match &*variable("CARGO_CFG_TARGET_OS") {
        // Node itself provides the symbols.
        "macos" => "-Wl,-undefined,dynamic_lookup",
        // V8 keeps the callbacks after a worker has unloaded its add-ons.
        _ => "-Wl,-z,nodelete",
    };
    let mut rustc = Command::new(variable("RUSTC"));
    rustc
        .args(["addon/lib.rs", "--edition=2024", "--crate-type=cdylib"])
        .args([
            "--crate-name=tickscope_addon",
            "--target",
            &variable("TARGET"),
        ])
        .args(["-Copt-level=2", "-Cpanic=abort", "-Cstrip=debuginfo"])
        .arg("-Ctarget-feature=-crt-static")
        .arg(format!("-Clink-arg={link_argument}"))
        .arg("-o")
        .arg(output);
    // `addon/imports.rs` knows the GNU loader, and the relocations of two processors.
    println!("cargo::rustc-check-cfg=cfg(gnu_elf)");
    let target = variable("TARGET");
    if target.ends_with("-linux-gnu")
        && ["x86_64-", "aarch64-"]
            .iter()
            .any(|cpu| target.starts_with(cpu))
    {
        println!("cargo::rustc-cfg=gnu_elf");
        rustc.arg("--cfg=gnu_elf");
    }
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    let status = rustc.status().expect("rustc runs");
    assert!(status.success(), "the add-on did not compile");
}
