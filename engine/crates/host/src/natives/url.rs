//! Parsing and changing URLs.

use std::path::Path;

use tickscope_vm::{Args, JsResult, Native, Vm};
use url::{Url, form_urlencoded, quirks};

use super::{Arguments, ToValue};

pub(super) static NATIVES: &[Native] = &[
    Native::method("parseUrl", 2, |vm, args| {
        let input = args.text(vm, 0)?;
        let parsed = match args.optional_text(1) {
            Some(base) => Url::parse(&base).and_then(|base| base.join(&input)),
            None => Url::parse(&input),
        };
        parsed.ok().as_ref().map(parts).to_value(vm)
    }),
    Native::method("changeUrl", 3, change_url),
    Native::method("parseQuery", 1, |vm, args| {
        form_urlencoded::parse(args.text(vm, 0)?.as_bytes())
            .into_owned()
            .collect::<Vec<_>>()
            .to_value(vm)
    }),
    Native::method("encodeQueryPart", 1, |vm, args| {
        form_urlencoded::byte_serialize(args.text(vm, 0)?.as_bytes())
            .collect::<String>()
            .to_value(vm)
    }),
    Native::method("fileUrl", 1, |vm, args| {
        file_url(args.text(vm, 0)?.as_ref()).to_value(vm)
    }),
];

/// A relative path stays as it is.
pub(crate) fn file_url(path: &Path) -> String {
    Url::from_file_path(path).map_or_else(|()| path.display().to_string(), String::from)
}

/// In the order of `js/internal/url.js`.
fn parts(url: &Url) -> Vec<String> {
    let parts = [
        quirks::href(url),
        &quirks::origin(url),
        quirks::protocol(url),
        quirks::username(url),
        quirks::password(url),
        quirks::host(url),
        quirks::hostname(url),
        quirks::port(url),
        quirks::pathname(url),
        quirks::search(url),
        quirks::hash(url),
    ];
    parts.map(str::to_owned).into()
}

fn change_url(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let Ok(mut url) = Url::parse(&args.text(vm, 0)?) else {
        return Err(vm.type_error("Invalid URL"));
    };
    let value = args.text(vm, 2)?;
    // The standard has setters ignore what they cannot use.
    match args.text(vm, 1)?.as_str() {
        "protocol" => _ = quirks::set_protocol(&mut url, &value),
        "username" => _ = quirks::set_username(&mut url, &value),
        "password" => _ = quirks::set_password(&mut url, &value),
        "host" => _ = quirks::set_host(&mut url, &value),
        "hostname" => _ = quirks::set_hostname(&mut url, &value),
        "port" => _ = quirks::set_port(&mut url, &value),
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        _ => quirks::set_hash(&mut url, &value),
    }
    parts(&url).to_value(vm)
}
