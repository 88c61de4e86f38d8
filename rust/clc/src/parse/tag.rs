//! Structs, unions and enums.

use super::Parser;
use super::attribute::Attributes;
use super::scope::Symbol;
use crate::lex::Token;
use crate::source::{Result, fail};
use crate::types::{Field, Qualified, Qualifiers, Record, Scalar, Type};
use clove_ir::Space;
use std::cell::Cell;

#[derive(Clone, Copy)]
pub struct Tag<'a> {
    keyword: &'a str,
    ty: Type<'a>,
}

impl<'a> Parser<'a, '_> {
    /// Parses the type after `struct`, `union` or `enum`, and returns it with its name.
    pub(super) fn parse_tagged_type(&mut self, keyword: Token<'a>) -> Result<(Qualified<'a>, &'a str)> {
        let mut attributes = Attributes::default();
        self.parse_attributes(&mut attributes)?;
        let name = if self.next_is("{") { "" } else { self.parse_name()?.text };
        let declares = self.next_is("{") || self.next_is(";");
        let previous = if declares { self.tags.get_innermost(name) } else { self.tags.get(name) };
        let mut ty = match previous {
            Some(tag) if tag.keyword == keyword.text => tag.ty,
            Some(tag) => fail!(keyword.span, "'{name}' is already declared as '{} {name}'", tag.keyword),
            None if keyword.text == "enum" => Type::INT,
            None if !declares && self.sema.is_library => self.library.get_record(name, keyword.span)?,
            None => {
                let (is_union, layout) = (keyword.text == "union", Cell::new(None));
                Type::Record(self.sema.arena.alloc(Record { is_union, name: Cell::new(name), layout }))
            }
        };
        let declare_tag = |this: &mut Self, ty| {
            if !name.is_empty() && (declares || previous.is_none()) {
                this.tags.insert(name, Tag { keyword: keyword.text, ty });
            }
        };
        declare_tag(self, ty);
        if self.eat("{") {
            match ty {
                Type::Record(record) => self.parse_record_body(keyword, record, attributes)?,
                _ => {
                    ty = self.parse_enumerators(attributes)?.into();
                    declare_tag(self, ty);
                }
            }
        }
        Ok((ty.into(), self.sema.arena.alloc_str(&[keyword.text, " ", name].concat())))
    }

    fn parse_record_body(
        &mut self,
        keyword: Token,
        record: &'a Record<'a>,
        mut attributes: Attributes<'a>,
    ) -> Result<()> {
        let mut members = Vec::new();
        while !self.eat("}") {
            if !self.eat(";") && !self.parse_static_assertion()? {
                self.parse_members(&mut members)?;
            }
        }
        self.parse_attributes(&mut attributes)?;
        if record.layout.get().is_some() {
            fail!(keyword.span, "'{}' is already defined", Type::Record(record));
        }
        let limit = keyword.pragmas.packing.map_or(u64::MAX, |limit| u64::from(limit.get()).next_power_of_two());
        let aligned = members.into_iter().map(|(field, member_attributes): (Field<'a>, Attributes)| {
            let natural = if attributes.is_packed || member_attributes.is_packed { 1 } else { field.ty.alignment() };
            (field, natural.max(member_attributes.alignment.unwrap_or(1)).min(limit))
        });
        let members: Vec<_> = aligned.collect();
        if let Some(name) = record.define_layout(self.sema.arena, &members, attributes.alignment.unwrap_or(1)) {
            fail!(keyword.span, "'{}' has two members named '{name}'", Type::Record(record));
        }
        self.check_limits(Type::Record(record))
    }

    fn parse_members(&mut self, members: &mut Vec<(Field<'a>, Attributes<'a>)>) -> Result<()> {
        let specifiers = self.parse_specifiers()?;
        if self.next_is(";") && matches!(specifiers.type_name, "struct " | "union ") {
            members.push((Field { name: "", ty: specifiers.ty, offset: 0 }, specifiers.attributes));
        }
        self.parse_list(";", |this| {
            let declarator = this.parse_declarator(&specifiers)?;
            if this.next_is(":") {
                fail!(this.peek().span, "OpenCL C has no bit-fields");
            }
            let (name, ty) = (this.require_name(&declarator)?, declarator.ty);
            let sized = if let Type::Array(&element, None) = ty.ty { element } else { ty.ty };
            this.sema.require_size(sized, name.span)?;
            if ty.qualifiers.space.is_some_and(|space| space != Space::Private) {
                fail!(name.span, "a member cannot have an address space of its own");
            }
            let ty = Qualified { qualifiers: Qualifiers { space: None, ..ty.qualifiers }, ..ty };
            members.push((Field { name: name.text, ty, offset: 0 }, declarator.attributes));
            Ok(())
        })?;
        Ok(())
    }

    /// Parses the enumerators, and returns the type that represents them all, which is unsigned if possible.
    fn parse_enumerators(&mut self, mut attributes: Attributes<'a>) -> Result<Scalar> {
        let find_fitting_type = |types: &[Scalar], min: i128, max: i128| {
            let fits = |ty: &Scalar| ty.range().0 <= min && max <= ty.range().1;
            types.iter().copied().find(fits).unwrap_or(Scalar::Long)
        };
        let mut next = 0;
        let values = self.parse_list("}", |this| {
            let name = this.parse_name()?;
            this.parse_attributes(&mut Attributes::default())?;
            let value = if this.eat("=") { this.parse_integer_constant()? } else { next };
            next = value + 1;
            let ty = find_fitting_type(&[Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong], value, value);
            this.declare(name, Symbol::Enumerator(this.sema.build_constant(ty.into(), value as u64, name.span)))?;
            Ok(value)
        })?;
        self.parse_attributes(&mut attributes)?;
        let sizes: &[u64] = if attributes.is_packed { &[1, 2, 4, 8] } else { &[4, 8] };
        let types: Vec<_> =
            sizes.iter().flat_map(|&size| [false, true].map(|sign| Scalar::from_size(size, sign))).collect();
        Ok(find_fitting_type(
            &types,
            values.iter().copied().min().unwrap_or(0),
            values.iter().copied().max().unwrap_or(0),
        ))
    }

    /// Parses the struct that a library item defines.
    pub fn parse_library_record(mut self) -> Result<Type<'a>> {
        Ok(self.parse_specifiers()?.ty.ty)
    }
}
