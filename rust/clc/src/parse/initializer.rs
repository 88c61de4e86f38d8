//! Initializers, flattened to values at offsets.

use super::Parser;
use crate::ast::{InitializerEntry, Node, Variable};
use crate::lex::Kind;
use crate::limits;
use crate::source::{Result, Span, fail};
use crate::types::{Qualified, Type};

/// An aggregate that is being initialized, and the index of its next member or element.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    ty: Type<'a>,
    offset: u64,
    index: u64,
}

impl<'a> Cursor<'a> {
    /// Returns a cursor at the start of the next member or element, or `None` if the aggregate is full.
    fn current(self) -> Option<Self> {
        let (ty, offset) = match self.ty {
            Type::Array(&element, length) if length.is_none_or(|length| self.index < length) => {
                (element, self.index.saturating_mul(element.size()?))
            }
            Type::Record(record) => {
                record.fields().get(self.index as usize).map(|field| (field.ty.ty, field.offset))?
            }
            _ => return None,
        };
        Some(Self { ty, offset: self.offset.saturating_add(offset), index: 0 })
    }

    fn advance(&mut self) {
        let is_union = matches!(self.ty, Type::Record(record) if record.is_union);
        self.index = if is_union { u64::MAX } else { self.index.saturating_add(1) };
    }
}

