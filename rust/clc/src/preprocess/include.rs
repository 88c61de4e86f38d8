//! Header search: the caller's headers, then the including file's directory, then the `-I` directories.

use super::{Preprocessor, check_encoding, check_size, spell_tokens};
use crate::lex::{Kind, Token};
use crate::source::{Error, Result, Span, fail};
use crate::{decode_source, limits};
use std::fs::File;
use std::io::Read;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

/// The size that each inclusion adds to its text's, so that the size limit also bounds empty headers.
const BYTES_PER_INCLUSION: usize = 1024;

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn include_header(&mut self, span: Span, operand: &[Token<'a>]) -> Result<()> {
        let is_literal = operand.first().is_some_and(|first| first.kind != Kind::Identifier);
        let operand = if is_literal { operand.to_vec() } else { self.expand_all(operand, span)? };
        let name = parse_header_name(&operand, span)?;
        let span = operand[0].span;
        if self.files.len() > limits::MAX_INCLUDE_DEPTH {
            fail!(span, "headers are nested deeper than the limit of {}", limits::MAX_INCLUDE_DEPTH);
        }
        let Some((path, text)) = self.find_header(&name, span)? else { fail!(span, "header '{name}' not found") };
        self.bytes_read += text.len() + BYTES_PER_INCLUSION;
        check_size(self.bytes_read, span)?;
        check_encoding(&text, &format!("the header '{name}'"), span)?;
        if !self.included_once.contains(&path) {
            let text = self.sources.add_file(self.arena.alloc_str(&path.to_string_lossy()), 1, &text);
            self.push_file(text, path);
        }
        Ok(())
    }

    pub(super) fn find_header(&mut self, name: &str, span: Span) -> Result<Option<(PathBuf, String)>> {
        self.bytes_read += BYTES_PER_INCLUSION;
        check_size(self.bytes_read, span)?;
        let sibling = self.current_file().path.parent().unwrap_or(Path::new("")).join(name);
        let mut names = vec![normalize_path(&sibling), PathBuf::from(name)];
        names.dedup();
        if let Some(found) = names.into_iter().find_map(|path| Some((path.clone(), (self.headers)(path.to_str()?)?))) {
            return Ok(Some(found));
        }
        let search_paths = self.options.include_paths.iter().map(|directory| directory.join(name));
        let Some(path) = [sibling].into_iter().chain(search_paths).chain([name.into()]).find(|path| path.is_file())
        else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        let path = File::open(&path)
            .and_then(|file| file.take(limits::MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .and_then(|_| path.canonicalize())
            .map_err(|error| Error::new(span, format!("cannot read '{}': {error}", path.display())))?;
        Ok(Some((path, decode_source(&bytes))))
    }
}

pub fn parse_header_name(operand: &[Token], span: Span) -> Result<String> {
    match (operand, operand.iter().position(|token| token.text == ">")) {
        ([Token { kind: Kind::String, text, .. }, ..], _) => Ok(text[1..text.len() - 1].into()),
        ([Token { text: "<", .. }, ..], Some(close)) => Ok(spell_tokens(&operand[1..close])),
        _ => fail!(span, "expected \"name\" or <name>"),
    }
}

/// Resolves `.` and `..` lexically, for a header that is not a file. Its name has slashes on every system.
pub fn normalize_path(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components().filter(|&component| component != Component::CurDir) {
        if component == Component::ParentDir && normal.file_name().is_some() {
            normal.pop();
        } else {
            normal.push(component);
        }
    }
    normal.to_string_lossy().replace(MAIN_SEPARATOR, "/").into()
}
