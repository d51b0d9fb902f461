//! One engine instance, and what it owns.

use std::any::{Any, TypeId};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;
use tickscope_bytecode::Compiler;

use crate::Optimizer;
use crate::frame::VmStack;
use crate::heap::{Heap, NativeStack, ValueArray, stack_pointer};
use crate::ic::MegamorphicCache;
use crate::interpreter::{NARROW, Step};
use crate::object::Transitions;
use crate::observe::Observer;
use crate::promise::PromiseReaction;
use crate::string::InternTable;
use crate::watch::Watchers;
use crate::{
    Family, GcStress, InterruptHandle, JsResult, JsString, Key, List, Object, Promise, Realm,
    Shared, Symbol, SymbolKind, Termination, Units, Value, WellKnown, heap_struct,
};

/// Native stack kept free for work that does not check it, such as generating bytecode.
const STACK_MARGIN: usize = 1280 << 10;

#[derive(Clone, Debug)]
pub struct Options {
    /// In bytes. A script that keeps more than this alive is terminated.
    pub heap_limit: usize,
    /// How many bytes of the thread's stack a script may use, if the thread has that many.
    pub stack_size: usize,
    /// Compile a function at its first call, and not along with its script.
    pub lazy: bool,
    /// Compile hot functions and regular expressions to machine code.
    pub jit: bool,
    pub gc_stress: GcStress,
    /// The [`budget`](crate::FunctionInfo::budget) that a function starts with.
    pub first_budget: i32,
    /// Optimise on another thread. Otherwise the script waits, which makes runs repeatable.
    pub concurrent_jit: bool,
    /// For tests: optimised code leaves at each of its guards in turn, though they hold.
    pub force_deopts: bool,
    /// Print each optimised function's graph to standard error.
    pub print_graph: bool,
}

impl Options {
    /// The heap's address range must hold a heap at its limit, with its garbage.
    pub const LARGEST_HEAP_LIMIT: usize = 12 << 30;

    pub(crate) fn new_heap(&self, for_image: bool) -> std::io::Result<Heap> {
        let limit = self.heap_limit.min(Self::LARGEST_HEAP_LIMIT);
        Heap::new(Arc::default(), limit, self.gc_stress, for_image)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            heap_limit: 4 << 30,
            stack_size: 16 << 20,
            lazy: true,
            jit: true,
            first_budget: 2000,
            concurrent_jit: true,
            force_deopts: false,
            print_graph: false,
            gc_stress: GcStress::Off,
        }
    }
}

heap_struct! {
    /// The cells that the VM itself holds. All that a snapshot saves is reachable from here.
    pub struct VmRoots {
        pub empty_string: JsString,
        pub empty_array: ValueArray,
        /// The 256 strings of one Latin-1 character.
        pub single_characters: ValueArray,
        pub(crate) integer_strings: ValueArray,
        pub(crate) well_known_symbols: ValueArray,
        pub(crate) main_realm: Option<Realm>,
        pub(crate) has_other_realms: bool,
        pub(crate) stash: Option<Object>,
        pub(crate) first_job: Option<PromiseReaction>,
        pub(crate) last_job: Option<PromiseReaction>,
        pub(crate) unhandled_rejections: List<Promise>,
        /// Targets of weak references, which stay alive until the current job ends.
        pub kept_alive: List,
        /// Whatever the host keeps here is restored for each job, as it was when that was set up.
        pub async_context: Value,
        pub(crate) script_count: u32,
        pub(crate) function_count: u32,
    }
}

/// An engine instance. It stays on the thread that made it, and at one address.
pub struct Vm {
    /// The interpreter's dispatch table, where it needs no register of its own.
    pub(crate) steps: [Step; 256],
    pub(crate) stack: VmStack,
    pub shared: Arc<Shared>,
    /// Native code that finds the stack pointer below this throws a RangeError.
    pub native_stack_limit: usize,
    pub roots: VmRoots,
    /// While there is no other, nothing need ask the running function for its realm.
    pub(crate) only_realm: Option<Realm>,
    /// Where optimised code finds a result that has no register.
    pub scratch: u64,
    pub(crate) exception: Option<Value>,
    pub(crate) termination: Option<Termination>,
    pub(crate) megamorphic: MegamorphicCache,
    /// The keys of [`name!`](crate::name).
    pub(crate) names: Vec<Option<Key>>,
    pub(crate) interned: InternTable,
    pub(crate) transitions: Transitions,
    pub(crate) watchers: Watchers,
    pub(crate) native_stack: NativeStack,
    pub(crate) observer: Option<Box<Observer>>,
    pub(crate) optimizer: Option<Rc<dyn Optimizer>>,
    pub(crate) compiler: Rc<dyn Compiler>,
    pub(crate) families: Vec<&'static Family>,
    extensions: FxHashMap<TypeId, Box<dyn Any>>,
    pub(crate) options: Options,
    pub heap: Heap,
}

