//! Module namespace objects.

use rustc_hash::FxHashSet;

use super::Module;
use crate::{
    Attributes, Cell, Descriptor, ElementsKind, Exotic, IntoKey, JsResult, Key, List, Object,
    Property, Value, Vm, WellKnown, name, object_struct,
};

object_struct! {
    struct Namespace: ModuleNamespace {
        /// In the order of their code units.
        names: List<Key>,
        /// The cell of each name.
        cells: Object,
        /// The module that using it evaluates, for `import defer`.
        deferred: Option<Module>,
    }
}

impl Module {
    /// GetModuleNamespace, of a module that has been linked.
    pub fn namespace(self, vm: &mut Vm) -> JsResult<Object> {
        self.filled_namespace_cell(vm, false)?.value().to_object(vm)
    }

    pub(super) fn filled_namespace_cell(self, vm: &mut Vm, deferred: bool) -> JsResult<Cell> {
        let holder = if deferred {
            self.deferred_namespace_cell()
        } else {
            self.namespace_cell()
        };
        if holder.value().is_object() {
            return Ok(holder);
        }
        vm.check_stack()?;
        let (names, cells) = (List::new(&mut vm.heap), Object::with_prototype(vm, None));
        let namespace = Namespace::create(
            vm,
            None,
            NamespaceFields {
                names,
                cells,
                deferred: deferred.then_some(self),
            },
        );
        namespace.set_elements_kind(ElementsKind::Dictionary);
        let tag = vm.intern_str(if deferred {
            "Deferred Module"
        } else {
            "Module"
        });
        namespace.put(vm, WellKnown::ToStringTag, tag, Attributes::FROZEN);
        namespace.restrict(vm, None);
        // Stored first, because a namespace can be one of its own exports.
        holder.set_value((*namespace).into());
        for name in self.exported_names(vm) {
            if namespace.may_export(vm, name)
                && let Some(cell) = self
                    .resolve_export(vm, name, &mut FxHashSet::default())?
                    .cell(vm)?
            {
                names.push(&mut vm.heap, name);
                cells.put(vm, name, cell, Attributes::DEFAULT);
            }
        }
        Ok(holder)
    }

    /// GetExportedNames, sorted. The modules keep the keys alive.
    fn exported_names(self, vm: &mut Vm) -> Vec<Key> {
        let default = name!("default").into_key(vm);
        let (mut pending, mut seen, mut names) =
            (vec![self], FxHashSet::from_iter([self]), Vec::new());
        while let Some(module) = pending.pop() {
            names.extend(
                module
                    .exports()
                    .ordinary_own_keys(vm)
                    .iter()
                    .filter(|&name| module == self || name != default),
            );
            pending.extend(
                module
                    .star_exporters(vm)
                    .into_iter()
                    .filter(|&exporter| seen.insert(exporter)),
            );
        }
        names.sort_by_cached_key(|name| name.to_value(vm).as_string().map(|name| name.to_utf16()));
        names.dedup();
        names
    }
}

pub(crate) struct NamespaceMethods;

fn namespace_of(object: Object) -> Namespace {
    object
        .cast()
        .expect("these methods are those of namespaces")
}

impl Namespace {
    /// A deferred namespace has no `then`, so that a promise can carry it without evaluating it.
    fn may_export(self, vm: &mut Vm, key: Key) -> bool {
        key.as_symbol().is_none() && !(self.deferred().is_some() && key.is(vm, name!("then")))
    }

    fn ensure_evaluated(self, vm: &mut Vm) -> JsResult<()> {
        self.deferred()
            .map_or(Ok(()), |module| module.evaluate_deferred(vm))
    }
}

impl Object {
    /// The variable behind a property of a namespace, if reading that does nothing else.
    pub fn exported_variable(self, key: Key) -> Option<Cell> {
        let namespace = self.cast::<Namespace>()?;
        let cells = namespace.deferred().is_none().then(|| namespace.cells())?;
        cells.slot(cells.shape().find(key)?.place)?.cast()
    }
}

fn export_cell(vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Cell>> {
    let namespace = namespace_of(object);
    if !namespace.may_export(vm, key) {
        return Ok(None);
    }
    namespace.ensure_evaluated(vm)?;
    Ok(namespace
        .cells()
        .ordinary_own_property(vm, key)
        .and_then(|property| property.value.cast()))
}

impl Exotic for NamespaceMethods {
    fn set_prototype_of(&self, _: &mut Vm, _: Object, prototype: Option<Object>) -> JsResult<bool> {
        Ok(prototype.is_none())
    }

    fn is_extensible(&self, _: &mut Vm, _: Object) -> JsResult<bool> {
        Ok(false)
    }

    fn prevent_extensions(&self, _: &mut Vm, _: Object) -> JsResult<bool> {
        Ok(true)
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
    ) -> JsResult<Option<Property>> {
        match export_cell(vm, object, key)?.map(Cell::value) {
            None => Ok(object.ordinary_own_property(vm, key)),
            Some(Value::UNINITIALIZED) => Err(vm.uninitialized_error(key)),
            Some(value) => Ok(Some(Property::data(
                value,
                Attributes::WRITABLE | Attributes::ENUMERABLE,
            ))),
        }
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else {
            return Ok(false);
        };
        // An export says that it is writable, but takes only the changes that a constant would.
        let as_constant = Property::data(current.value, current.attributes - Attributes::WRITABLE);
        let keeps_writable = descriptor
            .writable
            .is_none_or(|writable| writable == current.is_writable());
        Ok(keeps_writable
            && Descriptor {
                writable: None,
                ..descriptor
            }
            .is_compatible(vm, Some(as_constant), false))
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(export_cell(vm, object, key)?.is_some()
            || object.ordinary_own_property(vm, key).is_some())
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, _: Value) -> JsResult {
        Ok(self
            .get_own_property(vm, object, key)?
            .map_or(Value::UNDEFINED, |property| property.value))
    }

    fn set(&self, _: &mut Vm, _: Object, _: Key, _: Value, _: Value) -> JsResult<bool> {
        Ok(false)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        self.has_property(vm, object, key).map(|exists| !exists)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List<Key>> {
        namespace_of(object).ensure_evaluated(vm)?;
        let keys = List::from_slice(&mut vm.heap, namespace_of(object).names().as_slice());
        let tag = WellKnown::ToStringTag.into_key(vm);
        keys.push(&mut vm.heap, tag);
        Ok(keys)
    }
}
