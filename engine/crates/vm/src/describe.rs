//! Short descriptions of values and expressions, for messages. They never run JavaScript.

use crate::convert::number_to_string;
use crate::{JsString, Shape, Units, Unpacked, Value, Vm};

impl Value {
    pub fn describe(self) -> String {
        const LONGEST_STRING: usize = 200;
        match self.unpack() {
            Unpacked::Undefined => "undefined".into(),
            Unpacked::Null => "null".into(),
            Unpacked::Boolean(boolean) => boolean.to_string(),
            Unpacked::Number(number) => number_to_string(number),
            Unpacked::String(string) if string.len() > LONGEST_STRING => {
                format!("a string of {} characters", string.len())
            }
            Unpacked::String(string) => string.to_string(),
            Unpacked::Symbol(symbol) => symbol.to_string(),
            Unpacked::BigInt(bigint) => bigint
                .to_small()
                .map_or("a BigInt".into(), |small| small.to_string()),
            Unpacked::Object(object) => match self.as_function() {
                Some(function) => format!("function {}", function.info().display_name()),
                None => format!("#<{}>", object.shape().constructor_name()),
            },
        }
    }
}

impl Shape {
    /// The name of the nearest `constructor` on the prototype chain.
    pub fn constructor_name(self) -> String {
        let wanted = Some(Units::Latin1(b"constructor"));
        std::iter::successors(self.prototype(), |object| object.prototype())
            .find_map(|object| {
                let mut properties = object.shape().properties();
                let (_, found) = properties
                    .find(|(key, _)| key.as_name().and_then(JsString::flat_units) == wanted)?;
                object.slot(found.place)?.as_function()
            })
            .map_or("Object".into(), |function| {
                function.info().display_name().to_string()
            })
    }
}

impl Vm {
    /// The dotted name at the running instruction, such as `config.load`, or else the value.
    pub(crate) fn describe_operand(&mut self, value: Value) -> String {
        self.dotted_name_here().unwrap_or_else(|| value.describe())
    }

    fn dotted_name_here(&mut self) -> Option<String> {
        let frame = self.stack_frames().next()?;
        let position = frame.source_position(self)? as usize;
        let script = frame.info.script()?.data(self);
        let (before, after) = script.source.text.split_at_checked(position)?;
        let is_word =
            |character: char| character.is_alphanumeric() || matches!(character, '_' | '$' | '#');
        let rest = after.strip_prefix("new ").unwrap_or(after);
        let is_construction = rest.len() < after.len();
        let tail = rest.trim_start_matches(|character| {
            is_word(character) || is_construction && character == '.'
        });
        let last = &rest[..rest.len() - tail.len()];
        if last.is_empty() || is_construction {
            return Some(last.to_owned()).filter(|name| !name.is_empty());
        }
        let head = before.trim_end_matches(|character| is_word(character) || character == '.');
        let path = before[head.len()..].trim_start_matches("...");
        let owner = if path.starts_with('.') {
            "(intermediate value)"
        } else {
            ""
        };
        Some(format!("{owner}{path}{last}"))
    }
}
