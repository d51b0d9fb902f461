//! The JSON parser. It keeps its own stacks, so nesting is limited only by memory.

use tickscope_vm::{Array, IntoKey, JsResult, JsString, Key, List, Thrown, Units, Value, Vm};

use super::error::Problem;
use super::objects::create_object;
use super::quote::Unit;
use super::scan::Scanner;

/// `JSON.parse` without a reviver.
pub fn parse_json(vm: &mut Vm, text: JsString) -> JsResult {
    parse(vm, text, None)
}

/// Also pushes the value's [`Record`] on `records`, if that is given.
pub(super) fn parse(vm: &mut Vm, text: JsString, records: Option<List>) -> JsResult {
    match text.units(vm) {
        Units::Latin1(bytes) => Parser::new(vm, text, bytes, records).document(vm),
        Units::Utf16(units) => Parser::new(vm, text, units, records).document(vm),
    }
}

/// A JSON Parse Record, for a reviver: a value as it was parsed, and where it came from.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) value: Value,
    /// A primitive's source text; for an array or object, one like it with records as its values.
    pub(super) origin: Value,
}

impl Record {
    fn pack(self, vm: &mut Vm) -> Value {
        List::from_slice(&mut vm.heap, &[self.value, self.origin]).into()
    }

    pub(super) fn unpack(packed: Value) -> Option<Self> {
        let pair = packed.cast::<List>()?;
        Some(Self {
            value: pair.get(0)?,
            origin: pair.get(1)?,
        })
    }
}

/// An array or object that has been opened.
#[derive(Clone, Copy)]
struct Container {
    is_object: bool,
    /// Where its members start in the stack of values.
    first_value: u32,
}

struct Parser<'a, U> {
    text: JsString,
    scanner: Scanner<'a, U>,
    open: Vec<Container>,
    /// The members of all open containers.
    keys: List<Key>,
    values: List,
    /// One for each of `values`.
    records: Option<List>,
}

impl<'a, U: Unit> Parser<'a, U> {
    fn new(vm: &mut Vm, text: JsString, units: &'a [U], records: Option<List>) -> Self {
        Self {
            text,
            scanner: Scanner::new(units),
            open: Vec::new(),
            keys: List::new(&mut vm.heap),
            values: List::new(&mut vm.heap),
            records,
        }
    }

    #[cold]
    fn fail(&self, vm: &mut Vm, problem: Problem) -> Thrown {
        let message = problem.message(self.text.units(vm), self.scanner.position);
        vm.syntax_error(message)
    }

    fn document(&mut self, vm: &mut Vm) -> JsResult {
        loop {
            vm.poll()?;
            let Some(mut value) = self.start_value(vm)? else {
                continue;
            };
            loop {
                let Some(&container) = self.open.last() else {
                    return match self.scanner.next_token() {
                        Some(_) => Err(self.fail(vm, Problem::TrailingText)),
                        None => Ok(value),
                    };
                };
                self.values.push(&mut vm.heap, value);
                if self.scanner.accept(b',') {
                    if container.is_object {
                        self.key(vm, "Expected double-quoted property name")?;
                    }
                    break;
                }
                let (closer, complaint) = match container.is_object {
                    true => (b'}', "Expected ',' or '}' after property value"),
                    false => (b']', "Expected ',' or ']' after array element"),
                };
                if !self.scanner.accept(closer) {
                    return Err(self.fail(vm, Problem::Described(complaint)));
                }
                self.open.pop();
                value = self.close(vm, container)?;
            }
        }
    }

    /// A whole value, or `None` after opening a container that has members.
    #[inline(always)]
    fn start_value(&mut self, vm: &mut Vm) -> JsResult<Option<Value>> {
        let token = self.scanner.next_token();
        let start = self.scanner.position;
        let primitive = match token {
            Some(b'"') => {
                self.scanner.position += 1;
                self.scanner
                    .string()
                    .map(|units| JsString::new(vm, units).into())
            }
            Some(b'-' | b'0'..=b'9') => self.scanner.number(),
            Some(b't') => self.scanner.keyword(b"true", Value::TRUE),
            Some(b'f') => self.scanner.keyword(b"false", Value::FALSE),
            Some(b'n') => self.scanner.keyword(b"null", Value::NULL),
            Some(opener @ (b'[' | b'{')) => return self.open(vm, opener == b'{'),
            _ => Err(Problem::UnexpectedToken),
        };
        let value = primitive.map_err(|problem| self.fail(vm, problem))?;
        if let Some(records) = self.records {
            let origin = self.text.substring(vm, start..self.scanner.position).into();
            let record = Record { value, origin }.pack(vm);
            records.push(&mut vm.heap, record);
        }
        Ok(Some(value))
    }

    #[inline]
    fn open(&mut self, vm: &mut Vm, is_object: bool) -> JsResult<Option<Value>> {
        self.scanner.position += 1;
        let container = Container {
            is_object,
            first_value: self.values.len() as u32,
        };
        if self.scanner.accept(if is_object { b'}' } else { b']' }) {
            return self.close(vm, container).map(Some);
        }
        self.open.push(container);
        if is_object {
            self.key(vm, "Expected property name or '}'")?;
        }
        Ok(None)
    }

    /// A member's name and its colon.
    fn key(&mut self, vm: &mut Vm, if_missing: &'static str) -> JsResult<()> {
        if !self.scanner.accept(b'"') {
            return Err(self.fail(vm, Problem::Described(if_missing)));
        }
        let key = self.scanner.string().map(|name| name.into_key(vm));
        let key = key.map_err(|problem| self.fail(vm, problem))?;
        self.keys.push(&mut vm.heap, key);
        if !self.scanner.accept(b':') {
            return Err(self.fail(vm, Problem::Described("Expected ':' after property name")));
        }
        Ok(())
    }

    /// Makes the container from its members, and takes those off the stacks.
    fn close(&mut self, vm: &mut Vm, container: Container) -> JsResult {
        let first_value = container.first_value as usize;
        let key_count = if container.is_object {
            self.values.len() - first_value
        } else {
            0
        };
        let first_key = self.keys.len() - key_count;
        let take_members = |vm: &mut Vm, stack: List| {
            let members = &stack.as_slice()[first_value..];
            let made = match container.is_object {
                true => create_object(vm, &self.keys.as_slice()[first_key..], members)?.into(),
                false => Array::from_values(vm, members).into(),
            };
            stack.truncate(first_value);
            JsResult::<Value>::Ok(made)
        };
        let value = take_members(vm, self.values)?;
        if let Some(records) = self.records {
            let record = Record {
                value,
                origin: take_members(vm, records)?,
            }
            .pack(vm);
            records.push(&mut vm.heap, record);
        }
        self.keys.truncate(first_key);
        Ok(value)
    }
}
