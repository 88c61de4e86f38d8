//! A driver reads headers only from files, so those that the application supplies are written to a directory for one
//! build.

use clove_runtime::{Headers, Result, ensure, error};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use tempfile::TempDir;

/// Bounds the search, since each header may include new ones.
const MAX_HEADER_COUNT: usize = 4096;

/// The application's headers that one build needs. Each is looked up once.
pub struct HeaderSet<'a> {
    lookup: Option<&'a Headers>,
    texts: RefCell<BTreeMap<PathBuf, Option<String>>>,
}

impl<'a> HeaderSet<'a> {
    pub fn new(lookup: Option<&'a Headers>) -> Self {
        Self { lookup, texts: RefCell::default() }
    }

    /// Returns the text of the header `name`, and adds it to the set.
    pub fn load(&self, name: &str) -> Option<String> {
        let (path, lookup) = (normalize(Path::new(name))?, self.lookup?);
        let find = |path: &PathBuf| lookup(name).or_else(|| lookup(path.to_str().filter(|&path| path != name)?));
        self.texts.borrow_mut().entry(path).or_insert_with_key(find).clone()
    }

    /// Returns the header that the one at `includer` means by `name`, in the CPU device's order of search.
    fn resolve(&self, includer: &Path, name: &str) -> Option<(PathBuf, String)> {
        let candidates = [includer.parent().unwrap_or(includer).join(name), name.into()];
        candidates.iter().find_map(|path| Some((normalize(path)?, self.load(path.to_str()?)?)))
    }

    /// Loads the headers that `source` includes by a literal name, directly or not, whether or not the preprocessor
    /// will reach them. Returns whether that covers every `#include`.
    pub fn load_includes(&self, source: &str) -> Result<bool> {
        let (mut worklist, mut visited) = (vec![(PathBuf::new(), source.to_owned())], BTreeSet::new());
        let mut is_complete = true;
        while let Some((path, text)) = worklist.pop() {
            for operand in text.lines().filter_map(|line| parse_directive(line)?.strip_prefix("include")) {
                match parse_header_name(operand).and_then(|name| self.resolve(&path, name)) {
                    Some(header) => worklist.extend(visited.insert(header.0.clone()).then_some(header)),
                    None => is_complete = false,
                }
            }
            let is_bounded = visited.len() <= MAX_HEADER_COUNT;
            ensure!(is_bounded, BUILD_PROGRAM_FAILURE, "a program has at most {MAX_HEADER_COUNT} headers");
        }
        Ok(is_complete)
    }

    pub fn list(&self) -> Vec<(PathBuf, String)> {
        self.texts.borrow().iter().filter_map(|(path, text)| Some((path.clone(), text.clone()?))).collect()
    }

    /// Returns a new directory with the loaded headers, or `None` if there are none.
    pub fn write_to_directory(&self) -> Result<Option<TempDir>> {
        let headers = self.list();
        let write = || {
            let directory = tempfile::tempdir()?;
            for (path, text) in &headers {
                let file = directory.path().join(path);
                file.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                let lines = text.split_inclusive('\n').map(|line| self.quote_include(path, line));
                std::fs::write(file, clove_clc::encode_source(&lines.collect::<String>()))?;
            }
            std::io::Result::Ok(directory)
        };
        let directory = (!headers.is_empty()).then(write).transpose();
        directory.map_err(|cause| error!(OUT_OF_HOST_MEMORY, "failed to write the headers for the driver: {cause}"))
    }

    /// Turns `#include <name>` into `#include "name"`, because a driver searches the includer's directory only for that
    /// form.
    fn quote_include(&self, includer: &Path, line: &str) -> String {
        let name = parse_directive(line).and_then(|directive| parse_header_name(directive.strip_prefix("include")?));
        match name.filter(|name| self.resolve(includer, name).is_some()) {
            Some(name) => line.replacen(&format!("<{name}>"), &format!("\"{name}\""), 1),
            None => line.into(),
        }
    }
}

/// Returns what follows the `#` of a preprocessor directive.
pub fn parse_directive(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start())
}

fn parse_header_name(operand: &str) -> Option<&str> {
    Some(operand.trim_start().strip_prefix(['"', '<'])?.split_once(['"', '>'])?.0)
}

/// Returns `None` unless `path` names a file within the directory that it is relative to.
fn normalize(path: &Path) -> Option<PathBuf> {
    let normal = clove_clc::normalize_path(path);
    matches!(normal.components().next(), Some(Component::Normal(_))).then_some(normal)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    #[test]
    fn headers_are_followed_once_and_stay_in_the_directory() {
        let lookup: Headers = Arc::new(|name| {
            assert!(normalize(Path::new(name)).is_some(), "{name}");
            let text = "#include \"a.h\"\n # include <./in/b.h>\n#include \"../../c.h\"\n#include \"/d.h\"";
            ["a.h", "in/b.h"].contains(&name).then(|| text.into())
        });
        let headers = HeaderSet::new(Some(&lookup));
        assert!(
            headers.load_includes("kernel void k() {}").unwrap() && headers.write_to_directory().unwrap().is_none()
        );
        assert!(!headers.load_includes("#include \"a.h\"").unwrap());
        let directory = headers.write_to_directory().unwrap().unwrap();
        assert!(["a.h", "in/b.h"].iter().all(|name| directory.path().join(name).is_file()));
    }
}
