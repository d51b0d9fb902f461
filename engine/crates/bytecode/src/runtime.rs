//! The enums that `Byte` operands and runtime calls refer to.

macro_rules! byte_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[repr(u8)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            #[inline(always)]
            pub fn from_byte(byte: u8) -> Option<Self> {
                Self::ALL.get(usize::from(byte)).copied()
            }
        }
    };
}

byte_enum! {
    /// A result of `typeof`.
    TypeName {
        Undefined,
        Object,
        Boolean,
        Number,
        String,
        Symbol,
        BigInt,
        Function,
    }
}

impl TypeName {
    /// The type for which `typeof` gives this text.
    pub fn from_text(text: &str) -> Option<Self> {
        Some(match text {
            "undefined" => Self::Undefined,
            "object" => Self::Object,
            "boolean" => Self::Boolean,
            "number" => Self::Number,
            "string" => Self::String,
            "symbol" => Self::Symbol,
            "bigint" => Self::BigInt,
            "function" => Self::Function,
            _ => return None,
        })
    }
}

byte_enum! {
    /// What `RuntimeFunction::DefineMethod` defines.
    DefineKind {
        Method,
        Getter,
        Setter,
    }
}

byte_enum! {
    /// How far an import takes its module.
    ImportPhase {
        Evaluation,
        /// `import defer`: it is evaluated when its namespace is first used.
        Defer,
        /// `import source`: it is only loaded.
        Source,
    }
}

byte_enum! {
    /// Operations too rare for an opcode. Each comment gives the arguments, then any result.
    /// Enum arguments are passed as small integers.
    RuntimeFunction {
        /// (message)
        ThrowTypeError,
        /// (message)
        ThrowReferenceError,
        /// (value): throws unless it is an object, as iterator results must be.
        RequireObject,
        /// (value): throws on null and undefined, as destructuring does.
        RequireCoercible,
        /// (value) → object
        ToObject,
        /// (object, key) → boolean. Strictness is the running function's.
        DeleteProperty,
        /// (name) → boolean
        DeleteGlobal,
        /// (name) → whether the global resolves
        HasGlobal,
        /// (name, value): initialises a top-level `let`, `const` or `class`.
        InitializeGlobalLexical,
        /// (name, function, deletable): CreateGlobalFunctionBinding.
        InitializeGlobalFunction,
        /// (name, function): assigns a block function's global, unless a lexical has the name.
        AssignAnnexBGlobal,
        /// () → the `this` of a script
        GlobalThis,
        /// (object, name) → whether a `with` object supplies the name, given its unscopables
        HasWithBinding,
        /// () → an empty object without a prototype, for the variables of a sloppy eval
        NewVariableObject,
        /// (value) → whether it is this realm's `eval`
        IsEval,
        /// (arguments, cell or undefined for each parameter): makes a sloppy `arguments` alias them.
        MapArguments,
        /// (arguments, first index) → array, for a function that has both.
        RestFromArguments,
        /// (object, value): `__proto__: value` in a literal.
        SetLiteralPrototype,
        /// (target, source, excluded keys…): CopyDataProperties.
        CopyDataProperties,
        /// (object, key, function, DefineKind, enumerable): also names the function after the key.
        DefineMethod,
        /// (function, key): names an anonymous function or class after a computed key.
        SetFunctionName,
        /// (constructor) or (constructor, heritage) → the class's new prototype object
        MakeClass,
        /// (description) → a new private name
        NewPrivateName,
        /// (start, key, value, receiver): `super[key] = value`.
        SetSuper,
        /// (returned value, this or the uninitialised marker) → what a derived constructor
        /// returns. Its errors belong to the caller, so it must lie outside every handler.
        DerivedResult,
        /// (iterable) → a real iterator, for `yield*`; read `next` from it.
        GetSyncIterator,
        /// (iterable) → a real async iterator, wrapping a sync one if need be.
        GetAsyncIterator,
        /// (value, is async) → the method that disposes of it, or undefined for null and undefined
        GetDisposeMethod,
        /// (error, suppressed) → a new SuppressedError
        SuppressError,
        /// (specifier, options, ImportPhase) → promise
        DynamicImport,
        /// () → `import.meta`
        ImportMeta,
    }
}
