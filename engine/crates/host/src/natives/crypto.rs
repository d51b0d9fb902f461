//! Hashes and random bytes. A hash's state lives in an `ArrayBuffer`, so a snapshot keeps it.

use sha2::Digest;
use sha2::digest::common::BlockSizeUser;
use sha2::digest::common::hazmat::{SerializableState, SerializedState};
use tickscope_vm::{Args, ArrayBuffer, JsResult, Native, Value, Vm};

use super::bytes::{with_bytes, with_bytes_mut};
use super::{Arguments, ToValue};

pub(super) static NATIVES: &[Native] = &[
    Native::method("fillRandomly", 1, |vm, args| {
        with_bytes_mut(args.get(0), getrandom::fill).to_value(vm)
    }),
    Native::method("hashAlgorithms", 0, |vm, _| {
        let described = ALGORITHMS
            .iter()
            .map(|hash| (hash.name, (hash.block_size)()));
        described.collect::<Vec<_>>().to_value(vm)
    }),
    Native::method("startHash", 1, |vm, args| {
        let state = (algorithm(vm, args)?.start)();
        ArrayBuffer::from_bytes(vm, &state).map(Value::from)
    }),
    Native::method("updateHash", 3, |vm, args| {
        let updated = (algorithm(vm, args)?.update)(args.get(1), args.get(2));
        updated
            .ok_or_else(|| vm.type_error(NOT_A_STATE))?
            .to_value(vm)
    }),
    Native::method("finishHash", 3, |vm, args| {
        let digest = (algorithm(vm, args)?.finish)(args.get(1), args.get(2));
        let digest = digest.ok_or_else(|| vm.type_error(NOT_A_STATE))?;
        ArrayBuffer::from_bytes(vm, &digest).map(Value::from)
    }),
];

const NOT_A_STATE: &str = "That is not the state of this hash";

struct Algorithm {
    name: &'static str,
    block_size: fn() -> usize,
    start: fn() -> Vec<u8>,
    /// Takes the state and the data.
    update: fn(Value, Value) -> Option<()>,
    /// Takes the state, which stays as it is, and any last data.
    finish: fn(Value, Value) -> Option<Vec<u8>>,
}

static ALGORITHMS: [Algorithm; 7] = [
    Algorithm::of::<md5::Md5>("md5"),
    Algorithm::of::<sha1::Sha1>("sha1"),
    Algorithm::of::<sha2::Sha224>("sha224"),
    Algorithm::of::<sha2::Sha256>("sha256"),
    Algorithm::of::<sha2::Sha384>("sha384"),
    Algorithm::of::<sha2::Sha512>("sha512"),
    Algorithm::of::<sha2::Sha512_256>("sha512-256"),
];

impl Algorithm {
    const fn of<H: Digest + BlockSizeUser + SerializableState>(name: &'static str) -> Self {
        Self {
            name,
            block_size: H::block_size,
            start: || H::new().serialize().to_vec(),
            update: |state, data| {
                let mut hash = load::<H>(state)?;
                with_bytes(data, |bytes| hash.update(bytes));
                with_bytes_mut(state, |bytes| bytes.copy_from_slice(&hash.serialize()));
                Some(())
            },
            finish: |state, data| {
                let hash = load::<H>(state)?;
                Some(
                    with_bytes(data, |bytes| hash.chain_update(bytes))
                        .finalize()
                        .to_vec(),
                )
            },
        }
    }
}

fn load<H: SerializableState>(state: Value) -> Option<H> {
    with_bytes(state, |bytes| {
        H::deserialize(<&SerializedState<H>>::try_from(bytes).ok()?).ok()
    })
}

fn algorithm(vm: &mut Vm, args: &Args<'_>) -> JsResult<&'static Algorithm> {
    let found = ALGORITHMS.get(args.number(0) as usize);
    found.ok_or_else(|| vm.range_error("There is no such hash"))
}
