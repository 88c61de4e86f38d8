//! Errors and warnings, and the build log that shows each with its source line.

use super::{Sources, Span};
use crate::{BuildError, Options, Output, encode_source, limits};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

#[derive(Debug)]
pub struct Error(Box<(Span, String)>);

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(span: Span, message: String) -> Self {
        Self(Box::new((span, message)))
    }
}

/// Returns an error at a span, with a formatted message.
macro_rules! fail {
    ($span:expr, $($message:tt)+) => {
        return Err($crate::source::Error::new($span, format!($($message)+)))
    };
}
pub(crate) use fail;

#[derive(Default)]
pub struct Log {
    entries: Vec<(Level<'static>, Span, String)>,
    has_failed: bool,
    error_count: usize,
    dependent_error_count: usize,
}

impl Log {
    pub fn warn(&mut self, options: &Options, span: Span, message: String) {
        if options.suppresses_warnings {
            return;
        }
        self.has_failed |= options.warnings_are_errors;
        if self.entries.len() < limits::MAX_WARNINGS {
            let level = if options.warnings_are_errors { Level::ERROR } else { Level::WARNING };
            self.entries.push((level, span, message));
        }
    }

    /// Records an error that the parser recovers from. It is omitted unless it is independent of the earlier ones.
    pub fn add_error(&mut self, Error(error): Error, is_independent: bool) -> Result<()> {
        let (span, message) = *error;
        *if is_independent { &mut self.error_count } else { &mut self.dependent_error_count } += 1;
        if self.error_count > limits::MAX_ERRORS || self.dependent_error_count > limits::MAX_DEPENDENT_ERRORS {
            fail!(span, "too many errors; the rest of the program is not checked");
        }
        self.entries.extend(is_independent.then_some((Level::ERROR, span, message)));
        Ok(())
    }

    pub fn has_errors(&self) -> bool {
        self.error_count > 0
    }

    /// `result` has no value if an error has been recorded.
    pub fn finish<T>(
        mut self,
        sources: &Sources,
        result: Result<Option<T>>,
    ) -> std::result::Result<Output<T>, BuildError> {
        let value = result.map_err(|Error(error)| self.entries.push((Level::ERROR, error.0, error.1))).ok().flatten();
        let log = self
            .entries
            .into_iter()
            .map(|(level, span, text)| render_diagnostic(sources, level, span, &text))
            .collect();
        match value {
            Some(value) if !self.has_failed => Ok(Output { value, log }),
            _ => Err(BuildError { log }),
        }
    }
}

fn render_diagnostic(sources: &Sources, level: Level, span: Span, message: &str) -> String {
    let line = sources.get_line(span.start);
    let text = line.text.text.trim_end();
    let start = text.floor_char_boundary((span.start - line.text.base) as usize);
    let end = text.ceil_char_boundary((span.end - line.text.base) as usize);
    // A generated line can be megabytes long, so only the part around the span is rendered.
    let (from, to) = (text.floor_char_boundary(start.saturating_sub(1000)), text.ceil_char_boundary(start + 1000));
    let snippet = Snippet::source(&text[from..to])
        .path(line.file)
        .line_start(line.number as usize)
        .annotation(AnnotationKind::Primary.span(start - from..end.min(to) - from));
    let message = &message[..message.floor_char_boundary(1000)];
    let rendered = Renderer::plain().render(&[level.primary_title(message).element(snippet)]) + "\n";
    // Bindings decode the log as UTF-8, so it shows a byte of another encoding as U+FFFD.
    String::from_utf8_lossy(&encode_source(&rendered)).into_owned()
}
