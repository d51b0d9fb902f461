//! The little of Node-API that the add-on uses.
//!
//! An [`Env`] or a [`Value`] can only come from Node, and neither can leave its thread. Values are
//! used only within the call or handle scope that gave them.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Env(*mut c_void);

/// It has the representation of a `v8::Local`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Value(*mut c_void);

pub(crate) type Arguments = [Value];
type Function = fn(Env, &Arguments);
type Status = c_int;

unsafe extern "C" {
    fn napi_create_function(
        env: Env,
        name: *const c_char,
        length: usize,
        callback: extern "C" fn(Env, *mut c_void) -> Value,
        data: *mut c_void,
        result: &mut Value,
    ) -> Status;
    fn napi_set_named_property(
        env: Env,
        object: Value,
        name: *const c_char,
        value: Value,
    ) -> Status;
    fn napi_get_cb_info(
        env: Env,
        info: *mut c_void,
        count: &mut usize,
        arguments: *mut Value,
        this: *mut Value,
        data: &mut *mut c_void,
    ) -> Status;
    fn napi_get_value_string_utf8(
        env: Env,
        value: Value,
        buffer: *mut u8,
        capacity: usize,
        length: &mut usize,
    ) -> Status;
    fn napi_get_value_double(env: Env, value: Value, result: &mut f64) -> Status;
    fn napi_open_handle_scope(env: Env, scope: &mut *mut c_void) -> Status;
    fn napi_close_handle_scope(env: Env, scope: *mut c_void) -> Status;
    fn napi_add_env_cleanup_hook(
        env: Env,
        hook: extern "C" fn(*mut c_void),
        data: *mut c_void,
    ) -> Status;
    fn fcntl(descriptor: c_int, command: c_int, ...) -> c_int;
}

const UNDEFINED: Value = Value(ptr::null_mut());

impl Env {
    pub(crate) fn export(self, exports: Value, name: &CStr, function: Function) {
        let mut value = UNDEFINED;
        let (name, length) = (name.as_ptr(), name.count_bytes());
        // SAFETY: the name is terminated, and `call` turns the data back into a `Function`.
        unsafe {
            napi_create_function(self, name, length, call, function as _, &mut value);
            napi_set_named_property(self, exports, name, value);
        }
    }

    /// Empty if the value is no string.
    pub(crate) fn string(self, value: Value) -> String {
        let mut length = 0;
        // SAFETY: without a buffer, it only measures.
        unsafe { napi_get_value_string_utf8(self, value, ptr::null_mut(), 0, &mut length) };
        let mut bytes = vec![0; length + 1];
        // SAFETY: it writes no more than the capacity that it is given.
        unsafe {
            napi_get_value_string_utf8(self, value, bytes.as_mut_ptr(), bytes.len(), &mut length);
        }
        String::from_utf8_lossy(&bytes[..length]).into_owned()
    }

    /// Zero if the value is no number.
    pub(crate) fn number(self, value: Value) -> f64 {
        let mut number = 0.0;
        // SAFETY: the environment and the value are live.
        unsafe { napi_get_value_double(self, value, &mut number) };
        number
    }

    pub(crate) fn with_handle_scope(self, work: impl FnOnce()) {
        let mut scope = ptr::null_mut();
        // SAFETY: the environment is live, and the scope is closed below.
        if unsafe { napi_open_handle_scope(self, &mut scope) } == 0 {
            work();
            // SAFETY: it is the innermost open scope.
            unsafe { napi_close_handle_scope(self, scope) };
        }
    }

    /// Runs `hook` on this thread, before the environment and its isolate go away.
    pub(crate) fn on_teardown(self, hook: fn()) {
        extern "C" fn run(data: *mut c_void) {
            // SAFETY: `on_teardown` made the data from a `fn()`.
            unsafe { std::mem::transmute::<*mut c_void, fn()>(data)() }
        }
        // SAFETY: the environment is live.
        unsafe { napi_add_env_cleanup_hook(self, run, hook as _) };
    }
}

extern "C" fn call(env: Env, info: *mut c_void) -> Value {
    let (mut count, mut data) = (0, ptr::null_mut());
    // SAFETY: the first call only counts, and the second fills that many values. `export` made the
    // data from a `Function`.
    let (function, arguments) = unsafe {
        napi_get_cb_info(
            env,
            info,
            &mut count,
            ptr::null_mut(),
            ptr::null_mut(),
            &mut data,
        );
        let mut arguments = vec![UNDEFINED; count];
        let first = arguments.as_mut_ptr();
        napi_get_cb_info(env, info, &mut count, first, ptr::null_mut(), &mut data);
        (
            std::mem::transmute::<*mut c_void, Function>(data),
            arguments,
        )
    };
    function(env, &arguments);
    UNDEFINED
}

/// Node marks the descriptors that it inherits close-on-exec. They cannot be told from its own
/// few, which are harmless to pass on.
pub(crate) fn keep_descriptors_across_exec() {
    const F_SETFD: c_int = 2;
    for descriptor in 0..256 {
        // SAFETY: it only clears a descriptor's flags.
        unsafe { fcntl(descriptor, F_SETFD, 0) };
    }
}
