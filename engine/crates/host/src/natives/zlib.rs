//! Deflate and inflate, a step at a time.

use std::cell::RefCell;
use std::rc::Rc;

use tickscope_vm::heap::{External, Word};
use tickscope_vm::{Args, Array, JsResult, Native, Value, Vm};
use zlib_rs::{
    Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, ReturnCode, Status,
    Strategy,
};

use super::bytes::{with_bytes, with_bytes_mut};
use super::{Arguments, ToValue};

pub(super) static NATIVES: &[Native] = &[
    Native::method("startDeflate", 4, |vm, args| {
        let codec = Deflate::new_with_config(DeflateConfig {
            window_bits: args.number(0) as i32,
            level: args.number(1) as i32,
            mem_level: args.number(2) as i32,
            strategy: Strategy::try_from(args.number(3) as i32).unwrap_or_default(),
            ..DeflateConfig::default()
        });
        Ok(Codec::Deflate(codec).into_handle(vm))
    }),
    Native::method("startInflate", 1, |vm, args| {
        let bits = args.number(0) as i8;
        Ok(Codec::Inflate(Inflate::new(bits > 0, bits.unsigned_abs())).into_handle(vm))
    }),
    Native::method("stepCodec", 4, step),
    Native::method("crc32", 2, |vm, args| {
        let start = args.number(1) as u32;
        with_bytes(args.get(0), |bytes| zlib_rs::crc32::crc32(start, bytes)).to_value(vm)
    }),
];

enum Codec {
    Deflate(Deflate),
    Inflate(Inflate),
}

type Failure = (ReturnCode, &'static str);

impl Codec {
    /// An array that holds the codec's number, and keeps the codec for as long as it lives.
    fn into_handle(self, vm: &mut Vm) -> Value {
        let bytes = match self {
            Self::Deflate(_) => 384 << 10,
            Self::Inflate(_) => 48 << 10,
        };
        let handle = Array::new(vm);
        let external = vm.heap.attach(handle, Rc::new(RefCell::new(self)), bytes);
        handle.push(vm, external.to_word() as u32);
        handle.into()
    }

    fn of_handle(vm: &Vm, handle: Value) -> Option<Rc<RefCell<Self>>> {
        let handle = handle.cast::<Array>()?;
        let number = handle.fast_element(0)?.as_number()?;
        // SAFETY: any number will do, since `attached` checks the owner and the type.
        vm.heap
            .attached(handle, unsafe { External::from_word(number as u64) })
    }

    /// The bytes read and written so far.
    fn totals(&self) -> [u64; 2] {
        match self {
            Self::Deflate(codec) => [codec.total_in(), codec.total_out()],
            Self::Inflate(codec) => [codec.total_in(), codec.total_out()],
        }
    }

    fn step(&mut self, flush: i32, input: &[u8], output: &mut [u8]) -> Result<Status, Failure> {
        match self {
            Self::Deflate(codec) => codec
                .compress(
                    input,
                    output,
                    DeflateFlush::try_from(flush).unwrap_or_default(),
                )
                .map_err(|error| (ReturnCode::StreamError, error.as_str())),
            Self::Inflate(codec) => codec
                .decompress(input, output, InflateFlush::NoFlush)
                .map_err(|error| match error {
                    InflateError::NeedDict { .. } => (error.into(), "Missing dictionary"),
                    _ => (
                        error.into(),
                        codec.error_message().unwrap_or(error.as_str()),
                    ),
                }),
        }
    }
}

/// Takes a handle, a kind of flush, the input and the output. Gives zlib's status, the bytes read
/// and written, and the message of a failure.
fn step(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    /// The input is copied, since it might overlap the output.
    const LARGEST_INPUT: usize = 32 << 10;
    let Some(codec) = Codec::of_handle(vm, args.get(0)) else {
        return Err(vm.error("A zlib stream cannot be resumed from a snapshot"));
    };
    let mut codec = codec.borrow_mut();
    let (input, is_all) = with_bytes(args.get(2), |bytes| {
        (
            bytes[..bytes.len().min(LARGEST_INPUT)].to_vec(),
            bytes.len() <= LARGEST_INPUT,
        )
    });
    let flush = if is_all { args.number(1) as i32 } else { 0 };
    let before = codec.totals();
    let (code, message) =
        match with_bytes_mut(args.get(3), |output| codec.step(flush, &input, output)) {
            Ok(Status::StreamEnd) => (ReturnCode::StreamEnd, None),
            Ok(_) => (ReturnCode::Ok, None),
            Err((code, message)) => (code, Some(message)),
        };
    let [read, written] = [0, 1].map(|side| Value::from(codec.totals()[side] - before[side]));
    let outcome = [
        Value::smi(code as i32),
        read,
        written,
        message.to_value(vm)?,
    ];
    Ok(Array::from_values(vm, &outcome).into())
}
