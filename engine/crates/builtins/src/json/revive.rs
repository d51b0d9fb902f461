//! `JSON.parse` with a reviver.

use tickscope_vm::{
    Function, IntoKey, JsResult, JsString, Key, List, Object, Shape, Value, Vm, name,
};

use super::parse::{Record, parse};
use super::root_holder;

pub(super) fn parse_and_revive(vm: &mut Vm, text: JsString, function: Function) -> JsResult {
    let records = List::new(&mut vm.heap);
    let value = parse(vm, text, Some(records))?;
    let (root, key) = (root_holder(vm, value), name!("").into_key(vm));
    let source = name!("source").into_key(vm);
    let reviver = Reviver {
        function,
        context_shape: vm.literal_shape(&[source]),
    };
    reviver.internalize(vm, root, key, records.pop().and_then(Record::unpack))
}

struct Reviver {
    function: Function,
    /// `{ source }`
    context_shape: Shape,
}

impl Reviver {
    /// InternalizeJSONProperty.
    fn internalize(
        &self,
        vm: &mut Vm,
        holder: Object,
        key: Key,
        record: Option<Record>,
    ) -> JsResult {
        vm.check_stack()?;
        vm.poll()?;
        let value = holder.get(vm, key)?;
        // The reviver may have put something else there, which has no source.
        let origin = record
            .filter(|record| record.value.same_value(vm, value))
            .map(|record| record.origin);
        if let Some(object) = value.as_object() {
            let records = origin.and_then(Value::as_object);
            if value.is_array(vm)? {
                for index in 0..object.length_of_array_like(vm)? {
                    let key = index.into_key(vm);
                    self.revive_member(vm, object, key, records)?;
                }
            } else {
                for key in object.enumerable_own_keys(vm)?.iter() {
                    self.revive_member(vm, object, key, records)?;
                }
            }
        }
        let context = match origin.filter(|origin| origin.is_string()) {
            Some(source) => Object::with_values(vm, self.context_shape, &[source]),
            None => Object::new(vm),
        };
        let name = key.to_value(vm);
        self.function
            .call(vm, holder.into(), &[name, value, context.into()])
    }

    fn revive_member(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        records: Option<Object>,
    ) -> JsResult<()> {
        let packed = records.and_then(|records| records.ordinary_own_property(vm, key));
        let record = packed.and_then(|property| Record::unpack(property.value));
        match self.internalize(vm, object, key, record)?.defined() {
            Some(revived) => object.try_create_data_property(vm, key, revived)?,
            None => object.delete(vm, key)?,
        };
        Ok(())
    }
}
