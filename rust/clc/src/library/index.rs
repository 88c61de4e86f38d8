//! The index of the library's items, which is built in one pass over the lines, without lexing.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::sync::LazyLock;

macro_rules! files {
    ($($name:literal)+) => {
        [$((concat!("<library>/", $name, ".cl"), include_str!(concat!("../../library/", $name, ".cl")))),+]
    };
}

const FILES: &[(&str, &str)] = &files!(
    "arithmetic" "async_copy" "atomic" "atomic_c11" "bits" "clang" "common" "conversion" "exponential" "geometric"
    "image" "image_format" "image_sampling" "integer" "logarithm" "native" "polynomials" "power" "relational" "relaxed"
    "representation" "special" "sub_group" "trigonometry" "work_group" "work_item"
    // Last, so that a tie between overloads never goes to `half`.
    "half"
);

static INDEX: LazyLock<FxHashMap<Cow<str>, SmallVec<Item, 1>>> = LazyLock::new(|| {
    let mut index: FxHashMap<_, SmallVec<_, _>> = FxHashMap::with_capacity_and_hasher(800, Default::default());
    for &(file, text) in FILES {
        scan_file(file, text, |name, item| index.entry(name).or_default().push(item));
    }
    index
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Variable,
    Record,
    Macro,
}

pub struct Item {
    kind: ItemKind,
    pub file: &'static str,
    pub line: u32,
    /// Its `#for` and `#lift` lines.
    pub header: &'static str,
    /// What replaces each `$` in the text: one of the words of its `#each` lines.
    pub word: &'static str,
    /// The definition, including any comments that follow it.
    pub text: &'static str,
}

impl Item {
    pub fn is_helper(&self) -> bool {
        self.text.starts_with("static ")
    }
}

pub fn find_items(name: &str, kind: ItemKind) -> impl Iterator<Item = &'static Item> + use<> {
    INDEX.get(name).into_iter().flatten().filter(move |item| item.kind == kind)
}

pub fn list_names() -> impl Iterator<Item = &'static str> {
    INDEX.keys().map(|name| &**name)
}

/// Returns whether programs can call a built-in function named `name`.
pub fn has_function(name: &str) -> bool {
    find_items(name, ItemKind::Function).any(|item| !item.is_helper())
}

pub fn get_macro_definition(name: &str) -> Option<&'static str> {
    find_items(name, ItemKind::Macro).next().map(|item| item.text)
}

fn scan_file(file: &'static str, text: &'static str, mut add: impl FnMut(Cow<'static, str>, Item)) {
    let mut position = 0;
    let lines = text.split_inclusive('\n').zip(1..).map(|(line, number)| {
        position += line.len();
        (position - line.len(), line, number)
    });
    let mut starts = lines.filter(|(_, line, _)| !line.starts_with([' ', '\n', '}', '/'])).peekable();
    let mut header_start = None;
    while let Some((start, first_line, line)) = starts.next() {
        if ["#for", "#lift", "#each"].iter().any(|start| first_line.starts_with(start)) {
            header_start.get_or_insert(start);
            continue;
        }
        let (kind, name) = match first_line.strip_prefix("#define ") {
            Some(rest) => (ItemKind::Macro, rest.split([' ', '(']).next()),
            None => {
                let end = first_line.find(['(', '[', '=', '{']).expect("an item's first line has its name");
                let kind = match first_line.as_bytes()[end] {
                    b'(' => ItemKind::Function,
                    b'{' => ItemKind::Record,
                    _ => ItemKind::Variable,
                };
                (kind, first_line[..end].trim_end().rsplit([' ', '*']).next())
            }
        };
        let header = &text[header_start.take().unwrap_or(start)..start];
        let text = &text[start..starts.peek().map_or(text.len(), |next| next.0)];
        let name = name.unwrap_or_default();
        for word in header.lines().filter_map(|line| line.strip_prefix("#each ")).flat_map(|words| words.split(' ')) {
            add(name.replace('$', word).into(), Item { kind, file, line, header, word, text });
        }
        if !name.contains('$') {
            add(name.into(), Item { kind, file, line, header, word: "", text });
        }
    }
}
