//! The options of a build, a compilation or a link.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidOption(String);

bitflags::bitflags! {
    /// The warnings that are off by default. `-Wall` has them all.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Warnings: u8 {
        const UNINITIALIZED = 1;
        const PARENTHESES = 2;
        const RETURN_TYPE = 4;
    }
}

impl Warnings {
    pub(crate) fn get_option_name(self) -> String {
        self.iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-")).collect()
    }

    /// A name that only other compilers know stands for none.
    fn from_option_name(name: &str) -> Self {
        Self::all().iter().filter(|kind| name == "all" || kind.get_option_name() == name).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `-create-library`
    pub create_library: bool,
    /// The `-clove-` options for the back end, which rejects those that it does not know.
    pub device_options: Vec<String>,
    /// `-clove-bounds=zero`
    pub zero_out_of_bounds: bool,
    /// The `#define` and `#undef` directives equivalent to `-D` and `-U`.
    pub(crate) directives: Vec<String>,
    pub(crate) include_paths: Vec<PathBuf>,
    /// The value of `__OPENCL_C_VERSION__`.
    pub(crate) version: Option<u32>,
    pub(crate) warnings: Warnings,
    pub(crate) suppresses_warnings: bool,
    pub(crate) warnings_are_errors: bool,
    pub(crate) single_precision_constants: bool,
    pub(crate) requires_uniform_groups: bool,
    pub(crate) enables_mad: bool,
    pub(crate) relaxes_math: bool,
    pub(crate) flushes_denormals: bool,
    /// The tuning options of other vendors.
    pub(crate) foreign_options: Vec<String>,
}

/// Options that only permit an optimization, or request the default behavior. JavaCL and ClearCL send
/// `-cl-no-signed-zero`.
const IGNORED_OPTIONS: &str = "-cl-fp32-correctly-rounded-divide-sqrt -cl-opt-disable -cl-no-signed-zeros \
    -cl-no-signed-zeroes -cl-no-signed-zero -cl-finite-math-only -cl-strict-aliasing \
    -cl-no-subgroup-ifp -cl-kernel-arg-info -enable-link-options -g -O0 -O1 -O2 -O3";

/// Programs written for a GPU pass such options to any device.
const FOREIGN_PREFIXES: [&str; 13] = [
    "-cl-nv-",
    "-nv-",
    "-cl-intel-",
    "-ze-",
    "-cl-amd-",
    "-fbin-",
    "-fno-bin-",
    "-save-temps",
    "-cl-arm-",
    "-fkernel-",
    "-fno-kernel-",
    "-cl-qcom-",
    "-qcom-",
];

impl Options {
    /// Parses the options that a caller passes: shell syntax, except that a character constant in the value of a `-D`
    /// keeps its quotes.
    pub fn parse(text: &str) -> Result<Self, InvalidOption> {
        Self::parse_shell_syntax(&Self::to_shell_syntax(text))
    }

    /// Converts a caller's options to plain shell syntax, which is what program binaries store.
    pub fn to_shell_syntax(text: &str) -> String {
        let (mut converted, mut rest) = (String::new(), text);
        // `in_value` is true after the unquoted `=` of a `-D`. An option that has used `'` as a shell quote has no
        // character constants, so that the shell's own way to write an apostrophe, `'\''`, still works.
        let (mut option_start, mut in_value, mut has_shell_quote) = (0, false, false);
        let mut open_quote = None;
        while let Some(character) = rest.chars().next() {
            let mut length = character.len_utf8();
            match (open_quote, character) {
                (None, '\'')
                    if let (true, Some(constant)) = (in_value && !has_shell_quote, match_character_constant(rest)) =>
                {
                    converted.push_str(&quote_word(constant));
                    rest = &rest[constant.len()..];
                    continue;
                }
                // Where backslashes separate directories, a path keeps them.
                (None | Some('"'), '\\')
                    if std::path::is_separator(character)
                        && converted[option_start..].starts_with("-I")
                        && !rest.starts_with("\\'") =>
                {
                    converted.push('/');
                    rest = &rest[length..];
                    continue;
                }
                (None | Some('"'), '\\') => length = rest.ceil_char_boundary(2),
                (None, '\'') => (open_quote, has_shell_quote) = (Some(character), true),
                (None, '"') => open_quote = Some(character),
                (None, '=') => in_value = converted[option_start..].starts_with("-D"),
                (None, ' ' | '\t' | '\n') if !matches!(converted[option_start..].trim_end(), "-D" | "-I") => {
                    (option_start, in_value, has_shell_quote) = (converted.len() + 1, false, false);
                }
                (Some(quote), _) if quote == character => open_quote = None,
                _ => {}
            }
            converted.push_str(&rest[..length]);
            rest = &rest[length..];
        }
        converted
    }

    /// Converts options that were stored in plain shell syntax to a text that [`Self::parse`] reads the same way.
    /// Returns them unchanged if they already are such a text, or are not valid shell syntax.
    pub fn from_shell_syntax(text: &str) -> String {
        match shlex::split(text) {
            Some(words) if shlex::split(&Self::to_shell_syntax(text)).as_ref() != Some(&words) => {
                words.iter().map(|word| quote_word(word)).collect::<Vec<_>>().join(" ")
            }
            _ => text.into(),
        }
    }

