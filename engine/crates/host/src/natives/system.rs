//! The machine, and what this process uses of it.

use std::num::NonZeroUsize;

use tickscope_vm::{Args, JsResult, Native, Value, Vm};

use super::{Arguments, ToValue};

pub(super) static NATIVES: &[Native] = &[
    Native::method("systemFact", 1, system_fact),
    Native::method("cpuTime", 0, |vm, _| {
        let usage = resource_usage();
        (microseconds(usage.ru_utime), microseconds(usage.ru_stime)).to_value(vm)
    }),
    Native::method("resourceUsage", 0, |vm, _| {
        let usage = resource_usage();
        let kibibyte = if cfg!(target_os = "macos") {
            1024.0
        } else {
            1.0
        };
        let figures = vec![
            ("userCPUTime", microseconds(usage.ru_utime)),
            ("systemCPUTime", microseconds(usage.ru_stime)),
            ("maxRSS", usage.ru_maxrss as f64 / kibibyte),
            ("minorPageFault", usage.ru_minflt as f64),
            ("majorPageFault", usage.ru_majflt as f64),
            ("fsRead", usage.ru_inblock as f64),
            ("fsWrite", usage.ru_oublock as f64),
            ("voluntaryContextSwitches", usage.ru_nvcsw as f64),
            ("involuntaryContextSwitches", usage.ru_nivcsw as f64),
        ];
        figures.to_value(vm)
    }),
    Native::method("residentBytes", 0, |vm, _| resident_bytes().to_value(vm)),
];

fn microseconds(time: libc::timeval) -> f64 {
    time.tv_sec as f64 * 1e6 + time.tv_usec as f64
}

fn resource_usage() -> libc::rusage {
    // SAFETY: zeroes make a valid `rusage`, and the call only fills it in.
    unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &raw mut usage);
        usage
    }
}

/// One of the numbers in a file of `/proc`.
fn proc_number(file: &str, index: usize) -> Option<f64> {
    std::fs::read_to_string(file)
        .ok()?
        .split_whitespace()
        .nth(index)?
        .parse()
        .ok()
}

/// Without `/proc` this is the peak, which macOS gives in bytes.
fn resident_bytes() -> f64 {
    let pages = proc_number("/proc/self/statm", 1);
    pages.map_or_else(
        || resource_usage().ru_maxrss as f64,
        |pages| pages * rustix::param::page_size() as f64,
    )
}

fn total_memory() -> f64 {
    // SAFETY: it only reads a setting.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    pages as f64 * rustix::param::page_size() as f64
}

fn system_fact(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let names = rustix::system::uname();
    let name = match args.text(vm, 0)?.as_str() {
        "type" => names.sysname(),
        "release" => names.release(),
        "version" => names.version(),
        "machine" => names.machine(),
        "hostname" => names.nodename(),
        "homedir" => return std::env::home_dir().to_value(vm),
        "parallelism" => {
            return std::thread::available_parallelism()
                .map_or(1, NonZeroUsize::get)
                .to_value(vm);
        }
        "totalmem" => return total_memory().to_value(vm),
        // `MemAvailable`, in kibibytes.
        "freemem" => return (proc_number("/proc/meminfo", 7).unwrap_or(0.0) * 1024.0).to_value(vm),
        "uptime" => return proc_number("/proc/uptime", 0).unwrap_or(0.0).to_value(vm),
        "loadavg" => {
            return [0, 1, 2]
                .map(|index| proc_number("/proc/loadavg", index).unwrap_or(0.0))
                .to_vec()
                .to_value(vm);
        }
        _ => return Ok(Value::UNDEFINED),
    };
    name.to_string_lossy().to_value(vm)
}
