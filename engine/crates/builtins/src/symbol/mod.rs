//! `Symbol`.

use tickscope_vm::{
    Args, Attributes, Family, IntoKey, Intrinsic, JsResult, JsString, Native, Object,
    StringBuilder, Symbol, SymbolKind, SymbolWrapper, Value, Vm, WellKnown, name,
};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![&CONSTRUCTOR, &STATICS, &METHODS]
}

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Symbol", 0, construct)];

static STATICS: [Native; 2] = [
    Native::method("for", 1, registered),
    Native::method("keyFor", 1, key_for),
];

static METHODS: [Native; 4] = [
    Native::method("toString", 0, to_string),
    Native::method("valueOf", 0, value_of),
    Native::getter("description", description),
    Native::method("@@toPrimitive", 1, value_of),
];

fn install(vm: &mut Vm) {
    let constructor = vm.define_class(
        &CONSTRUCTOR[0],
        Intrinsic::SymbolPrototype,
        &STATICS,
        &METHODS,
    );
    for &symbol in WellKnown::ALL {
        let value = symbol.into_key(vm).to_value(vm);
        constructor.put(vm, symbol.name(), value, Attributes::FROZEN);
    }
    let prototype = vm.intrinsic(Intrinsic::SymbolPrototype);
    let key = WellKnown::ToPrimitive.into_key(vm);
    if let Some(method) = prototype.ordinary_own_property(vm, key) {
        prototype.put(vm, key, method.value, Attributes::CONFIGURABLE);
    }
    prototype.define_tag(vm, "Symbol");
    vm.define_global("Symbol", constructor);
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if args.new_target.is_some() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    let description = args
        .get(0)
        .defined()
        .map(|value| value.to_js_string(vm))
        .transpose()?;
    Ok(Symbol::new(vm, description, SymbolKind::Unique).into())
}

/// The symbols of `Symbol.for` by their descriptions. All realms share it.
fn registry(vm: &mut Vm) -> Object {
    let key = name!("symbol registry").into_key(vm);
    let known = vm
        .stash()
        .ordinary_own_property(vm, key)
        .and_then(|property| property.value.as_object());
    known.unwrap_or_else(|| {
        let registry = Object::with_prototype(vm, None);
        registry.become_watched(vm);
        vm.stash().put(vm, key, registry, Attributes::DEFAULT);
        registry
    })
}

/// `Symbol.for`.
pub fn registered_symbol(vm: &mut Vm, description: JsString) -> Symbol {
    let registry = registry(vm);
    let key = description.into_key(vm);
    let known = registry
        .ordinary_own_property(vm, key)
        .and_then(|property| property.value.cast());
    known.unwrap_or_else(|| {
        let symbol = Symbol::new(vm, Some(description), SymbolKind::Registered);
        registry.put(vm, key, symbol, Attributes::DEFAULT);
        symbol
    })
}

fn registered(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let description = args.get(0).to_js_string(vm)?;
    Ok(registered_symbol(vm, description).into())
}

fn key_for(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let Some(symbol) = args.get(0).cast::<Symbol>() else {
        return Err(vm.type_error(format!("{:?} is not a symbol", args.get(0))));
    };
    let key = symbol
        .description()
        .filter(|_| symbol.kind() == SymbolKind::Registered);
    Ok(key.map_or(Value::UNDEFINED, Value::from))
}

fn this_symbol(vm: &mut Vm, args: &Args<'_>) -> JsResult<Symbol> {
    match args.this.cast() {
        Some(symbol) => Ok(symbol),
        None => Ok(args.this_as::<SymbolWrapper>(vm)?.value()),
    }
}

fn value_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    this_symbol(vm, args).map(Value::from)
}

fn description(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    Ok(this_symbol(vm, args)?
        .description()
        .map_or(Value::UNDEFINED, Value::from))
}

fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let description = this_symbol(vm, args)?
        .description()
        .unwrap_or(vm.empty_string());
    let mut text = StringBuilder::new();
    text.push_str("Symbol(");
    text.push_string(vm, description);
    text.push_str(")");
    text.finish(vm).map(Value::from)
}
