//! Node's rules: which file a specifier names, and whether that file is CommonJS or a module.

use std::path::{Path, PathBuf};

use oxc_resolver::{ResolveError, ResolveOptions};
use rustc_hash::FxHashMap;
use tickscope_vm::{Args, Attributes, Intrinsic, JsResult, Value, Vm, name};

use super::{InputType, source};
use crate::natives::{Arguments, ToValue};
use crate::state::state;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Rules {
    is_import: bool,
    /// TypeScript is written for its compiler, which takes `./a` and `./a.js` to mean `./a.ts`.
    is_typescript: bool,
}

impl Rules {
    fn options(self) -> ResolveOptions {
        let words = |list: &[&str]| list.iter().map(|&word| word.to_owned()).collect::<Vec<_>>();
        let mut options = ResolveOptions {
            condition_names: words(&[
                "node",
                "module-sync",
                if self.is_import { "import" } else { "require" },
            ]),
            fully_specified: self.is_import && !self.is_typescript,
            ..ResolveOptions::default()
        };
        if self.is_typescript {
            options.extensions.push(".ts".to_owned());
            let aliases = [[".js", ".ts"], [".mjs", ".mts"], [".cjs", ".cts"]];
            options.extension_alias = aliases
                .map(|pair| (pair[0].to_owned(), words(&pair)))
                .into();
        }
        options
    }
}

#[derive(Default)]
pub(crate) struct Resolver {
    /// Made on first use. They share one view of the file system.
    resolvers: FxHashMap<Rules, oxc_resolver::Resolver>,
    /// The `type` of the package that each folder is in.
    package_types: FxHashMap<PathBuf, Option<InputType>>,
}

pub(super) fn is_typescript(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "ts" || extension == "mts" || extension == "cts")
}

impl Resolver {
    fn resolve(
        &mut self,
        folder: &Path,
        specifier: &str,
        rules: Rules,
    ) -> Result<PathBuf, ResolveError> {
        if !self.resolvers.contains_key(&rules) {
            let resolver = match self.resolvers.values().next() {
                Some(other) => other.clone_with_options(rules.options()),
                None => oxc_resolver::Resolver::new(rules.options()),
            };
            self.resolvers.insert(rules, resolver);
        }
        let resolver = &self.resolvers[&rules];
        let resolution = resolver.resolve(folder, specifier).or_else(|_| {
            // The program may have written the file since its folder was last looked at.
            resolver.clear_cache();
            resolver.resolve(folder, specifier)
        });
        resolution.map(oxc_resolver::Resolution::into_path_buf)
    }

    /// `None` if only the file's syntax can tell.
    pub(super) fn input_type(&mut self, path: &Path) -> Result<Option<InputType>, String> {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("mjs" | "mts") => Ok(Some(InputType::Module)),
            Some("cjs" | "cts") => Ok(Some(InputType::CommonJs)),
            Some("js" | "ts") => self.package_type(path.parent()),
            _ => Ok(None),
        }
    }

    fn package_type(&mut self, folder: Option<&Path>) -> Result<Option<InputType>, String> {
        let Some(folder) = folder.filter(|folder| !folder.ends_with("node_modules")) else {
            return Ok(None);
        };
        if let Some(&known) = self.package_types.get(folder) {
            return Ok(known);
        }
        let manifest = folder.join("package.json");
        let found = match source::read(&manifest)
            .map(|text| serde_json::from_str::<serde_json::Value>(&text))
        {
            Err(_) => self.package_type(folder.parent())?,
            Ok(Err(error)) => {
                return Err(format!(
                    "Invalid package config {}: {error}",
                    manifest.display()
                ));
            }
            Ok(Ok(package)) => match package["type"].as_str() {
                Some("module") => Some(InputType::Module),
                Some("commonjs") => Some(InputType::CommonJs),
                _ => None,
            },
        };
        self.package_types.insert(folder.to_owned(), found);
        Ok(found)
    }
}

/// Takes a folder, a specifier, whether it is imported, and the file that asks. Gives a path, or
/// undefined if there is none.
pub(super) fn resolve_module(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (mut folder, mut specifier) = (args.text(vm, 0)?, args.text(vm, 1)?);
    // The resolver reads `?` and `#` as a URL would, but a folder may have them in its name.
    if let Some(slash) = specifier
        .rfind('/')
        .filter(|&slash| specifier.starts_with('/') && specifier[..slash].contains(['?', '#']))
    {
        (folder, specifier) = (
            specifier[..slash].to_owned(),
            format!(".{}", &specifier[slash..]),
        );
    }
    let rules = Rules {
        is_import: args.get(2).is_truthy(),
        is_typescript: args
            .optional_text(3)
            .is_some_and(|importer| is_typescript(importer.as_ref())),
    };
    let (code, message) = match state(vm)
        .resolver
        .resolve(folder.as_ref(), &specifier, rules)
    {
        Ok(path) => return path.to_value(vm),
        Err(
            ResolveError::NotFound(_)
            | ResolveError::ExtensionAlias(..)
            | ResolveError::Specifier(_),
        ) => return Ok(Value::UNDEFINED),
        Err(error @ ResolveError::PackagePathNotExported { .. }) => {
            ("ERR_PACKAGE_PATH_NOT_EXPORTED", error.to_string())
        }
        Err(error @ ResolveError::PackageImportNotDefined(..)) => {
            ("ERR_PACKAGE_IMPORT_NOT_DEFINED", error.to_string())
        }
        Err(ResolveError::Json(error)) => (
            "ERR_INVALID_PACKAGE_CONFIG",
            format!(
                "Invalid package config {}: {}",
                error.path.display(),
                error.message
            ),
        ),
        Err(error) => ("ERR_INVALID_MODULE_SPECIFIER", error.to_string()),
    };
    let error = vm.new_error(Intrinsic::ErrorPrototype, &message);
    let code = vm.string(code);
    error.put(vm, name!("code"), code, Attributes::DEFAULT);
    Err(vm.throw(error))
}
