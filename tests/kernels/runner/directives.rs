//! Parses the `//>` directives of a kernel file.

use crate::data::Data;
use crate::image::{self, Image};
use anyhow::{Context, Result, bail};
use clove_ir::Range;

#[derive(Default)]
pub struct Directives {
    pub options: String,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    /// The initial contents of each buffer and image.
    pub memories: Vec<Vec<u8>>,
    pub launches: Vec<TestLaunch>,
}

/// A launch and its expectations.
pub struct TestLaunch {
    pub kernel: String,
    pub range: Range,
    pub arguments: Vec<(String, ArgumentValue)>,
    pub expected: Vec<Expected>,
    pub printed: Vec<String>,
    pub fault: Vec<String>,
}

/// An argument. A `usize` is an index into [`Directives::memories`].
pub enum ArgumentValue {
    Bytes(Vec<u8>),
    Buffer(usize),
    Null,
    Local(u64),
    Image(usize, Image),
}

pub struct Expected {
    pub name: String,
    pub memory: usize,
    pub data: Data,
    pub tolerance: u64,
}

impl Directives {
    pub fn parse(source: &str) -> Result<Self> {
        let mut lines: Vec<(usize, String)> = Vec::new();
        for (index, line) in source.lines().enumerate() {
            let Some(text) = line.trim_start().strip_prefix("//>").map(str::trim_start) else { continue };
            match (text.strip_prefix("..."), lines.last_mut()) {
                (Some(more), Some((_, directive))) => directive.push_str(more),
                _ => lines.push((index + 1, text.into())),
            }
        }
        let mut directives = Self::default();
        for (line, directive) in lines {
            directives.add_directive(&directive).with_context(|| format!("line {line}"))?;
        }
        Ok(directives)
    }

    fn add_directive(&mut self, directive: &str) -> Result<()> {
        let text = directive.split_once(' ').map_or("", |(_, text)| text).to_owned();
        match &directive.split_whitespace().collect::<Vec<_>>()[..] {
            [name, "=", value @ ..] => {
                let value = self.parse_argument(value)?;
                self.current_launch()?.arguments.push((name.to_string(), value));
            }
            ["options", ..] => self.options = text,
            ["error", _, ..] => self.errors.push(text),
            ["warning", _, ..] => self.warnings.push(text),
            ["prints", ..] => self.current_launch()?.printed.push(text),
            ["fault", _, ..] => self.current_launch()?.fault.push(text),
            ["launch", kernel, range @ ..] => self.launches.push(TestLaunch::new(kernel, range)?),
            ["expect", name, "=", data @ .., "within", tolerance, "ulp"] => {
                self.add_expectation(name, data, tolerance.parse()?)?
            }
            ["expect", name, "=", data @ ..] => self.add_expectation(name, data, 0)?,
            _ => bail!("`{directive}` is not a directive"),
        }
        Ok(())
    }

    fn current_launch(&mut self) -> Result<&mut TestLaunch> {
        self.launches.last_mut().context("a `launch` must come first")
    }

    fn parse_argument(&mut self, words: &[&str]) -> Result<ArgumentValue> {
        Ok(match words {
            ["null"] => ArgumentValue::Null,
            ["local", bytes] => ArgumentValue::Local(bytes.parse()?),
            ["sampler", settings @ ..] => ArgumentValue::Bytes(image::parse_sampler(settings)?.to_le_bytes().into()),
            ["image", size, order, ty, pixels @ ..] => {
                ArgumentValue::Image(self.add_memory(pixels)?, Image::new(parse_sizes(size, 1)?, order, ty)?)
            }
            [ty, ..] if ty.contains('[') => ArgumentValue::Buffer(self.add_memory(words)?),
            ["same", _] => ArgumentValue::Buffer(self.add_memory(words)?),
            _ => ArgumentValue::Bytes(parse_joined_lists(words)?),
        })
    }

    fn add_memory(&mut self, words: &[&str]) -> Result<usize> {
        if let ["same", name] = words {
            return self.find_memory(name);
        }
        self.memories.push(parse_joined_lists(words)?);
        Ok(self.memories.len() - 1)
    }

    /// Returns the index of the buffer or image that was last passed as the argument `name`.
    pub fn find_memory(&self, name: &str) -> Result<usize> {
        match self.launches.iter().flat_map(|test_launch| &test_launch.arguments).rfind(|argument| argument.0 == name) {
            Some((_, ArgumentValue::Buffer(memory) | ArgumentValue::Image(memory, _))) => Ok(*memory),
            _ => bail!("{name} is not a buffer or an image"),
        }
    }

    fn add_expectation(&mut self, name: &str, data: &[&str], tolerance: u64) -> Result<()> {
        let expected =
            Expected { name: name.into(), memory: self.find_memory(name)?, data: Data::parse(data)?, tolerance };
        self.current_launch()?.expected.push(expected);
        Ok(())
    }
}

impl TestLaunch {
    /// With no `words`, the range is one work-item.
    pub fn new(kernel: &str, words: &[&str]) -> Result<Self> {
        let (global, settings) = words.split_first().unwrap_or((&"1", &[]));
        let dimensions = global.split('x').count() as u32;
        let mut range = Range { dimensions, offset: [0; 3], global: parse_sizes(global, 1)?, local: None };
        for setting in settings.chunks(2) {
            match setting {
                ["local", size] => range.local = Some(parse_sizes(size, 1)?),
                ["offset", offset] => range.offset = parse_sizes(offset, 0)?,
                _ => bail!("expected `local` or `offset` and its numbers, not {setting:?}"),
            }
        }

        Ok(Self { kernel: kernel.into(), range, arguments: vec![], expected: vec![], printed: vec![], fault: vec![] })
    }
}

/// Returns the bytes of lists that are joined by `+`.
fn parse_joined_lists(words: &[&str]) -> Result<Vec<u8>> {
    let parts = words.split(|&word| word == "+").map(|part| Ok(Data::parse(part)?.bytes()));
    Ok(parts.collect::<Result<Vec<_>>>()?.concat())
}

/// Parses `8`, `8x4` or `8x4x2`.
fn parse_sizes(word: &str, default: u64) -> Result<[u64; 3]> {
    let mut sizes = [default; 3];
    for (index, number) in word.split('x').enumerate() {
        *sizes.get_mut(index).context("a range has at most three dimensions")? = number.parse()?;
    }
    Ok(sizes)
}
