//! The source files of a build, and locations in them.

mod diagnostics;
pub mod encoding;
mod suggestions;

pub(crate) use diagnostics::{Error, Log, Result, fail};

pub(crate) use suggestions::suggest_name;

use bumpalo::Bump;
use std::borrow::Cow;

/// A range of byte offsets into the concatenation of all files of one [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// A file's text after line splicing and trigraph replacement.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    /// The offset of its first byte in [`Sources`].
    pub base: u32,
}

pub struct Sources<'a> {
    arena: &'a Bump,
    files: Vec<File<'a>>,
}

struct File<'a> {
    text: Text<'a>,
    line_starts: Vec<u32>,
    /// The `#line` directives: the index of the first affected line, its file name and its line number.
    line_directives: Vec<(usize, &'a str, u32)>,
}

/// One source line, with the file name and number that `#line` directives assign to it.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub file: &'a str,
    pub number: u32,
    pub text: Text<'a>,
}

impl<'a> Sources<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, files: Vec::new() }
    }

    pub fn add_file(&mut self, name: &'a str, first_line: u32, text: &str) -> Text<'a> {
        let base = self.files.last().map_or(0, |file| file.text.base + file.text.text.len() as u32 + 1);
        let text = replace_trigraphs(text.trim_start_matches('\u{feff}'));
        let mut joined = String::with_capacity(text.len() + 1);
        let mut line_starts = Vec::new();
        for line in text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r')) {
            line_starts.push(base + joined.len() as u32);
            match line.trim_end_matches([' ', '\t']).strip_suffix('\\') {
                Some(start) => joined.push_str(start),
                None => joined.extend([line, "\n"]),
            }
        }
        let text = Text { text: self.arena.alloc_str(&joined), base };
        self.files.push(File { text, line_starts, line_directives: vec![(0, name, first_line)] });
        text
    }

    /// Renumbers the lines after the one that contains `position`.
    pub fn apply_line_directive(&mut self, position: u32, name: Option<&'a str>, number: u32) {
        let name = name.unwrap_or(self.get_line(position).file);
        let (file, index) = self.find_line_index(position);
        self.files[file].line_directives.push((index + 1, name, number));
    }

    pub fn get_line(&self, position: u32) -> Line<'a> {
        let (file, index) = self.find_line_index(position);
        let File { text: Text { text, base }, line_starts, line_directives } = &self.files[file];
        let (first, file, number) =
            line_directives[line_directives.partition_point(|directive| directive.0 <= index) - 1];
        let start = line_starts[index];
        let end = line_starts.get(index + 1).map_or(text.len(), |end| (end - base) as usize);
        let text = Text { text: &text[(start - base) as usize..end], base: start };
        Line { file, number: number.saturating_add((index - first) as u32), text }
    }

    fn find_line_index(&self, position: u32) -> (usize, usize) {
        let file = self.files.partition_point(|file| file.text.base <= position) - 1;
        (file, self.files[file].line_starts.partition_point(|&start| start <= position) - 1)
    }
}

fn replace_trigraphs(text: &str) -> Cow<'_, str> {
    if !text.contains("??") {
        return text.into();
    }
    let pairs = "=(/)'<!>-".chars().zip(["#", "[", "\\", "]", "^", "{", "|", "}", "~"]);
    pairs.fold(text.to_string(), |text, (last, replacement)| text.replace(&format!("??{last}"), replacement)).into()
}
