//! Declaration specifiers: storage class, qualifiers and type.

use super::Parser;
use super::attribute::Attributes;
use crate::lex::{Kind, Token};
use crate::source::{Result, fail};
use crate::types::{Qualified, Qualifiers, Scalar, Type};
use clove_ir::{ImageAccess, Space};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StorageClass {
    Typedef,
    Static,
    Extern,
}

#[derive(Clone, Copy)]
pub struct Specifiers<'a> {
    pub ty: Qualified<'a>,
    /// The type as it is spelled, without qualifiers.
    pub type_name: &'a str,
    pub storage_class: Option<StorageClass>,
    pub is_inline: bool,
    pub is_kernel: bool,
    /// Whether the type is that of the initializer.
    pub is_deduced: bool,
    pub attributes: Attributes<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    StorageClass(StorageClass),
    Inline,
    Kernel,
    Qualifier(Qualifiers),
    Access(ImageAccess),
    /// A keyword that is part of the name of an arithmetic type.
    Arithmetic,
    Tag,
    Typeof,
    AutoType,
    Alignas,
    Attribute,
    Ignored,
    Unsupported,
    /// A keyword that cannot start a declaration.
    Other,
}

fn classify_keyword(word: &str) -> Option<Keyword> {
    let none = Qualifiers::default();
    let space = |space| Keyword::Qualifier(Qualifiers { space: Some(space), ..none });
    Some(match word {
        "typedef" => Keyword::StorageClass(StorageClass::Typedef),
        "static" => Keyword::StorageClass(StorageClass::Static),
        "extern" => Keyword::StorageClass(StorageClass::Extern),
        "inline" | "__inline" | "__inline__" | "__forceinline" => Keyword::Inline,
        "kernel" | "__kernel" => Keyword::Kernel,
        "const" | "__const" | "__const__" => Keyword::Qualifier(Qualifiers { is_const: true, ..none }),
        "volatile" | "__volatile" | "__volatile__" => Keyword::Qualifier(Qualifiers { is_volatile: true, ..none }),
        "restrict" | "__restrict" | "__restrict__" => Keyword::Qualifier(Qualifiers { is_restrict: true, ..none }),
        "global" | "__global" => space(Space::Global),
        "local" | "__local" => space(Space::Local),
        "constant" | "__constant" => space(Space::Constant),
        "private" | "__private" => space(Space::Private),
        "__generic" => space(Space::Generic),
        "read_only" | "__read_only" => Keyword::Access(ImageAccess::ReadOnly),
        "write_only" | "__write_only" => Keyword::Access(ImageAccess::WriteOnly),
        "read_write" | "__read_write" => Keyword::Access(ImageAccess::ReadWrite),
        "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "__signed" | "__signed__"
        | "unsigned" => Keyword::Arithmetic,
        "struct" | "union" | "enum" => Keyword::Tag,
        "__typeof" | "__typeof__" => Keyword::Typeof,
        "__auto_type" => Keyword::AutoType,
        "_Alignas" => Keyword::Alignas,
        "__attribute__" | "__attribute" => Keyword::Attribute,
        "register" | "auto" | "_Noreturn" => Keyword::Ignored,
        "_Complex" | "_Imaginary" | "_Atomic" | "_Thread_local" | "__int128" | "__asm" | "__asm__" => {
            Keyword::Unsupported
        }
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break" | "continue" | "goto"
        | "return" | "sizeof" | "vec_step" | "_Alignof" | "__alignof" | "__alignof__" | "_Generic"
        | "_Static_assert" => Keyword::Other,
        _ => return None,
    })
}

pub fn is_keyword(word: &str) -> bool {
    classify_keyword(word).is_some()
}

