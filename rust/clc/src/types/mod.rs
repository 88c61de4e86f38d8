//! The types of OpenCL C.

mod names;
mod record;
mod scalar;

pub use names::{get_space_name, split_width};
pub use record::{Field, Record};
pub use scalar::Scalar;

use clove_ir::{self as ir, ImageAccess, ImageKind, ParameterKind, Space};

#[derive(Clone, Copy, PartialEq)]
pub enum Type<'a> {
    Void,
    /// A scalar if it has one component, and otherwise a vector.
    Number(Scalar, u8),
    Pointer(&'a Qualified<'a>),
    /// The qualifiers of an array are those of its elements.
    Array(&'a Type<'a>, Option<u64>),
    Record(&'a Record<'a>),
    /// Only the built-in library omits the kind or the access qualifier.
    Image(Option<ImageKind>, Option<ImageAccess>),
    Sampler,
    Event,
    Function(&'a Signature<'a>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Qualified<'a> {
    pub ty: Type<'a>,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// `None` if no address space was written, which means private, or in the built-in library any.
    pub space: Option<Space>,
    /// The logarithm of the alignment from an `aligned` attribute on a typedef.
    pub alignment_log2: Option<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Signature<'a> {
    pub result: Type<'a>,
    pub parameters: &'a [Type<'a>],
}

impl Qualifiers {
    pub fn space(self) -> Space {
        self.space.unwrap_or(Space::Private)
    }

    pub fn is_read_only(self) -> bool {
        self.is_const || self.space == Some(Space::Constant)
    }

    /// Returns the union of both sets of qualifiers.
    pub fn merge(self, other: Self) -> Self {
        Self {
            is_const: self.is_const || other.is_const,
            is_volatile: self.is_volatile || other.is_volatile,
            is_restrict: self.is_restrict || other.is_restrict,
            space: self.space.or(other.space),
            alignment_log2: self.alignment_log2.or(other.alignment_log2),
        }
    }
}

impl Qualified<'_> {
    pub fn alignment(self) -> u64 {
        self.qualifiers.alignment_log2.map_or(self.ty.alignment(), |log2| 1 << log2)
    }
}

impl<'a> From<Type<'a>> for Qualified<'a> {
    fn from(ty: Type<'a>) -> Self {
        Self { ty, qualifiers: Qualifiers::default() }
    }
}

impl From<Scalar> for Type<'_> {
    fn from(scalar: Scalar) -> Self {
        Type::Number(scalar, 1)
    }
}

impl<'a> Type<'a> {
    pub const BOOL: Self = Type::Number(Scalar::Bool, 1);
    pub const INT: Self = Type::Number(Scalar::Int, 1);
    pub const LONG: Self = Type::Number(Scalar::Long, 1);
    pub const ULONG: Self = Type::Number(Scalar::ULong, 1);

    pub fn in_space(self, space: Space) -> Qualified<'a> {
        Qualified { ty: self, qualifiers: Qualifiers { space: Some(space), ..Qualifiers::default() } }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::Number(scalar, 1) if !scalar.is_float())
    }

    pub fn is_vector(self) -> bool {
        self.width() > 1
    }

    /// Returns whether values of this type are represented by their addresses.
    pub fn is_aggregate(self) -> bool {
        matches!(self, Type::Array(..) | Type::Record(_))
    }

    pub fn width(self) -> u8 {
        if let Type::Number(_, width) = self { width } else { 1 }
    }

    /// Returns the component type of a scalar or vector, and the integer type that represents any other value.
    pub fn scalar(self) -> Scalar {
        match self {
            Type::Number(scalar, _) => scalar,
            Type::Sampler => Scalar::UInt,
            _ => Scalar::ULong,
        }
    }

    /// Returns the type with the same width and the component type `scalar`.
    pub fn with_scalar(self, scalar: Scalar) -> Self {
        Type::Number(scalar, self.width())
    }

    pub fn pointee(self) -> Option<Qualified<'a>> {
        if let Type::Pointer(&pointee) = self { Some(pointee) } else { None }
    }

    /// Returns the element type of an array of any number of dimensions, or else the type itself.
    pub fn base_element(mut self) -> Self {
        while let Type::Array(&element, _) = self {
            self = element;
        }
        self
    }

    /// Returns the size in bytes, or `None` for an incomplete type.
    pub fn size(self) -> Option<u64> {
        match self {
            Type::Void | Type::Function(_) | Type::Image(..) => None,
            Type::Array(element, length) => Some(element.size()?.saturating_mul(length?)),
            Type::Record(record) => Some(record.layout.get()?.size),
            _ => Some(self.scalar().size() * u64::from(self.width().next_power_of_two())),
        }
    }

    pub fn alignment(self) -> u64 {
        match self.base_element() {
            Type::Record(record) => record.layout.get().map_or(1, |layout| layout.alignment),
            other => other.size().unwrap_or(1),
        }
    }

    /// Returns the depth of a recursive walk of the type. No walk follows a pointer into a record.
    pub fn nesting_depth(self) -> u32 {
        match self {
            Type::Pointer(Qualified { ty: Type::Record(_), .. }) => 1,
            Type::Pointer(Qualified { ty: inner, .. }) | Type::Array(inner, _) => 1 + inner.nesting_depth(),
            Type::Record(record) => record.layout.get().map_or(0, |layout| layout.depth),
            _ => 0,
        }
    }

    /// Returns the types of the IR values that represent a value of this type.
    pub fn ir_types(self) -> Vec<ir::Type> {
        match self {
            Type::Void => Vec::new(),
            Type::Image(..) => {
                let (kind, access) = (ImageKind::Image2d, ImageAccess::ReadOnly);
                ParameterKind::Image { object: ir::ObjectId::from_u32(0), kind, access }.scalars().to_vec()
            }
            _ => vec![self.scalar().ir_type(); self.width().into()],
        }
    }

    /// Returns whether the types are compatible as C defines it, where an omitted array length matches any.
    pub fn is_compatible(self, other: Self) -> bool {
        match (self, other) {
            (Type::Pointer(a), Type::Pointer(b)) => {
                // Before OpenCL C 2.0, what is now a generic pointer was a private one.
                let [from, to] = [a, b]
                    .map(|it| it.qualifiers.space.filter(|space| !matches!(space, Space::Private | Space::Generic)));
                from == to && a.ty.is_compatible(b.ty)
            }
            (Type::Array(a, length), Type::Array(b, other_length)) => {
                a.is_compatible(*b) && length.zip(other_length).is_none_or(|(a, b)| a == b)
            }
            (Type::Function(a), Type::Function(b)) => a.result.is_compatible(b.result) && a.has_parameters_of(b),
            _ => self == other,
        }
    }
}

impl<'a> Signature<'a> {
    pub fn is_same_overload(&self, other: &Signature<'a>) -> bool {
        let get_space = |ty: &Type| ty.pointee().map(|pointee| pointee.qualifiers.space());
        self.has_parameters_of(other)
            && self.parameters.iter().map(get_space).eq(other.parameters.iter().map(get_space))
    }

    fn has_parameters_of(&self, other: &Signature<'a>) -> bool {
        self.parameters.len() == other.parameters.len()
            && self.parameters.iter().zip(other.parameters).all(|(a, &b)| a.is_compatible(b))
    }
}
