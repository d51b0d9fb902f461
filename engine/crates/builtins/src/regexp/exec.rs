//! One step of matching, which reads and moves `lastIndex`.

use tickscope_regexp::Flags;
use tickscope_vm::{Args, JsResult, JsString, Object, Value, Vm, name};

use super::RegExp;
use super::searcher::{Match, Searcher, advance_string_index};

impl RegExp {
    /// RegExpBuiltinExec, up to making the result.
    #[inline(always)]
    pub(super) fn step(
        self,
        vm: &mut Vm,
        subject: JsString,
    ) -> JsResult<(Searcher, Option<Match>)> {
        let last_index = match self.last_index().as_smi() {
            Some(index) => index.max(0) as usize,
            None => self.last_index().to_length(vm)? as usize,
        };
        let searcher = Searcher::new(vm, self.pattern(), subject)?;
        let moves = self.flags().has(Flags::GLOBAL.with(Flags::STICKY));
        let found = searcher.find(vm, if moves { last_index } else { 0 })?;
        if moves {
            self.set_last_index(vm, found.map_or(0, |found| found.range().end))?;
        }
        Ok((searcher, found))
    }

    /// RegExpBuiltinExec.
    pub(super) fn builtin_exec(self, vm: &mut Vm, subject: JsString) -> JsResult {
        let (searcher, found) = self.step(vm, subject)?;
        Ok(found.map_or(Value::NULL, |found| searcher.result(vm, found).into()))
    }
}

/// RegExpExec. It polls.
pub(super) fn regexp_exec(
    vm: &mut Vm,
    regexp: Object,
    subject: JsString,
) -> JsResult<Option<Object>> {
    vm.poll()?;
    let exec = match RegExp::unmodified(vm, regexp.into()) {
        Some(_) => None,
        None => regexp.get(vm, name!("exec"))?.as_function(),
    };
    let result = match (exec, regexp.cast::<RegExp>()) {
        (Some(exec), _) => exec.call(vm, regexp.into(), &[subject.into()])?,
        (None, Some(regexp)) => regexp.builtin_exec(vm, subject)?,
        (None, None) => {
            let receiver = Value::from(regexp);
            return Err(vm.type_error(format!(
                "Method RegExp.prototype.exec called on incompatible receiver {receiver:?}"
            )));
        }
    };
    if !result.is_null() && !result.is_object() {
        return Err(vm.type_error(format!("{result:?} is not an object or null")));
    }
    Ok(result.as_object())
}

/// The text of a result. If that is empty, it moves `lastIndex` on, so that a global search ends.
pub(super) fn take_matched_text(
    vm: &mut Vm,
    regexp: Object,
    result: Object,
    subject: JsString,
    unicode: bool,
) -> JsResult<JsString> {
    let text = result.get(vm, 0u32)?.to_js_string(vm)?;
    if text.is_empty() {
        let index = regexp.get(vm, name!("lastIndex"))?.to_length(vm)?;
        let next = advance_string_index(subject.units(vm), index as usize, unicode);
        regexp.set(vm, name!("lastIndex"), next)?;
    }
    Ok(text)
}

pub(super) fn exec(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let regexp: RegExp = args.this_as(vm)?;
    let subject = args.get(0).to_js_string(vm)?;
    regexp.builtin_exec(vm, subject)
}

pub(super) fn test(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object: Object = args.this_as(vm)?;
    let subject = args.get(0).to_js_string(vm)?;
    let matches = match RegExp::unmodified(vm, args.this) {
        Some(regexp) => regexp.step(vm, subject)?.1.is_some(),
        None => regexp_exec(vm, object, subject)?.is_some(),
    };
    Ok(matches.into())
}
