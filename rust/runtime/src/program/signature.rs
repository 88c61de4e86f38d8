//! A device's description of a kernel.

use crate::ImageKind;
use crate::handle::cl_enum;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// The entries of its `__attribute__` list, separated by spaces.
    pub attributes: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub type_name: String,
    pub kind: ParameterKind,
    /// The qualifiers of a pointer.
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// A scalar, vector or struct of this many bytes. A driver does not report the size of a user-defined type.
    Value {
        size: Option<usize>,
    },
    Global,
    Constant,
    Local,
    Image {
        kind: ImageKind,
        access: ImageAccess,
    },
    Sampler,
    /// A driver need not describe a program that came from a binary. It then checks the argument, at launch.
    Unknown,
}

/// The type of a scalar, or of each component of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarType {
    /// The size in bytes.
    pub size: usize,
    pub is_float: bool,
}

impl ScalarType {
    /// Returns the scalar type and the component count of a built-in type such as `float` or `uint4`.
    pub fn parse(type_name: &str) -> Option<(Self, usize)> {
        let (scalar_name, suffix) =
            type_name.split_at(type_name.trim_end_matches(|it: char| it.is_ascii_digit()).len());
        let component_count = match suffix {
            "" => 1,
            "2" | "3" | "4" | "8" | "16" => suffix.parse().ok()?,
            _ => return None,
        };
        let size = match scalar_name {
            "char" | "uchar" => 1,
            "short" | "ushort" | "half" => 2,
            "int" | "uint" | "float" => 4,
            "long" | "ulong" | "double" => 8,
            _ => return None,
        };
        Some((Self { size, is_float: matches!(scalar_name, "half" | "float" | "double") }, component_count))
    }
}

cl_enum! {
    ImageAccess {
        ReadOnly = CL_KERNEL_ARG_ACCESS_READ_ONLY,
        WriteOnly = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        ReadWrite = CL_KERNEL_ARG_ACCESS_READ_WRITE,
    }
}

impl Parameter {
    /// Whether the parameter's type lets a kernel store through it. Neither `const` nor a buffer's `READ_ONLY` flag
    /// rules that out, because programs cast the one away and ignore the other.
    pub fn may_write(&self) -> bool {
        match self.kind {
            ParameterKind::Image { access, .. } => access != ImageAccess::ReadOnly,
            ParameterKind::Global | ParameterKind::Unknown => true,
            _ => false,
        }
    }
}

impl ParameterKind {
    /// Whether two devices may be speaking of the same parameter.
    pub(super) fn is_compatible_with(self, other: Self) -> bool {
        let covers = |general, kind| match general {
            Self::Value { size: None } => matches!(kind, Self::Value { .. } | Self::Sampler),
            _ => general == Self::Unknown || general == kind,
        };
        covers(self, other) || covers(other, self)
    }

    pub(super) fn get_uncertainty(self) -> usize {
        match self {
            Self::Unknown => 2,
            Self::Value { size: None } => 1,
            _ => 0,
        }
    }
}

/// How a kernel's work-groups fit on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupInfo {
    /// The most work-items in a group.
    pub max_size: usize,
    /// From `reqd_work_group_size`.
    pub required_size: Option<[usize; 3]>,
    pub preferred_multiple: usize,
    /// The local memory of each work-group.
    pub local_bytes: usize,
    /// The private memory of each work-item.
    pub private_bytes: usize,
}
