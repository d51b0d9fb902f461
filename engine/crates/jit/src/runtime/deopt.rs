//! Finishes a call in the interpreter, after its optimised code has taken an exit.

use tickscope_vm::heap::{Ptr, Reference, Word};
use tickscope_vm::interpreter::{RebuiltFrame, run_rebuilt};
use tickscope_vm::{CellKind, HeapType, JsResult, Value, Vm};

use super::code::Code;
use crate::graph::{Header, Repr, Source};
use crate::lower::{ExitData, Location};

/// The values that an exit has saved.
struct Saved<'a> {
    exit: &'a ExitData,
    constants: &'a [u64],
    buffer: *const u64,
    objects: Vec<u64>,
}

impl Saved<'_> {
    /// As the heap stores it.
    fn read(&self, location: Location) -> u64 {
        let (index, repr) = match location {
            Location::Constant(index) => return self.constants[usize::from(index)],
            Location::Buffer(index, repr) => (index as usize, repr),
        };
        // SAFETY: the exit stored a value of this representation at the start of this word.
        unsafe {
            let word = self.buffer.add(index);
            match repr {
                Repr::Int32 => Value::smi(*word.cast()).bits(),
                Repr::Float64 => Value::number(*word.cast()).bits(),
                Repr::Bool => Value::boolean(*word.cast::<u8>() != 0).bits(),
                Repr::Tagged | Repr::Word | Repr::Nothing => *word,
            }
        }
    }

    fn word(&self, source: Source) -> u64 {
        match source {
            Source::Value(index) => self.read(self.exit.values[index as usize]),
            Source::Object(index) => self.objects[index as usize],
        }
    }

    fn value(&self, source: Source) -> Value {
        as_value(self.word(source))
    }

    fn allocate(&mut self, vm: &mut Vm, header: Header, words: &[Source]) {
        let cell: Ptr = vm.heap.allocate(CellKind::Bytes, 8 + 8 * words.len());
        let all = std::iter::once(header.0).chain(words.iter().map(|&word| self.word(word)));
        for (index, word) in all.enumerate() {
            // SAFETY: the cell is new and has these words, which are those that the code would write.
            unsafe { (cell.address() as *mut u64).add(index).write(word) };
        }
        self.objects.push(cell.ptr().to_nonzero().get());
    }
}

fn as_value(word: u64) -> Value {
    // SAFETY: exits save only values, apart from the words of objects.
    unsafe { Option::<Value>::from_word(word) }.unwrap_or(Value::UNDEFINED)
}

/// # Safety
/// Only `code` may call it, with the number of one of its exits and the values that that saved.
pub(crate) unsafe extern "C-unwind" fn deoptimize(
    vm: &mut Vm,
    code: &Code,
    exit: usize,
    buffer: *const u64,
) -> JsResult {
    let installed = code.installed.get().expect("code that runs is installed");
    let exit = &installed.exits.all[exit];
    // Nothing polls until the frames are on the stack, so vectors may hold the handles.
    let mut saved = Saved {
        exit,
        constants: &installed.exits.constants,
        buffer,
        objects: Vec::new(),
    };
    for (header, words) in &exit.layout.objects {
        saved.allocate(vm, *header, words);
    }
    let frames = exit.layout.frames.iter().map(|frame| RebuiltFrame {
        callee: saved
            .value(frame.callee)
            .as_function()
            .expect("a frame's callee is a function"),
        new_target: frame
            .new_target
            .and_then(|source| saved.value(source).as_function()),
        subject: frame
            .subject
            .map_or(Value::UNDEFINED, |source| saved.value(source)),
        registers: frame
            .registers
            .iter()
            .map(|&(register, source)| (register, saved.value(source)))
            .collect(),
        offset: frame.offset,
    });
    let frames: Vec<RebuiltFrame> = frames.collect();
    let accumulator = exit
        .layout
        .accumulator
        .map_or(Value::UNDEFINED, |source| saved.value(source));
    let jit = code.jit.upgrade().expect("the compiler outlives its code");
    jit.count_exit(
        vm,
        code,
        exit,
        exit.witness.map(|location| as_value(saved.read(location))),
    );

    let counters = [&code.deopts_running, &jit.deopts_running];
    counters
        .iter()
        .for_each(|counter| counter.set(counter.get() + 1));
    let result = run_rebuilt(vm, &frames, accumulator);
    counters
        .iter()
        .for_each(|counter| counter.set(counter.get() - 1));
    result
}
