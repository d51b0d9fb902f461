//! The saved bytecode of one script.
//!
//! It is the script's header and the count of saved functions; then for each, by ascending id, its
//! id and where its template ends; then the templates. A function is decoded when it is first
//! called, so loading costs the same however large the script is.

use std::cell::OnceCell;
use std::rc::Rc;

use tickscope_bytecode::{
    CompileError, CompiledScript, Compiler, Constant, FunctionId, FunctionTemplate, ScriptHeader,
    SourceInput,
};

use super::{Blob, records};

const ENTRY_SIZE: usize = 8;

/// A script whose source is parsed only if a function is called that was not saved.
pub struct SavedCode {
    header: ScriptHeader,
    index: Blob,
    templates: Blob,
    source: SourceInput,
    compiler: Rc<dyn Compiler>,
    parsed: OnceCell<Result<Rc<dyn CompiledScript>, CompileError>>,
}

impl SavedCode {
    /// The bytes must have been encoded from this same source.
    pub fn open(bytes: Blob, source: &SourceInput, compiler: Rc<dyn Compiler>) -> Option<Self> {
        let ((header, count), rest) =
            postcard::take_from_bytes::<(ScriptHeader, u32)>(&bytes).ok()?;
        let index_start = bytes.len() - rest.len();
        let index_end = index_start + count as usize * ENTRY_SIZE;
        Some(Self {
            header,
            index: bytes.slice(index_start..index_end)?,
            templates: bytes.slice(index_end..bytes.len())?,
            source: source.clone(),
            compiler,
            parsed: OnceCell::new(),
        })
    }

    /// Compiles and encodes every function.
    pub fn encode_whole(code: &dyn CompiledScript) -> Result<Vec<u8>, CompileError> {
        let mut functions = Vec::new();
        let mut pending = vec![code.header().top_level.id];
        while let Some(id) = pending.pop() {
            let template = code.function(id)?;
            pending.extend(
                template
                    .constants
                    .iter()
                    .filter_map(|constant| match constant {
                        Constant::Closure(closure) => Some(closure.header.id),
                        _ => None,
                    }),
            );
            functions.push((id.0, encoded(&template)));
        }
        Ok(assemble(code.header(), functions))
    }

    /// Encodes the functions in `used`, and those that `code` has saved already.
    pub fn encode_used(
        code: &dyn CompiledScript,
        used: &[(FunctionId, Rc<FunctionTemplate>)],
    ) -> Vec<u8> {
        let ids = 0..code.header().function_count;
        let saved = ids.filter_map(|id| Some((id, code.saved(FunctionId(id))?.to_vec())));
        let new = used.iter().filter(|(id, _)| code.saved(*id).is_none());
        assemble(
            code.header(),
            saved
                .chain(new.map(|(id, template)| (id.0, encoded(template))))
                .collect(),
        )
    }
}

fn encoded(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data can always be serialised")
}

fn assemble(header: &ScriptHeader, mut functions: Vec<(u32, Vec<u8>)>) -> Vec<u8> {
    functions.sort_unstable_by_key(|&(id, _)| id);
    functions.dedup_by_key(|&mut (id, _)| id);
    let mut bytes = encoded(&(header, functions.len() as u32));
    let mut end = 0;
    for (id, template) in &functions {
        end += template.len() as u32;
        bytes.extend([*id, end].into_iter().flat_map(u32::to_le_bytes));
    }
    for (_, template) in &functions {
        bytes.extend_from_slice(template);
    }
    bytes
}

impl CompiledScript for SavedCode {
    fn header(&self) -> &ScriptHeader {
        &self.header
    }

    fn function(&self, id: FunctionId) -> Result<FunctionTemplate, CompileError> {
        if let Some(template) = self
            .saved(id)
            .and_then(|bytes| postcard::from_bytes(bytes).ok())
        {
            return Ok(template);
        }
        let parsed = self
            .parsed
            .get_or_init(|| self.compiler.compile(&self.source));
        parsed.clone()?.function(id)
    }

    fn saved(&self, id: FunctionId) -> Option<&[u8]> {
        let entries: &[[u8; ENTRY_SIZE]] = self.index.as_chunks().0;
        let fields = |entry: &[u8; ENTRY_SIZE]| records::<2>(entry).next().unwrap_or_default();
        let place = entries
            .binary_search_by_key(&id.0, |entry| fields(entry)[0])
            .ok()?;
        let start = place
            .checked_sub(1)
            .map_or(0, |previous| fields(&entries[previous])[1]);
        self.templates
            .get(start as usize..fields(&entries[place])[1] as usize)
    }
}
