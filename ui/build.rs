//! Links the binary at a fixed address, as Node's is.
//!
//! Otherwise the loader patches some 30,000 pointers in a hundred pages at every start, which
//! takes longer than restoring the engine's heap does.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let has = |name, value| std::env::var(name).is_ok_and(|actual| actual == value);
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|list| list.contains("crt-static"));
    if has("CARGO_CFG_TARGET_OS", "linux") && has("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
