//! Annex B's methods that wrap a string in an HTML element.

use tickscope_vm::{Args, JsResult, Native, StringBuilder, Value, Vm};

use super::this_string;

pub(super) static METHODS: &[Native] = &[
    Native::method("anchor", 1, |vm, args| {
        create_html(vm, args, "a", Some("name"))
    }),
    Native::method("big", 0, |vm, args| create_html(vm, args, "big", None)),
    Native::method("blink", 0, |vm, args| create_html(vm, args, "blink", None)),
    Native::method("bold", 0, |vm, args| create_html(vm, args, "b", None)),
    Native::method("fixed", 0, |vm, args| create_html(vm, args, "tt", None)),
    Native::method("fontcolor", 1, |vm, args| {
        create_html(vm, args, "font", Some("color"))
    }),
    Native::method("fontsize", 1, |vm, args| {
        create_html(vm, args, "font", Some("size"))
    }),
    Native::method("italics", 0, |vm, args| create_html(vm, args, "i", None)),
    Native::method("link", 1, |vm, args| {
        create_html(vm, args, "a", Some("href"))
    }),
    Native::method("small", 0, |vm, args| create_html(vm, args, "small", None)),
    Native::method("strike", 0, |vm, args| {
        create_html(vm, args, "strike", None)
    }),
    Native::method("sub", 0, |vm, args| create_html(vm, args, "sub", None)),
    Native::method("sup", 0, |vm, args| create_html(vm, args, "sup", None)),
];

fn create_html(vm: &mut Vm, args: &Args<'_>, tag: &str, attribute: Option<&str>) -> JsResult {
    let content = this_string(vm, args)?;
    let mut html = StringBuilder::new();
    html.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        html.push_str(&format!(" {attribute}=\""));
        for unit in args.get(0).to_js_string(vm)?.units(vm).iter() {
            if unit == u16::from(b'"') {
                html.push_str("&quot;");
            } else {
                html.push_unit(unit);
            }
        }
        html.push_str("\"");
    }
    html.push_str(">");
    html.push_string(vm, content);
    html.push_str(&format!("</{tag}>"));
    html.finish(vm).map(Value::from)
}
