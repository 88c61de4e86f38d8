//! A whole program: functions, the objects that pointers point into, and the kernels' signatures.

use crate::{Format, Function, Location, Type};
use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use strum::{Display, EnumString};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "f");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(u32);
entity_impl!(ObjectId, "@");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FormatId(u32);
entity_impl!(FormatId, "format");

#[derive(Clone, Debug, Default, Hash)]
pub struct Module {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub objects: PrimaryMap<ObjectId, Object>,
    pub formats: PrimaryMap<FormatId, Format>,
    pub kernels: Vec<Kernel>,
    /// The names of the source and its headers.
    pub files: Vec<String>,
    /// Reads out of bounds give zero and such writes are dropped, instead of failing the launch.
    pub zero_out_of_bounds: bool,
    /// Whether it has the [probes](crate::Probe) of the built-in library, and marks what is uninitialized.
    pub is_checkable: bool,
    /// Compiled code may treat denormals as zero.
    pub flushes_denormals: bool,
    /// Whether the local size of a launch need not divide its global size.
    pub allows_non_uniform_groups: bool,
}

impl Module {
    /// Returns a phrase such as "line 3 of a.cl".
    pub fn describe_location(&self, Location { file, line }: Location) -> String {
        format!("line {line} of {}", self.files[file as usize])
    }

    /// Returns each [global](Storage::Global) object with its first contents, and its offset in the memory that holds
    /// them all.
    pub fn list_global_variables(&self) -> impl Iterator<Item = (ObjectId, &[u8], usize)> {
        let mut end = 0;
        self.objects.iter().filter_map(move |(id, object)| {
            let Storage::Global(bytes) = &object.storage else { return None };
            let offset = end;
            end += bytes.len().next_multiple_of(64);
            Some((id, &bytes[..], offset))
        })
    }
}

impl Kernel {
    pub fn get_sub_group_size(&self) -> u32 {
        self.required_sub_group_size.unwrap_or(crate::DEFAULT_SUB_GROUP_SIZE)
    }
}

/// A variable, or the memory behind a kernel's parameter. Every access is checked against one.
#[derive(Clone, Debug, Hash)]
pub struct Object {
    pub name: String,
    /// The unit in which a fault counts its index: the pointee, or an array's innermost element. Never 0.
    pub element_size: u64,
    pub storage: Storage,
    /// Where it is declared. `None` for a variable of the built-in library or of the compiler.
    pub location: Option<Location>,
}

impl Object {
    /// Returns a phrase such as "index 3 of argument 'a'".
    pub fn describe_element(&self, offset: i64) -> String {
        let role = if matches!(self.storage, Storage::Argument) { "argument" } else { "variable" };
        format!("index {} of {role} '{}'", offset.div_euclid(self.element_size as i64), self.name)
    }
}

/// Sizes are in bytes. What private and local objects hold before they are written is unspecified.
#[derive(Clone, Debug, Hash)]
pub enum Storage {
    /// One for each work-item. With no recursion, one is enough for every call of its function.
    Private(u64),
    /// One for each work-group.
    Local(u64),
    /// Writing to it is a fault. It may hold pointers to other constants, whose address no function takes.
    Constant(Vec<u8>),
    /// One for the program, with its first contents. It may hold pointers to constants and to other such objects.
    Global(Vec<u8>),
    /// Given at launch, for the [`Parameter`] that names it.
    Argument,
}

#[derive(Clone, Debug, Hash)]
pub struct Kernel {
    pub name: String,
    /// Takes the [scalars](ParameterKind::scalars) of each parameter in turn and returns nothing.
    pub function: FunctionId,
    pub parameters: Vec<Parameter>,
    pub required_local_size: Option<[u64; 3]>,
    pub required_sub_group_size: Option<u32>,
    /// As `CL_KERNEL_ATTRIBUTES` reports them.
    pub attributes: String,
    /// The bytes of the local variables that the kernel and its callees declare.
    pub local_size: u64,
}

#[derive(Clone, Debug, Default, Hash)]
pub struct Parameter {
    pub name: String,
    /// As `CL_KERNEL_ARG_TYPE_NAME` reports it.
    pub type_name: String,
    pub kind: ParameterKind,
    /// Whether the `I16`s of a value are halves.
    pub is_half: bool,
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ParameterKind {
    /// A scalar or a vector. The `size` of three components is that of four.
    Value {
        ty: Type,
        count: u32,
        size: u64,
    },
    /// Arrives as a pointer to its bytes, which cannot be written.
    Struct {
        object: ObjectId,
        size: u64,
    },
    Pointer {
        object: ObjectId,
        space: Space,
    },
    Image {
        object: ObjectId,
        kind: ImageKind,
        access: ImageAccess,
    },
    /// The bits of the `CLK_` sampler constants.
    #[default]
    Sampler,
}

impl ParameterKind {
    /// Returns the types of the function parameters that stand for this one. An image is a pointer to its
    /// pixels and then the fields of [`crate::ImageLayout`].
    pub fn scalars(self) -> SmallVec<Type, 16> {
        use Type::{I32, I64};
        match self {
            Self::Value { ty, count, .. } => smallvec::from_elem(ty, count as usize),
            Self::Struct { .. } | Self::Pointer { .. } => SmallVec::from([I64]),
            Self::Image { .. } => SmallVec::from([I64, I32, I32, I32, I32, I64, I64, I32, I32]),
            Self::Sampler => SmallVec::from([I32]),
        }
    }

    /// Returns the object that the first of its scalars points to.
    pub fn object(self) -> Option<ObjectId> {
        match self {
            Self::Struct { object, .. } | Self::Pointer { object, .. } | Self::Image { object, .. } => Some(object),
            Self::Value { .. } | Self::Sampler => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Space {
    Private,
    Global,
    Constant,
    Local,
    /// Any of the others. Only the front end has pointers to it.
    Generic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ImageKind {
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image3d,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}
