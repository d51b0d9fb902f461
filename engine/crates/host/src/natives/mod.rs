//! The natives under the host's JavaScript, which sees them as `require('internal/native')`.
//!
//! They leave checking arguments and wording errors to JavaScript. A failed system call comes back
//! as its error number, negated.

/// Pairs the names of C constants with their values.
macro_rules! named_constants {
    ($($name:ident),* $(,)?) => {
        [$((stringify!($name), libc::$name)),*]
    };
}

mod bytes;
mod crypto;
mod descriptors;
mod encoding;
mod errno;
mod paths;
mod process;
mod realms;
mod system;
mod url;
mod values;
mod zlib;

use std::io;

use tickscope_vm::{Args, Array, Family, JsResult, JsString, Native, Object, Units, Value, Vm};

pub(crate) use descriptors::{Descriptors, print_error};
pub(crate) use process::{expose_gc, signal_name};
pub(crate) use url::file_url;

/// Lets a VM, or its snapshot, hold the host's natives. By itself it gives scripts nothing.
pub static FAMILY: Family = Family {
    natives,
    install: |_| {},
};

fn natives() -> Vec<&'static [Native]> {
    vec![
        &crate::embedded::REQUIRE,
        &realms::RUN,
        crypto::NATIVES,
        descriptors::NATIVES,
        encoding::NATIVES,
        errno::NATIVES,
        paths::NATIVES,
        process::NATIVES,
        realms::NATIVES,
        system::NATIVES,
        url::NATIVES,
        values::NATIVES,
        zlib::NATIVES,
        crate::loader::NATIVES,
    ]
}

pub(crate) fn instantiate(vm: &mut Vm) -> Object {
    let object = Object::with_prototype(vm, None);
    // The first two work only as closures.
    for natives in &(FAMILY.natives)()[2..] {
        object.define_natives(vm, "host", natives);
    }
    object
}

/// Reads the arguments that the host's JavaScript passes.
pub(crate) trait Arguments {
    fn text(&self, vm: &mut Vm, index: usize) -> JsResult<String>;

    /// `None` unless it is a string.
    fn optional_text(&self, index: usize) -> Option<String>;

    /// Zero unless it is a number.
    fn number(&self, index: usize) -> f64;
}

impl Arguments for Args<'_> {
    fn text(&self, vm: &mut Vm, index: usize) -> JsResult<String> {
        Ok(self.get(index).to_js_string(vm)?.to_string())
    }

    fn optional_text(&self, index: usize) -> Option<String> {
        self.get(index).as_string().map(|string| string.to_string())
    }

    fn number(&self, index: usize) -> f64 {
        self.get(index).as_number().unwrap_or(0.0)
    }
}

/// What a native can return.
pub(crate) trait ToValue {
    fn to_value(self, vm: &mut Vm) -> JsResult;
}

macro_rules! plain_values {
    ($($type:ty),*) => {$(
        impl ToValue for $type {
            fn to_value(self, _: &mut Vm) -> JsResult {
                Ok(self.into())
            }
        }
    )*};
}

plain_values!(bool, i32, u32, u64, usize, f64);

impl ToValue for () {
    fn to_value(self, _: &mut Vm) -> JsResult {
        Ok(Value::UNDEFINED)
    }
}

impl ToValue for &str {
    fn to_value(self, vm: &mut Vm) -> JsResult {
        if self.is_ascii() {
            vm.check_string_length(self.len())?;
            return Ok(JsString::new(vm, Units::Latin1(self.as_bytes())).into());
        }
        let mut units = vec![0; self.len() + 1];
        let length = encoding_rs::mem::convert_str_to_utf16(self, &mut units);
        vm.check_string_length(length)?;
        Ok(JsString::new(vm, Units::Utf16(&units[..length])).into())
    }
}

impl ToValue for String {
    fn to_value(self, vm: &mut Vm) -> JsResult {
        self.as_str().to_value(vm)
    }
}

impl ToValue for std::path::PathBuf {
    fn to_value(self, vm: &mut Vm) -> JsResult {
        self.to_string_lossy().to_value(vm)
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(self, vm: &mut Vm) -> JsResult {
        self.map_or(Ok(Value::UNDEFINED), |value| value.to_value(vm))
    }
}

impl<T: ToValue> ToValue for Vec<T> {
    fn to_value(self, vm: &mut Vm) -> JsResult {
        let array = Array::new(vm);
        for item in self {
            let value = item.to_value(vm)?;
            array.push(vm, value);
        }
        Ok(array.into())
    }
}

impl<A: ToValue, B: ToValue> ToValue for (A, B) {
    fn to_value(self, vm: &mut Vm) -> JsResult {
        let pair = [self.0.to_value(vm)?, self.1.to_value(vm)?];
        Ok(Array::from_values(vm, &pair).into())
    }
}

impl<T: ToValue, E: Into<io::Error>> ToValue for Result<T, E> {
    fn to_value(self, vm: &mut Vm) -> JsResult {
        match self {
            Ok(value) => value.to_value(vm),
            Err(error) => Ok(Value::smi(
                -error.into().raw_os_error().unwrap_or(libc::EINVAL),
            )),
        }
    }
}