impl<'a> Parser<'a, '_> {
    pub(super) fn starts_type(&self, token: Token) -> bool {
        token.kind == Kind::Identifier
            && self
                .classify_contextual_keyword(token)
                .map_or_else(|| self.lookup_type(token.text).is_some(), |word| word != Keyword::Other)
    }

    /// Like [`classify_keyword`], and includes `typeof` and `generic` unless the program has declared those names.
    fn classify_contextual_keyword(&self, token: Token) -> Option<Keyword> {
        match token.text {
            "typeof" if self.symbols.get("typeof").is_none() => Some(Keyword::Typeof),
            // Programs also use this as a name.
            "generic"
                if self.sema.options.is_version_2_or_later()
                    && self.symbols.get("generic").is_none()
                    && !matches!(self.peek_second().text, ";" | "=" | "," | ")" | "[" | "(" | ":") =>
            {
                classify_keyword("__generic")
            }
            word => classify_keyword(word),
        }
    }

    pub(super) fn parse_specifiers(&mut self) -> Result<Specifiers<'a>> {
        let start = self.peek();
        let (mut storage_class, mut is_inline, mut is_kernel, mut access) = (None, false, false, None);
        let (mut qualifiers, mut attributes) = (Qualifiers::default(), Attributes::default());
        let (mut type_keywords, mut named) = (Vec::new(), None);
        loop {
            self.parse_qualifiers(&mut qualifiers, &mut attributes)?;
            let token = self.peek();
            let has_type = named.is_some() || !type_keywords.is_empty();
            let keyword = match self.classify_contextual_keyword(token) {
                None if !has_type && let Some(ty) = self.lookup_type(token.text) => {
                    named = Some((ty, self.next().text));
                    continue;
                }
                None | Some(Keyword::Other) => break,
                Some(Keyword::Typeof) if has_type => break,
                Some(keyword) => keyword,
            };
            self.next();
            match keyword {
                Keyword::StorageClass(new) if storage_class.is_none_or(|old| old == new) => storage_class = Some(new),
                Keyword::Access(new) if access.is_none_or(|old| old == new) => access = Some(new),
                Keyword::Inline => is_inline = true,
                Keyword::Kernel => is_kernel = true,
                Keyword::Arithmetic if named.is_none() => type_keywords.push(token.text.trim_matches('_')),
                Keyword::Tag if !has_type => named = Some(self.with_nesting(|this| this.parse_tagged_type(token))?),
                Keyword::Typeof => {
                    let ty = self.parse_parenthesized(Self::parse_typeof_operand)?;
                    named = Some((ty, self.sema.arena.alloc_str(&ty.ty.to_string())));
                }
                Keyword::AutoType if !has_type => named = Some((Type::Void.into(), token.text)),
                Keyword::Alignas => attributes.alignment = Some(self.parse_parenthesized(Self::parse_alignment)?),
                Keyword::Ignored => {}
                Keyword::Unsupported => fail!(token.span, "'{}' is not supported", token.text),
                _ => fail!(token.span, "'{}' cannot be combined with the preceding specifiers", token.text),
            }
        }
        let (mut ty, type_name) = match named {
            Some(named) => named,
            None => self.resolve_arithmetic_type(start, &mut type_keywords)?,
        };
        match &mut ty.ty {
            Type::Image(_, declared) if self.sema.is_library => *declared = access,
            Type::Image(_, declared) => *declared = access.or(*declared).or(Some(ImageAccess::ReadOnly)),
            other if access.is_some() => fail!(start.span, "only an image has an access qualifier, not '{other}'"),
            _ => {}
        }
        ty.qualifiers = self.merge_qualifiers(ty.qualifiers, qualifiers)?;
        Ok(Specifiers {
            ty,
            type_name,
            storage_class,
            is_inline,
            is_kernel,
            is_deduced: type_name == "__auto_type" && ty.ty == Type::Void,
            attributes,
        })
    }

    /// Parses any qualifiers and attributes.
    pub(super) fn parse_qualifiers(
        &mut self,
        qualifiers: &mut Qualifiers,
        attributes: &mut Attributes<'a>,
    ) -> Result<()> {
        loop {
            self.parse_attributes(attributes)?;
            let Some(Keyword::Qualifier(new)) = self.classify_contextual_keyword(self.peek()) else { return Ok(()) };
            *qualifiers = self.merge_qualifiers(*qualifiers, new)?;
            self.next();
        }
    }

    fn merge_qualifiers(&self, a: Qualifiers, b: Qualifiers) -> Result<Qualifiers> {
        if a.space.zip(b.space).is_some_and(|(a, b)| a != b) {
            fail!(self.peek().span, "a type cannot be in two address spaces");
        }
        Ok(a.merge(b))
    }

    fn resolve_arithmetic_type(
        &mut self,
        start: Token,
        type_keywords: &mut Vec<&'a str>,
    ) -> Result<(Qualified<'a>, &'a str)> {
        if type_keywords.is_empty() {
            let (token, second) = (self.peek(), self.peek_second());
            if token.kind != Kind::Identifier {
                return self.fail_expected("a declaration");
            }
            if token.span == start.span && second.text != "(" || second.kind == Kind::Identifier || second.text == "*" {
                return self.fail_unknown_type(token);
            }
            self.sema.warn(token.span, "the type specifier is missing, and defaults to 'int'".into());
        }
        let spelling = type_keywords.clone();
        let sign =
            type_keywords.iter().position(|word| word.ends_with("signed")).map(|index| type_keywords.remove(index));
        type_keywords.sort_unstable();
        let scalar = match type_keywords[..] {
            ["void"] if sign.is_none() => return Ok((Type::Void.into(), "void")),
            ["float"] if sign.is_none() => Scalar::Float,
            ["double"] if sign.is_none() => Scalar::Double,
            ["char"] => Scalar::Char,
            ["short"] | ["int", "short"] => Scalar::Short,
            [] | ["int"] => Scalar::Int,
            ["long"] | ["int", "long"] | ["long", "long"] | ["int", "long", "long"] => Scalar::Long,
            _ => fail!(start.span, "the type '{}' is not supported", spelling.join(" ")),
        };
        let scalar = if sign == Some("unsigned") { scalar.to_unsigned() } else { scalar };
        Ok((Type::from(scalar).into(), scalar.name()))
    }

    pub(super) fn fail_unknown_type<T>(&self, name: Token) -> Result<T> {
        match name.text {
            "generic" => fail!(name.span, "the generic address space requires -cl-std=CL3.0"),
            "pipe" | "reserve_id_t" => fail!(name.span, "pipes are not supported"),
            "queue_t" | "ndrange_t" | "clk_event_t" => fail!(name.span, "enqueuing from the device is not supported"),
            other => fail!(name.span, "unknown type '{other}'{}", self.suggest_type(other)),
        }
    }
}
