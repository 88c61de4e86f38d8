//! The names of the built-in types, and the spelling of any type in diagnostics.

use super::scalar::NAMES;
use super::{Qualified, Scalar, Type};
use clove_ir::{ImageAccess, ImageKind, Space};
use std::fmt;

const IMAGES: [(&str, ImageKind); 6] = [
    ("image1d_t", ImageKind::Image1d),
    ("image1d_buffer_t", ImageKind::Image1dBuffer),
    ("image1d_array_t", ImageKind::Image1dArray),
    ("image2d_t", ImageKind::Image2d),
    ("image2d_array_t", ImageKind::Image2dArray),
    ("image3d_t", ImageKind::Image3d),
];

/// Splits the vector width from the end of `name`. The width is 1 if there is none.
pub fn split_width(name: &str) -> (&str, u8) {
    let widths = [("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)];
    widths.into_iter().find_map(|(suffix, width)| Some((name.strip_suffix(suffix)?, width))).unwrap_or((name, 1))
}

pub fn get_space_name(space: Space) -> &'static str {
    match space {
        Space::Private => "private",
        Space::Global => "global",
        Space::Constant => "constant",
        Space::Local => "local",
        Space::Generic => "generic",
    }
}

impl Type<'_> {
    /// Returns the commonly used ones among the names that [`Self::from_name`] knows.
    pub fn list_names() -> impl Iterator<Item = String> {
        let numbers =
            ["", "2", "3", "4", "8", "16"].into_iter().flat_map(|width| NAMES.map(|name| format!("{name}{width}")));
        let others =
            ["void", "unsigned", "size_t", "sampler_t", "event_t"].into_iter().chain(IMAGES.map(|image| image.0));
        numbers.filter(|name| Self::from_name(name).is_some()).chain(others.map(String::from))
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let scalar = match name {
            "void" => return Some(Type::Void),
            "sampler_t" => return Some(Type::Sampler),
            "event_t" => return Some(Type::Event),
            "_Bool" => Scalar::Bool,
            "size_t" | "uintptr_t" => Scalar::ULong,
            "ptrdiff_t" | "intptr_t" => Scalar::Long,
            "cl_mem_fence_flags" => Scalar::UInt,
            "atomic_flag" | "memory_order" | "memory_scope" => Scalar::Int,
            _ if name.starts_with("image") => {
                return IMAGES.iter().find(|image| image.0 == name).map(|image| Type::Image(Some(image.1), None));
            }
            _ if name.starts_with("atomic_") && !name.starts_with("atomic_atomic") => {
                return Self::from_name(&name[7..])
                    .filter(|ty| matches!(ty, Type::Number(scalar, 1) if scalar.size() >= 4));
            }
            _ => {
                let (name, width) = split_width(name);
                let scalar = Scalar::from_name(name).filter(|&scalar| scalar != Scalar::Bool || width == 1)?;
                return Some(Type::Number(scalar, width));
            }
        };
        Some(scalar.into())
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Type::Void => write!(out, "void"),
            Type::Number(scalar, 1) => write!(out, "{}", scalar.name()),
            Type::Number(scalar, width) => write!(out, "{}{width}", scalar.name()),
            Type::Pointer(pointee) => write!(out, "{pointee}*"),
            Type::Array(..) => {
                write!(out, "{}", self.base_element())?;
                let mut rest = self;
                while let &Type::Array(element, length) = rest {
                    write!(out, "[{}]", length.map_or(String::new(), |length| length.to_string()))?;
                    rest = element;
                }
                Ok(())
            }
            Type::Record(record) => {
                let name = Some(record.name.get()).filter(|name| !name.is_empty()).unwrap_or("(unnamed)");
                write!(out, "{} {name}", if record.is_union { "union" } else { "struct" })
            }
            Type::Image(kind, access) => {
                let access = access.map_or("", |access| match access {
                    ImageAccess::ReadOnly => "read_only ",
                    ImageAccess::WriteOnly => "write_only ",
                    ImageAccess::ReadWrite => "read_write ",
                });
                write!(
                    out,
                    "{access}{}",
                    IMAGES.iter().find(|image| Some(image.1) == kind).map_or("image", |image| image.0)
                )
            }
            Type::Sampler => write!(out, "sampler_t"),
            Type::Event => write!(out, "event_t"),
            Type::Function(signature) => {
                let parameters: Vec<String> = signature.parameters.iter().map(Type::to_string).collect();
                write!(out, "{} ({})", signature.result, parameters.join(", "))
            }
        }
    }
}

impl fmt::Display for Qualified<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let space =
            self.qualifiers.space.filter(|space| !matches!(space, Space::Private | Space::Generic)).map(get_space_name);
        let keywords =
            [space, self.qualifiers.is_const.then_some("const"), self.qualifiers.is_volatile.then_some("volatile")];
        let mut keywords = keywords.into_iter().flatten();
        if matches!(self.ty, Type::Pointer(_)) {
            write!(out, "{}", self.ty)?;
            keywords.try_for_each(|keyword| write!(out, " {keyword}"))
        } else {
            keywords.try_for_each(|keyword| write!(out, "{keyword} "))?;
            write!(out, "{}", self.ty)
        }
    }
}