impl Vm {
    /// Makes a VM with one realm. Fails if the address space for its heap cannot be reserved.
    pub fn new(
        options: Options,
        compiler: Rc<dyn Compiler>,
        families: &[&'static Family],
    ) -> std::io::Result<Box<Self>> {
        let mut heap = options.new_heap(false)?;
        let mut interned = InternTable::new();
        let roots = VmRoots::first(&mut heap, &mut interned);
        let mut vm = Self::assemble(options, compiler, families, heap, roots, interned)?;
        vm.bootstrap();
        Ok(vm)
    }

    /// A VM around a heap that is new or restored.
    pub(crate) fn assemble(
        options: Options,
        compiler: Rc<dyn Compiler>,
        families: &[&'static Family],
        heap: Heap,
        roots: VmRoots,
        interned: InternTable,
    ) -> std::io::Result<Box<Self>> {
        let native_stack = NativeStack::current();
        let allowed = stack_pointer().saturating_sub(options.stack_size);
        Ok(Box::new(Self {
            steps: NARROW,
            optimizer: None,
            scratch: 0,
            stack: VmStack::new()?,
            shared: heap.shared.clone(),
            native_stack_limit: allowed.max(native_stack.low + STACK_MARGIN),
            roots,
            only_realm: None,
            exception: None,
            termination: None,
            megamorphic: MegamorphicCache::new()?,
            names: Vec::new(),
            interned,
            transitions: Transitions::default(),
            watchers: Watchers::default(),
            native_stack,
            observer: None,
            compiler,
            families: families.to_vec(),
            extensions: FxHashMap::default(),
            options,
            heap,
        }))
    }

    fn bootstrap(&mut self) {
        for &symbol in WellKnown::ALL {
            let description = self.string(&format!("Symbol.{}", symbol.name()));
            let value = Symbol::new(self, Some(description), SymbolKind::Unique);
            self.roots
                .well_known_symbols()
                .set(symbol as usize, Value::from(value));
        }
        let stash = Object::with_prototype(self, None);
        self.roots.set_stash(Some(stash));
        let realm = Realm::new(self);
        self.roots.set_main_realm(Some(realm));
        self.push_base_frame(realm);
    }

    /// An object that no script can reach, where built-ins and the host keep the values that
    /// belong to the whole VM.
    pub fn stash(&self) -> Object {
        self.roots.stash().expect("it exists from the start")
    }

    /// This VM's one value of a Rust type, for caches and host state. It must hold handles only
    /// through [`Root`](crate::Root)s, and a snapshot does not keep it.
    pub fn extension<T: Any + Default>(&mut self) -> &mut T {
        self.extensions
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Box::new(T::default()))
            .downcast_mut()
            .expect("the table is keyed by type")
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn compiler(&self) -> Rc<dyn Compiler> {
        self.compiler.clone()
    }

    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle(self.shared.clone())
    }

    /// Lets the collector run, and the embedder stop the script. Every loop whose length a script
    /// controls must call it.
    #[inline(always)]
    pub fn poll(&mut self) -> JsResult<()> {
        if self.shared.poll_requested.load(Ordering::Relaxed) {
            return self.serve_poll();
        }
        Ok(())
    }

    /// Throws a RangeError if the native stack is nearly used up. Every recursion whose depth a
    /// script controls must call it; calls of functions do.
    #[inline(always)]
    pub fn check_stack(&mut self) -> JsResult<()> {
        if stack_pointer() < self.native_stack_limit {
            return Err(self.stack_overflow());
        }
        Ok(())
    }
}

impl VmRoots {
    fn first(heap: &mut Heap, interned: &mut InternTable) -> Self {
        const CACHED_INTEGERS: usize = 1023;
        let mut intern = |heap: &mut Heap, bytes: &[u8]| {
            let string = JsString::copy_of(heap, Units::Latin1(bytes));
            interned.add(string, Units::Latin1(bytes));
            string
        };
        let single_characters = ValueArray::new(heap, 256);
        for byte in 0..=u8::MAX {
            single_characters.set(byte.into(), Value::from(intern(heap, &[byte])));
        }
        let fields = VmRootsFields {
            empty_string: intern(heap, &[]),
            empty_array: ValueArray::new(heap, 0),
            single_characters,
            integer_strings: ValueArray::new(heap, CACHED_INTEGERS),
            well_known_symbols: ValueArray::new(heap, WellKnown::ALL.len()),
            main_realm: None,
            has_other_realms: false,
            stash: None,
            first_job: None,
            last_job: None,
            unhandled_rejections: List::new(heap),
            kept_alive: List::new(heap),
            async_context: Value::UNDEFINED,
            script_count: 0,
            function_count: 0,
        };
        Self::create(heap, fields)
    }
}