    /// Parses options in plain shell syntax.
    pub fn parse_shell_syntax(text: &str) -> Result<Self, InvalidOption> {
        let words = shlex::split(text).ok_or(InvalidOption("the options have an unterminated quote".into()))?;
        let mut words = words.into_iter();
        let mut options = Self::default();
        while let Some(word) = words.next() {
            let Some((flag @ ("-D" | "-U" | "-I"), attached)) = word.split_at_checked(2) else {
                options.add_flag(&word)?;
                continue;
            };
            let value = if attached.is_empty() { words.next() } else { Some(attached.into()) };
            let value = value.ok_or_else(|| InvalidOption(format!("the option '{flag}' requires a value")))?;
            let (name, body) = value.split_once('=').unwrap_or((&value, "1"));
            match flag {
                "-D" => options.directives.push(format!("#define {name} {body}").replace(['\n', '\r'], " ")),
                "-U" => options.directives.push(format!("#undef {name}")),
                _ => options.include_paths.push(value.into()),
            }
        }
        Ok(options)
    }

    /// Returns the options for a unit that has been built before, whose warnings must not make it fail now.
    pub fn without_optional_warnings(self) -> Self {
        Self { warnings: Warnings::empty(), ..self }
    }

    /// Removes the [options for the back end](Self::device_options) from text in plain shell syntax.
    pub fn remove_device_options(text: &str) -> String {
        let words = shlex::split(text).into_iter().flatten().filter(|word| !is_device_option(word));
        words.map(|word| quote_word(&word)).collect::<Vec<_>>().join(" ")
    }

    /// Returns whether there are generic pointers and global variables.
    pub(crate) fn is_version_2_or_later(&self) -> bool {
        self.version >= Some(200)
    }

    fn add_flag(&mut self, flag: &str) -> Result<(), InvalidOption> {
        match flag {
            "-cl-std=CL1.0" => self.version = Some(100),
            "-cl-std=CL1.1" => self.version = Some(110),
            "-cl-std=CL1.2" => self.version = Some(120),
            "-cl-std=CL2.0" => self.version = Some(200),
            "-cl-std=CL3.0" => self.version = Some(300),
            "-w" => self.suppresses_warnings = true,
            "-Werror" => self.warnings_are_errors = true,
            "-cl-single-precision-constant" => self.single_precision_constants = true,
            "-cl-uniform-work-group-size" => self.requires_uniform_groups = true,
            "-cl-mad-enable" => self.enables_mad = true,
            "-cl-denorms-are-zero" => self.flushes_denormals = true,
            "-cl-unsafe-math-optimizations" => (self.enables_mad, self.relaxes_math) = (true, true),
            "-cl-fast-relaxed-math" => {
                (self.enables_mad, self.relaxes_math) = (true, true);
                self.directives.push("#define __FAST_RELAXED_MATH__ 1".into());
            }
            "-create-library" => self.create_library = true,
            "-clove-bounds=zero" => self.zero_out_of_bounds = true,
            _ if is_device_option(flag) => self.device_options.push(flag.into()),
            _ if FOREIGN_PREFIXES.iter().any(|prefix| flag.starts_with(prefix)) => {
                self.foreign_options.push(flag.into())
            }
            _ if let Some(name) = flag.strip_prefix("-Wno-") => self.warnings -= Warnings::from_option_name(name),
            _ if let Some(name) = flag.strip_prefix("-W") => self.warnings |= Warnings::from_option_name(name),
            _ if IGNORED_OPTIONS.split(' ').any(|known| known == flag) => {}
            _ => return Err(InvalidOption(format!("unknown option '{flag}'"))),
        }
        Ok(())
    }
}

fn is_device_option(word: &str) -> bool {
    word.starts_with("-clove-") && !word.starts_with("-clove-bounds")
}

/// Returns the character constant that `text` starts with: one character or one escape sequence between apostrophes.
fn match_character_constant(text: &str) -> Option<&str> {
    let count_digits = |start: usize, radix| text[start..].chars().take_while(|digit| digit.is_digit(radix)).count();
    let end = match text.as_bytes() {
        [_, b'\'', ..] => return None,
        [_, b'\\', b'0'..=b'7', ..] => 2 + count_digits(2, 8),
        [_, b'\\', b'x', ..] => 3 + count_digits(3, 16),
        [_, b'\\', ..] => text.ceil_char_boundary(3),
        _ => text.ceil_char_boundary(2),
    };
    text[end..].starts_with('\'').then(|| &text[..=end])
}

/// Quotes a word where necessary. It uses double quotes, which drivers also accept, and never apostrophes.
fn quote_word(word: &str) -> String {
    if word.is_empty() || word.contains([' ', '\t', '\n', '\'', '"', '\\', '#']) {
        format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""))
    } else {
        word.into()
    }
}
