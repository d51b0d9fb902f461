//! One frame of a stack trace: as a line of text, and as the object that `Error.prepareStackTrace`
//! receives. Frames do not keep their receivers or closures, so these answer as V8's do for strict
//! functions.

use tickscope_bytecode::Goal;
use tickscope_vm::{
    Args, FunctionInfo, Intrinsic, JsResult, Native, StackFrame, Value, Vm, object_struct,
};

object_struct! {
    pub(super) struct CallSite: CallSite {
        info: FunctionInfo,
        offset: u32,
    }
}

impl CallSite {
    pub(super) fn new(vm: &mut Vm, StackFrame { info, offset }: StackFrame) -> Self {
        Self::create(
            vm,
            vm.intrinsic(Intrinsic::CallSitePrototype),
            CallSiteFields { info, offset },
        )
    }
}

pub(super) static METHODS: [Native; 21] = [
    Native::method("getColumnNumber", 0, |vm, args| {
        locate(vm, args, false, |_, column| column)
    }),
    Native::method("getEnclosingColumnNumber", 0, |vm, args| {
        locate(vm, args, true, |_, column| column)
    }),
    Native::method("getEnclosingLineNumber", 0, |vm, args| {
        locate(vm, args, true, |line, _| line)
    }),
    Native::method("getEvalOrigin", 0, eval_origin),
    Native::method("getFileName", 0, file_name),
    Native::method("getFunction", 0, |vm, args| {
        constant(vm, args, Value::UNDEFINED)
    }),
    Native::method("getFunctionName", 0, function_name),
    Native::method("getLineNumber", 0, |vm, args| {
        locate(vm, args, false, |line, _| line)
    }),
    Native::method("getMethodName", 0, |vm, args| {
        constant(vm, args, Value::NULL)
    }),
    Native::method("getPosition", 0, position),
    Native::method("getPromiseIndex", 0, |vm, args| {
        constant(vm, args, Value::NULL)
    }),
    Native::method("getScriptNameOrSourceURL", 0, file_name),
    Native::method("getThis", 0, |vm, args| {
        constant(vm, args, Value::UNDEFINED)
    }),
    Native::method("getTypeName", 0, |vm, args| constant(vm, args, Value::NULL)),
    Native::method("isAsync", 0, |vm, args| constant(vm, args, Value::FALSE)),
    Native::method("isConstructor", 0, |vm, args| {
        Ok(this_frame(vm, args)?.info.is_class_constructor().into())
    }),
    Native::method("isEval", 0, |vm, args| {
        Ok((!eval_origin(vm, args)?.is_undefined()).into())
    }),
    Native::method("isNative", 0, |vm, args| constant(vm, args, Value::FALSE)),
    Native::method("isPromiseAll", 0, |vm, args| {
        constant(vm, args, Value::FALSE)
    }),
    Native::method("isToplevel", 0, |vm, args| constant(vm, args, Value::TRUE)),
    Native::method("toString", 0, to_string),
];

/// Whether it is a built-in that only passes a call on. V8 has no frames for those.
pub(super) fn only_forwards(frame: StackFrame) -> bool {
    (frame.info.native())
        .is_some_and(|native| matches!(native.name, "call" | "apply" | "construct" | "bound" | ""))
}

fn name_of(frame: StackFrame) -> String {
    let name = frame.info.display_name().to_string();
    match frame.info.native() {
        Some(_) => name.replace(".prototype", ""),
        None => name,
    }
}

/// What follows `at` in a line of a stack trace.
pub(super) fn describe(vm: &mut Vm, frame: StackFrame) -> String {
    let mut name = name_of(frame);
    let Some(script) = frame.info.script() else {
        return format!("{name} (<anonymous>)");
    };
    let data = script.data(vm);
    let place = data.line_column(frame.source_position(vm).unwrap_or(0));
    let url = if data.url.is_empty() {
        "<anonymous>"
    } else {
        &data.url
    };
    let location = format!("{url}:{}:{}", place.line, place.column);
    if frame.info.id() == data.compiled.header().top_level.id {
        name = match data.source.goal {
            Goal::Script | Goal::Module => return location,
            Goal::CommonJs => "Object.<anonymous>".into(),
            _ => "eval".into(),
        };
    }
    match frame.info.is_class_constructor() {
        true if name.is_empty() => format!("new <anonymous> ({location})"),
        true => format!("new {name} ({location})"),
        false if name.is_empty() => location,
        false => format!("{name} ({location})"),
    }
}

fn this_frame(vm: &mut Vm, args: &Args<'_>) -> JsResult<StackFrame> {
    let site = args.this_as::<CallSite>(vm)?;
    Ok(StackFrame {
        info: site.info(),
        offset: site.offset(),
    })
}

fn constant(vm: &mut Vm, args: &Args<'_>, answer: Value) -> JsResult {
    this_frame(vm, args).map(|_| answer)
}

fn text_or_null(vm: &mut Vm, text: &str) -> Value {
    if text.is_empty() {
        Value::NULL
    } else {
        vm.string(text).into()
    }
}

fn function_name(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let name = name_of(this_frame(vm, args)?);
    Ok(text_or_null(vm, &name))
}

fn file_name(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let data = this_frame(vm, args)?
        .info
        .script()
        .map(|script| script.data(vm));
    Ok(data.map_or(Value::NULL, |data| text_or_null(vm, &data.url)))
}

fn eval_origin(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let script = this_frame(vm, args)?.info.script();
    let is_evaluated = script.is_some_and(|script| script.data(vm).url.is_empty());
    Ok(if is_evaluated {
        vm.string("eval at <anonymous>").into()
    } else {
        Value::UNDEFINED
    })
}

fn position(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    Ok(this_frame(vm, args)?
        .source_position(vm)
        .unwrap_or(0)
        .into())
}

/// The line or column of the call, or of the start of the function that makes it.
fn locate(vm: &mut Vm, args: &Args<'_>, enclosing: bool, pick: fn(u32, u32) -> u32) -> JsResult {
    let frame = this_frame(vm, args)?;
    let Some((script, position)) = frame.info.script().zip(frame.source_position(vm)) else {
        return Ok(Value::NULL);
    };
    let place = script.data(vm).line_column(if enclosing {
        frame.info.start()
    } else {
        position
    });
    Ok(pick(place.line, place.column).into())
}

fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let frame = this_frame(vm, args)?;
    let mut text = tickscope_vm::StringBuilder::new();
    text.push_str(&describe(vm, frame));
    text.finish(vm).map(Value::from)
}
