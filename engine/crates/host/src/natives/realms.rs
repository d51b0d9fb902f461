//! Classic scripts and further realms, for `node:vm`.

use tickscope_bytecode::{Goal, SourceInput, Text};
use tickscope_vm::{Args, Array, JsResult, Native, Realm, Script, Vm};

use super::{Arguments, ToValue};

pub(super) static NATIVES: &[Native] = &[
    Native::method("createRealm", 0, |vm, _| Ok(Realm::new(vm).global().into())),
    Native::method("compileScript", 3, compile_script),
];

/// A closure over a script.
pub(super) static RUN: [Native; 1] = [Native::method("run", 0, |vm, args| {
    let script: Script = args
        .callee
        .capture(vm, 0)
        .cast()
        .expect("it captures a script");
    vm.enter_realm(script.realm(), |vm| script.run(vm))
})];

/// Takes a source, its name, and perhaps a function of another realm to compile it for. Gives the
/// function that runs it, and the names of the variables and functions that it declares.
fn compile_script(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let source = SourceInput::javascript(args.text(vm, 0)?, Goal::Script);
    let url = args.text(vm, 1)?;
    let realm = args
        .get(2)
        .as_function()
        .map_or(vm.realm(), |function| function.info().realm());
    let script = vm.enter_realm(realm, |vm| Script::parse(vm, &url, source));
    let script = script.map_err(|error| vm.throw_compile_error(&error))?;
    let data = script.data(vm);
    let declared = &data.compiled.header().globals;
    let names = |names: &[Text]| names.iter().map(Text::to_string).collect::<Vec<_>>();
    let parts = [
        RUN[0].closure(vm, &[script.into()]).into(),
        [names(&declared.variables), names(&declared.annex_b)]
            .concat()
            .to_value(vm)?,
        names(&declared.functions).to_value(vm)?,
    ];
    Ok(Array::from_values(vm, &parts).into())
}