impl<'a> Parser<'a, '_> {
    /// Parses the initializer of `variable`, and completes its type if it is an array without a length.
    pub(super) fn parse_initializer(&mut self, variable: &Variable<'a>) -> Result<&'a [InitializerEntry<'a>]> {
        let declared = variable.ty.get();
        let start = Cursor { ty: declared.ty, offset: 0, index: 0 };
        let mut entries = Vec::new();
        let length = if self.next_is("{") || self.is_string_initializer(start.ty) {
            self.parse_string_or_list(start, &mut entries)?
        } else {
            let value = self.parse_assignment()?;
            self.push_entry(start, value, &mut entries).map(|()| 0)?
        };
        if let Type::Array(element, None) = declared.ty {
            variable.ty.set(Qualified { ty: Type::Array(element, Some(length)), ..declared });
        }
        self.check_limits(variable.ty.get().ty)?;
        self.sema.require_size(variable.ty.get().ty, variable.span)?;
        Ok(self.sema.arena.alloc_slice_copy(&entries))
    }

    fn is_string_initializer(&self, ty: Type) -> bool {
        let is_byte_array = matches!(ty, Type::Array(element, _) if element.is_integer() && element.size() == Some(1));
        is_byte_array && self.peek().kind == Kind::String
    }

    fn push_entry(
        &mut self,
        cursor: Cursor<'a>,
        value: Node<'a>,
        entries: &mut Vec<InitializerEntry<'a>>,
    ) -> Result<()> {
        if matches!(cursor.ty, Type::Array(..)) {
            fail!(value.span, "the initializer of an array requires braces");
        }
        let value = self.sema.convert_implicitly(value, cursor.ty)?;
        match value.as_compound_literal() {
            Some(parts) if cursor.ty.is_aggregate() && parts.iter().all(|part| part.value.is_static()) => {
                entries.extend(
                    parts
                        .iter()
                        .map(|part| InitializerEntry { offset: cursor.offset.saturating_add(part.offset), ..*part }),
                );
            }
            _ => entries.push(InitializerEntry { offset: cursor.offset, value }),
        }
        Ok(())
    }

    /// Parses a string literal or a braced list, and returns its element count.
    fn parse_string_or_list(&mut self, cursor: Cursor<'a>, entries: &mut Vec<InitializerEntry<'a>>) -> Result<u64> {
        let span = self.peek().span;
        if !self.eat("{") {
            return self.parse_string_initializer(cursor, entries);
        }
        if self.is_string_initializer(cursor.ty) {
            return Ok(self.parse_list("}", |this| this.parse_string_initializer(cursor, entries))?[0]);
        }
        if cursor.ty.is_aggregate() {
            let mut path = vec![cursor];
            let ends =
                self.with_nesting(|this| this.parse_list("}", |this| this.parse_list_element(&mut path, entries)))?;
            return Ok(ends.into_iter().max().unwrap_or(0));
        }
        let value = self.parse_braced_value(cursor.ty, span)?;
        self.push_entry(cursor, value, entries).map(|()| 1)
    }

    /// Parses a scalar or a vector after its opening brace.
    fn parse_braced_value(&mut self, ty: Type<'a>, span: Span) -> Result<Node<'a>> {
        let inner = if ty.is_vector() { ty.scalar().into() } else { ty };
        let item = |this: &mut Self| {
            if this.eat("{") { this.parse_braced_value(inner, span) } else { this.parse_assignment() }
        };
        match self.with_nesting(|this| this.parse_list("}", item))?[..] {
            ref parts if ty.is_vector() => self.sema.build_vector(ty, parts, true, span),
            [] => Ok(self.sema.build_constant(Type::INT, 0, span)),
            [first, ref excess @ ..] => {
                excess.first().inspect(|value| self.warn_excess_elements(value.span));
                Ok(first)
            }
        }
    }

    fn warn_excess_elements(&self, span: Span) {
        self.sema.warn(span, "excess elements in the initializer".into());
    }

    fn parse_string_initializer(
        &mut self,
        mut cursor: Cursor<'a>,
        entries: &mut Vec<InitializerEntry<'a>>,
    ) -> Result<u64> {
        let span = self.peek().span;
        if self.peek().kind != Kind::String {
            return self.fail_expected("'}'");
        }
        for byte in self.parse_string_literals()?.into_iter().chain([0]) {
            match cursor.current() {
                Some(Cursor { ty, offset, .. }) => {
                    entries.push(InitializerEntry { offset, value: self.sema.build_constant(ty, byte.into(), span) })
                }
                None if byte == 0 => {}
                None => {
                    self.warn_excess_elements(span);
                    break;
                }
            }
            cursor.advance();
        }
        Ok(cursor.index)
    }

    /// Parses one element of a list, and returns the length that the outermost aggregate needs for it. `path` leads
    /// through the aggregates whose braces are elided.
    fn parse_list_element(
        &mut self,
        path: &mut Vec<Cursor<'a>>,
        entries: &mut Vec<InitializerEntry<'a>>,
    ) -> Result<u64> {
        let (ranges, start) = (self.parse_designators(path)?, entries.len());
        let length = self.parse_designated_value(path, entries)?;
        for (extra_count, stride) in ranges.into_iter().rev() {
            let (span, count) = (self.peek().span, entries.len() - start);
            if (count as u64).saturating_mul(extra_count) > limits::MAX_TOKENS.saturating_sub(entries.len()) as u64 {
                fail!(span, "the ranges of the initializer have more than the limit of {} values", limits::MAX_TOKENS);
            }
            // The value is evaluated once, and the element that it was parsed for is the last of the range.
            entries[start..].iter_mut().for_each(|entry| {
                entry.value = if entry.value.is_static() { entry.value } else { self.sema.build_opaque(entry.value) }
            });
            for (step, index) in (1..=extra_count)
                .take_while(|_| count > 0)
                .flat_map(|step| (start..start + count).map(move |index| (step, index)))
            {
                entries.push(InitializerEntry {
                    offset: entries[index].offset.saturating_sub(step * stride),
                    ..entries[index]
                });
            }
        }
        Ok(length)
    }

    fn parse_designated_value(
        &mut self,
        path: &mut Vec<Cursor<'a>>,
        entries: &mut Vec<InitializerEntry<'a>>,
    ) -> Result<u64> {
        let span = self.peek().span;
        let mut value: Option<Node> = None;
        loop {
            let depth = path.len() - 1;
            let Some(cursor) = path[depth].current().filter(|cursor| !matches!(cursor.ty, Type::Array(_, None))) else {
                if depth == 0 {
                    self.warn_excess_elements(span);
                    match value {
                        None if self.next_is("{") => self.skip_balanced()?,
                        None => drop(self.parse_assignment()?),
                        Some(_) => {}
                    }
                    return Ok(0);
                }
                // Every later element of the outer array would be skipped too, and their number may be unbounded.
                if path[depth].index == 0 {
                    fail!(
                        span,
                        "'{}' starts with an array without a length, which cannot be initialized",
                        path[depth].ty
                    );
                }
                path.pop();
                path[depth - 1].advance();
                continue;
            };
            let has_elements = cursor.ty.is_aggregate() && cursor.ty.size() != Some(0);
            match value {
                None if self.next_is("{") || self.is_string_initializer(cursor.ty) => {
                    self.parse_string_or_list(cursor, entries)?;
                }
                None if has_elements && self.peek().kind == Kind::String => {
                    path.push(cursor);
                    continue;
                }
                None => {
                    value = Some(self.parse_assignment().and_then(|value| self.sema.to_rvalue(value))?);
                    continue;
                }
                Some(value) if has_elements && value.ty != cursor.ty => {
                    path.push(cursor);
                    continue;
                }
                Some(value) => self.push_entry(cursor, value, entries)?,
            }
            let length = path[0].index.saturating_add(1);
            path[depth].advance();
            return Ok(length);
        }
    }

    /// Returns, for each range such as `[2 ... 5]`, the number of its elements before the last, and their size.
    fn parse_designators(&mut self, path: &mut Vec<Cursor<'a>>) -> Result<Vec<(u64, u64)>> {
        let mut ranges = Vec::new();
        if !self.next_is(".") && !self.next_is("[") {
            return Ok(ranges);
        }
        let mut next = Some(path[0]);
        path.clear();
        while let Some(cursor) = next.filter(|_| self.next_is(".") || self.next_is("[")) {
            let token = self.next();
            match (token.text, cursor.ty) {
                ("[", Type::Array(element, length)) if length.is_some() || path.is_empty() => {
                    let first = self.parse_count()?;
                    let index = if self.eat("...") { self.parse_count()? } else { first };
                    if index < first {
                        fail!(token.span, "the range from {first} to {index} is empty");
                    }
                    ranges.extend((index > first).then_some((index - first, element.size().unwrap_or(0))));
                    self.expect("]")?;
                    next = path.push_mut(Cursor { index, ..cursor }).current();
                    if next.is_none() {
                        fail!(token.span, "'{}' has no element {index}", cursor.ty);
                    }
                }
                (".", Type::Record(record)) => {
                    let name = self.parse_name()?;
                    let Some(steps) = record.find_field(name.text) else {
                        fail!(
                            name.span,
                            "'{}' has no member '{}'{}",
                            cursor.ty,
                            name.text,
                            record.suggest_field(name.text)
                        )
                    };
                    for (index, _) in steps.into_iter().rev() {
                        next =
                            next.and_then(|cursor| path.push_mut(Cursor { index: index as u64, ..cursor }).current());
                    }
                }
                _ => fail!(token.span, "invalid designator for '{}'", cursor.ty),
            }
        }
        self.expect("=").map(|()| ranges)
    }
}
