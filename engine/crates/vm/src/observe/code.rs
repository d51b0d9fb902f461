//! Events for scripts, functions and their code.

use tickscope_bytecode::{instruction_text, instructions};
use tickscope_events as events;
use tickscope_events::{
    Address, CodeCreated, CodeKind, Event, FunctionId, ScriptId, SourcePosition, Tier,
};

use super::sampler::Helper;
use crate::heap::HeapType;
use crate::{FunctionInfo, Script, Vm};

impl FunctionInfo {
    pub fn event_id(self) -> FunctionId {
        FunctionId(self.serial())
    }
}

impl Vm {
    /// Right after a full collection, when every cell is old.
    pub(super) fn report_existing_code(&mut self) {
        for &helper in Helper::ALL {
            self.report_native(
                helper.address(),
                CodeKind::Builtin(helper.name().to_owned()),
            );
        }
        for script in self
            .heap
            .old_cells()
            .filter_map(|cell| cell.cast::<Script>())
        {
            self.report_script(script);
        }
        for info in self
            .heap
            .old_cells()
            .filter_map(|cell| cell.cast::<FunctionInfo>())
        {
            self.report_code(info);
        }
    }

    pub(crate) fn report_script(&mut self, script: Script) {
        self.if_observed(|vm| {
            let data = script.data(vm);
            vm.emit(Event::Script(events::Script {
                id: ScriptId(script.serial()),
                url: data.url.clone(),
                source: Some(data.source.text.to_string()),
                offsets: events::OffsetUnit::Utf8,
            }));
        });
    }

    fn report_native(&mut self, start: Address, kind: CodeKind) {
        self.emit(Event::CodeCreated(CodeCreated {
            start,
            size: 8,
            kind,
            positions: Vec::new(),
            inlinings: Vec::new(),
        }));
    }

    /// Reports a native function, or a JavaScript function that has been compiled.
    pub(crate) fn report_code(&mut self, info: FunctionInfo) {
        self.if_observed(|vm| match info.script() {
            Some(script) => vm.report_bytecode(info, script),
            None => {
                let kind = if info.is_regexp() {
                    CodeKind::RegExp
                } else {
                    CodeKind::Builtin
                };
                let name = info.display_name().to_string();
                vm.report_native(Address(info.ptr().address() as u64), kind(name));
            }
        });
    }

    fn report_bytecode(&mut self, info: FunctionInfo, script: Script) {
        let Some(bytecode) = info.bytecode() else {
            return;
        };
        let data = script.data(self);
        self.emit(Event::Function(events::Function {
            id: info.event_id(),
            name: info.display_name().to_string(),
            script: Some(ScriptId(script.serial())),
            at: Some(data.line_column(info.start())),
            span: Some(info.start()..info.end()),
            top_level: info.id() == data.compiled.header().top_level.id,
        }));
        let template = info.template(self);
        let positions = template.positions.iter().map(|position| SourcePosition {
            code_offset: position.offset,
            script_offset: position.source,
            inlining: None,
        });
        self.emit(Event::CodeCreated(CodeCreated {
            start: Address(bytecode.data() as u64),
            size: bytecode.len() as u32,
            kind: CodeKind::JavaScript {
                function: info.event_id(),
                tier: Tier::Interpreted,
            },
            positions: positions.collect(),
            inlinings: Vec::new(),
        }));
    }

    /// Only hot functions are listed: listing all would cost more than sampling does.
    pub(crate) fn report_listing(&mut self, info: FunctionInfo) {
        self.if_observed(|vm| {
            let template = info.template(vm);
            let instructions =
                instructions(&template.bytecode).map(|decoded| events::Instruction {
                    code_offset: decoded.start,
                    text: instruction_text(decoded, &template),
                });
            vm.emit(Event::BytecodeListing(events::BytecodeListing {
                function: info.event_id(),
                instructions: instructions.collect(),
            }));
        });
    }
}
