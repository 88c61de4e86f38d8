//! Why a launch stopped early, in the words that its user reads.

use crate::{Kernel, Location, Module, ObjectId, Parameter, ParameterKind, Storage};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Access(String),
    #[error("the launch was cancelled")]
    Cancelled,
    #[error("{0}")]
    OutOfResources(String),
}

impl Fault {
    pub fn from_access(module: &Module, kernel: &Kernel, location: Option<Location>, description: &str) -> Self {
        let location = location.map_or(String::new(), |it| format!(" at {}", module.describe_location(it)));
        Self::Access(format!("kernel '{}'{location}: {description}", kernel.name))
    }
}

pub fn describe_work_item(global_id: &[u64]) -> String {
    format!("work-item ({})", Vec::from_iter(global_id.iter().map(u64::to_string)).join(", "))
}

/// An access that was rejected.
#[derive(Clone, Copy, Debug)]
pub struct Violation {
    /// With its size in bytes. `None` for a null or invalid pointer.
    pub object: Option<(ObjectId, u64)>,
    pub offset: i64,
    /// How many bytes the access would have touched.
    pub bytes: u64,
    pub is_write: bool,
    /// Whether the object is a buffer or an image in read-only host memory.
    pub is_read_only: bool,
    pub location: Option<Location>,
    pub global_id: [u64; 3],
    pub dimensions: u32,
}

impl Violation {
    pub fn into_fault(self, module: &Module, kernel: &Kernel) -> Fault {
        let work_item = describe_work_item(&self.global_id[..self.dimensions as usize]);
        Fault::from_access(module, kernel, self.location, &format!("{work_item} {}", self.describe(module, kernel)))
    }

    fn describe(&self, module: &Module, kernel: &Kernel) -> String {
        let verb = if self.is_write { "wrote" } else { "read" };
        let Some((id, size)) = self.object else {
            return format!("{verb} through a null or invalid pointer, or one to a buffer that is not an argument");
        };
        let object = &module.objects[id];
        let element = object.element_size;
        let is_inside = self.offset >= 0 && self.offset as u64 + self.bytes <= size;
        // An access that straddles the end is reported at its first element outside.
        let offset = if is_inside || self.offset < 0 { self.offset } else { self.offset.max(size as i64) };
        let access = format!("{verb} {}", object.describe_element(offset));
        let is_struct_argument =
            |parameter: &Parameter| matches!(parameter.kind, ParameterKind::Struct { object, .. } if object == id);
        if !is_inside {
            let length = match (size / element, size % element) {
                (1, 0) => "1 element".to_owned(),
                (count, 0) => format!("{count} elements"),
                _ => format!("{size} bytes, where an element takes {element}"),
            };
            format!(
                "{access}, which has {length}. \
                 To read zeros and drop writes out of bounds instead, build with -clove-bounds=zero"
            )
        } else if self.is_read_only
            || matches!(object.storage, Storage::Constant(_))
            || kernel.parameters.iter().any(is_struct_argument)
        {
            format!("{access}, which is read-only")
        } else {
            format!("{access} with an atomic operation that is not aligned")
        }
    }
}
