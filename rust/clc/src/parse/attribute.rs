//! `__attribute__((...))`. Attributes that are only hints are ignored.

use super::Parser;
use crate::ast::KernelAttributes;
use crate::lex::Kind;
use crate::source::{Result, fail};
use clove_ir::SUB_GROUP_SIZES;

/// The alignment of `aligned` without an argument: that of `long16`.
const LARGEST_ALIGNMENT: u64 = 128;

#[derive(Clone, Copy, Default)]
pub struct Attributes<'a> {
    pub is_packed: bool,
    pub is_overloadable: bool,
    pub alignment: Option<u64>,
    pub vector: Option<VectorSize>,
    pub kernel: KernelAttributes<'a>,
}

#[derive(Clone, Copy)]
pub enum VectorSize {
    Components(u64),
    Bytes(u64),
}

impl<'a> Parser<'a, '_> {
    pub(super) fn parse_attributes(&mut self, attributes: &mut Attributes<'a>) -> Result<()> {
        while self.eat("__attribute__") || self.eat("__attribute") {
            self.expect("(")?;
            self.expect("(")?;
            self.parse_list(")", |this| this.with_nesting(|this| this.parse_attribute(attributes)))?;
            self.expect(")")?;
        }
        Ok(())
    }

    fn parse_attribute(&mut self, attributes: &mut Attributes<'a>) -> Result<()> {
        if self.peek().kind != Kind::Identifier {
            return Ok(());
        }
        let token = self.next();
        let name = token.text.trim_matches('_');
        let mut operands = None;
        match name {
            "packed" => attributes.is_packed = true,
            "overloadable" => attributes.is_overloadable = true,
            "aligned" => {
                let alignment = if self.next_is("(") {
                    self.parse_parenthesized(Self::parse_alignment)?
                } else {
                    LARGEST_ALIGNMENT
                };
                attributes.alignment = attributes.alignment.max(Some(alignment));
            }
            "ext_vector_type" => {
                attributes.vector = Some(VectorSize::Components(self.parse_parenthesized(Self::parse_count)?))
            }
            "vector_size" => attributes.vector = Some(VectorSize::Bytes(self.parse_parenthesized(Self::parse_count)?)),
            "reqd_work_group_size" | "work_group_size_hint" => {
                self.expect("(")?;
                let Ok(size @ [x @ (1..), y @ (1..), z @ (1..)]) =
                    <[u64; 3]>::try_from(self.parse_list(")", Self::parse_count)?)
                else {
                    fail!(token.span, "'{name}' requires three positive sizes");
                };
                if name == "reqd_work_group_size" {
                    attributes.kernel.required_local_size = Some(size);
                }
                operands = Some(format!("{x},{y},{z}"));
            }
            "intel_reqd_sub_group_size" => {
                let size = self.parse_parenthesized(Self::parse_count)?;
                attributes.kernel.required_sub_group_size =
                    SUB_GROUP_SIZES.into_iter().find(|&it| u64::from(it) == size);
                if attributes.kernel.required_sub_group_size.is_none() {
                    fail!(token.span, "the size of a sub-group must be one of {SUB_GROUP_SIZES:?}, not {size}");
                }
                operands = Some(size.to_string());
            }
            "vec_type_hint" => operands = Some(self.parse_parenthesized(Self::parse_type_name)?.ty.to_string()),
            "address_space" | "alias" | "cleanup" | "mode" | "transparent_union" => {
                fail!(token.span, "the attribute '{name}' is not supported")
            }
            _ if self.next_is("(") => self.skip_balanced()?,
            _ => {}
        }
        if let Some(operands) = operands.filter(|_| !attributes.kernel.text.contains(name)) {
            let text = format!("{} {name}({operands})", attributes.kernel.text);
            attributes.kernel.text = self.sema.arena.alloc_str(text.trim_start());
        }
        Ok(())
    }

    pub(super) fn parse_alignment(&mut self) -> Result<u64> {
        let span = self.peek().span;
        match if self.starts_type(self.peek()) { self.parse_type_name()?.alignment() } else { self.parse_count()? } {
            alignment if alignment.is_power_of_two() && alignment <= 1 << 28 => Ok(alignment),
            _ => fail!(span, "an alignment must be a power of two, up to 2^28"),
        }
    }
}
