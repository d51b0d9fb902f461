//! Compiles the host's modules, boots the engine with them, and saves its heap.

use std::error::Error;
use std::path::PathBuf;
use std::rc::Rc;
use std::{env, fs, thread};

use tickscope_compiler::BytecodeCompiler;
use tickscope_vm::snapshot::fingerprint;
use tickscope_vm::{GcStress, Options, Vm};

fn main() -> Result<(), String> {
    // It runs again whenever it is linked again, and all that it uses is linked into it.
    println!("cargo::rerun-if-changed=build.rs");
    let thread = thread::Builder::new().stack_size(2 * Options::default().stack_size);
    let building = thread.spawn(|| build().map_err(|error| error.to_string()));
    building
        .map_err(|error| error.to_string())?
        .join()
        .map_err(|_| "the engine crashed while booting")?
}

fn build() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);

    let modules = tickscope_host::compile_embedded(&BytecodeCompiler)?;
    let mut list = "&[".to_owned();
    for (index, code) in modules.iter().enumerate() {
        fs::write(out.join(format!("{index}.code")), code)?;
        list += &format!("include_bytes!(\"{index}.code\"),");
    }
    fs::write(out.join("host_code.rs"), list + "]")?;

    let families = [tickscope_builtins::FAMILIES, &[&tickscope_host::FAMILY]].concat();
    // Collecting all the time lets cells fill the gaps that garbage leaves, so there is less to copy.
    let options = Options {
        gc_stress: GcStress::EveryPoll,
        ..Options::default()
    };
    let mut vm = Vm::new(options, Rc::new(BytecodeCompiler), &families)?;
    let host_code: Vec<&[u8]> = modules.into_iter().map(|code| &*code.leak()).collect();
    tickscope_host::install(&mut vm, host_code.leak())?;
    fs::write(
        out.join("startup.snapshot"),
        vm.into_mappable_snapshot()?.unsealed(),
    )?;

    // This program holds the compiler, the VM and every native, so it changes whenever they do.
    let build = fingerprint(&fs::read(env::current_exe()?)?);
    fs::write(out.join("build_id.rs"), format!("{build:#x}"))?;
    Ok(())
}
