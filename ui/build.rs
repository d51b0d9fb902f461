//! Spares the dynamic loader work that would take longer than restoring the engine's heap does.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let has = |name, value| std::env::var(name).is_ok_and(|actual| actual == value);
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|list| list.contains("crt-static"));
    if has("CARGO_CFG_TARGET_OS", "linux") && has("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // At a fixed address, as Node's binary is, some 30,000 pointers need no patching.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, libgcc_s need not be loaded.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
