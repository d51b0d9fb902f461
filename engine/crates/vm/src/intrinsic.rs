//! The values that each realm keeps for the engine's own use.

macro_rules! intrinsics {
    (prototypes { $($prototype:ident: $parent:ident,)* } others { $($(#[$doc:meta])* $other:ident,)* }) => {
        /// The realm makes every `…Prototype` as an empty object, so that families of built-ins can
        /// be installed in any order. The families store the functions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Intrinsic {
            $($prototype,)*
            $($(#[$doc])* $other,)*
        }

        impl Intrinsic {
            pub(crate) const COUNT: usize = [$(Self::$prototype,)* $(Self::$other,)*].len();
            /// The ordinary prototypes, each after its own prototype.
            pub(crate) const PROTOTYPES: &[(Self, Self)] = &[$((Self::$prototype, Self::$parent)),*];
        }
    };
}

intrinsics! {
    prototypes {
        SymbolPrototype: ObjectPrototype,
        BigIntPrototype: ObjectPrototype,
        DatePrototype: ObjectPrototype,
        RegExpPrototype: ObjectPrototype,
        PromisePrototype: ObjectPrototype,

        ErrorPrototype: ObjectPrototype,
        AggregateErrorPrototype: ErrorPrototype,
        EvalErrorPrototype: ErrorPrototype,
        RangeErrorPrototype: ErrorPrototype,
        ReferenceErrorPrototype: ErrorPrototype,
        SuppressedErrorPrototype: ErrorPrototype,
        SyntaxErrorPrototype: ErrorPrototype,
        TypeErrorPrototype: ErrorPrototype,
        UriErrorPrototype: ErrorPrototype,
        CallSitePrototype: ObjectPrototype,

        MapPrototype: ObjectPrototype,
        SetPrototype: ObjectPrototype,
        WeakMapPrototype: ObjectPrototype,
        WeakSetPrototype: ObjectPrototype,
        WeakRefPrototype: ObjectPrototype,
        FinalizationRegistryPrototype: ObjectPrototype,
        DisposableStackPrototype: ObjectPrototype,
        AsyncDisposableStackPrototype: ObjectPrototype,

        ArrayBufferPrototype: ObjectPrototype,
        SharedArrayBufferPrototype: ObjectPrototype,
        DataViewPrototype: ObjectPrototype,
        TypedArrayPrototype: ObjectPrototype,
        Int8ArrayPrototype: TypedArrayPrototype,
        Uint8ArrayPrototype: TypedArrayPrototype,
        Uint8ClampedArrayPrototype: TypedArrayPrototype,
        Int16ArrayPrototype: TypedArrayPrototype,
        Uint16ArrayPrototype: TypedArrayPrototype,
        Int32ArrayPrototype: TypedArrayPrototype,
        Uint32ArrayPrototype: TypedArrayPrototype,
        Float16ArrayPrototype: TypedArrayPrototype,
        Float32ArrayPrototype: TypedArrayPrototype,
        Float64ArrayPrototype: TypedArrayPrototype,
        BigInt64ArrayPrototype: TypedArrayPrototype,
        BigUint64ArrayPrototype: TypedArrayPrototype,

        IteratorPrototype: ObjectPrototype,
        ArrayIteratorPrototype: IteratorPrototype,
        StringIteratorPrototype: IteratorPrototype,
        MapIteratorPrototype: IteratorPrototype,
        SetIteratorPrototype: IteratorPrototype,
        RegExpStringIteratorPrototype: IteratorPrototype,
        IteratorHelperPrototype: IteratorPrototype,
        IteratorWrapperPrototype: IteratorPrototype,
        GeneratorPrototype: IteratorPrototype,
        AsyncIteratorPrototype: ObjectPrototype,
        AsyncFromSyncIteratorPrototype: AsyncIteratorPrototype,
        AsyncGeneratorPrototype: AsyncIteratorPrototype,

        GeneratorFunctionPrototype: FunctionPrototype,
        AsyncFunctionPrototype: FunctionPrototype,
        AsyncGeneratorFunctionPrototype: FunctionPrototype,
    }
    others {
        ObjectPrototype,
        FunctionPrototype,
        ArrayPrototype,
        BooleanPrototype,
        NumberPrototype,
        StringPrototype,

        IteratorResultShape,
        SloppyArgumentsShape,
        StrictArgumentsShape,
        GeneratorFunctionShape,
        AsyncFunctionShape,
        AsyncGeneratorFunctionShape,
        PromiseShape,
        /// An array with `index`, `input` and `groups`.
        RegExpResultShape,

        /// An `AccessorPair` of %ThrowTypeError%.
        ThrowingAccessors,
        /// The `AccessorPair` for an error's `stack`.
        StackAccessors,
        /// Called with a literal's pattern, flags and a value of its own, undefined at first, as
        /// the three entries of one `ValueArray`. Returns a new regular expression.
        CreateRegExpLiteral,
        /// The last match, and the shapes and patterns that regular expressions share.
        RegExpState,
        /// A `List` of triples: an object, a key, and what that property held at first.
        RegExpOriginals,
        /// The shapes that `JSON.parse` has made lately.
        JsonShapes,

        Array,
        ArrayBuffer,
        ArrayIteratorNext,
        ArrayPrototypeToString,
        ArrayPrototypeValues,
        ArraySpeciesGetter,
        Error,
        Eval,
        FunctionPrototypeHasInstance,
        Iterator,
        Promise,
        PromisePrototypeThen,
        PromiseResolve,
        /// The `AccessorPair` of `Promise[Symbol.species]`.
        PromiseSpeciesAccessors,
        RegExp,
        SharedArrayBuffer,
        TypedArrayPrototypeValues,

        Int8Array,
        Uint8Array,
        Uint8ClampedArray,
        Int16Array,
        Uint16Array,
        Int32Array,
        Uint32Array,
        Float16Array,
        Float32Array,
        Float64Array,
        BigInt64Array,
        BigUint64Array,
    }
}
