//! Arrays and pointers, and the elements that a work-item may access.

use super::plan::Bounds;
use super::scope::{Constraints, Generator};
use super::types::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    /// Global, and never written.
    Input,
    Constant,
    Global,
    Local,
    Private,
}

impl Space {
    pub fn qualifier(self) -> &'static str {
        ["global const ", "constant ", "global ", "local ", ""][self as usize]
    }

    pub fn is_writable(self) -> bool {
        !matches!(self, Space::Input | Space::Constant)
    }
}

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub ty: Type,
    pub space: Space,
    /// The number of elements that a work-item owns or, if they are never written, can read.
    pub length: i128,
    pub layout: Layout,
}

#[derive(Clone, PartialEq)]
pub enum Layout {
    Plain,
    Pointer,
    /// A pointer that only its loop moves.
    Cursor,
    /// In a struct or a union, or the member with this path in an array of structs.
    Part(&'static str),
    Slots(Slots),
}

/// How a buffer is divided among its owners: the work-items of the launch, or of a work-group.
#[derive(Clone, Copy, PartialEq)]
pub struct Slots {
    pub owners: i128,
    pub order: Order,
    /// The stride between the slots of consecutive owners. With `None`, all the first slots come first.
    pub pitch: Option<i128>,
    pub bias: i128,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Forward,
    Reversed,
    Rotated(i128),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Only its owner accesses a slot.
    Exclusive,
    /// The partition will read the slots, so no pointer to them is stored.
    Exchanged,
    /// The partition is reading the slots.
    BeingRead,
}

impl Array {
    pub fn new(name: impl Into<String>, ty: Type, space: Space, length: i128, layout: Layout) -> Self {
        Self { name: name.into(), ty, space, length, layout }
    }

    pub fn role(&self) -> Role {
        if let Layout::Slots(slots) = self.layout { slots.role } else { Role::Exclusive }
    }

    fn is_pointer(&self) -> bool {
        matches!(self.layout, Layout::Pointer | Layout::Cursor)
    }

    /// Returns the number of elements in the whole buffer.
    pub fn size(&self) -> i128 {
        let Layout::Slots(slots) = self.layout else { return self.length };
        slots.owners * slots.pitch.unwrap_or(self.length) + slots.bias
    }

    /// Returns the index of an element of the work-item itself, or of the work-item of its work-group with the id
    /// `lid`.
    pub fn format_index(&self, lid: &str, index: &str) -> String {
        let Layout::Slots(Slots { owners, order, pitch, bias, role }) = self.layout else { return index.into() };
        let owner = match self.space {
            Space::Local => lid.into(),
            _ if role == Role::Exclusive => "gid".into(),
            _ => format!("(first + {lid})"),
        };
        let owner = match order {
            Order::Forward => owner,
            Order::Reversed => format!("({} - {owner})", owners - 1),
            Order::Rotated(by) => format!("({owner} + {by}) % {owners}"),
        };
        let position = match pitch {
            _ if self.length == 1 && pitch.is_none_or(|pitch| pitch == 1) => owner,
            Some(pitch) => format!("{owner} * {pitch} + {index}"),
            None => format!("{index} * {owners} + {owner}"),
        };
        if bias == 0 { position } else { format!("{position} + {bias}") }
    }

    /// Returns whether a pointer to one of a work-item's elements reaches the others.
    fn is_contiguous(&self) -> bool {
        match self.layout {
            Layout::Plain | Layout::Pointer | Layout::Cursor => true,
            Layout::Part(_) => false,
            Layout::Slots(slots) => slots.role == Role::Exclusive && (slots.pitch.is_some() || self.length == 1),
        }
    }
}

impl Generator {
    /// Generates a load, and returns it with its type. Returns `None` if no array qualifies.
    pub fn generate_load(&self, constraints: Constraints) -> Option<(String, Type)> {
        let is_uniform = |it: &Array| it.role() == Role::BeingRead || !it.space.is_writable() && !it.is_pointer();
        let arrays = || self.scope.arrays.iter().filter(|it| constraints.accepts(is_uniform(it)));
        let open = self.rng.choose_from(arrays().filter(|it| it.role() == Role::BeingRead && !self.rng.one_in(3)));
        let array = open.or_else(|| self.rng.choose_from(arrays()))?;
        if !constraints.is_uniform
            && constraints.depth > 0
            && self.rng.one_in(6)
            && let Some((pointer, ty)) = self.generate_vector_pointer(array)
        {
            return Some((format!("vload{}(0, {pointer})", ty.count), ty));
        }
        Some((self.generate_element(array, constraints), array.ty))
    }

    /// Generates a pointer for `vload` or `vstore`, and returns it with the vector's type.
    pub fn generate_vector_pointer(&self, like: &Array) -> Option<(String, Type)> {
        let ty = Type { count: self.rng.choose(&[2, 2, 3, 4, 4, 8]), ..like.ty };
        let pointer = self.generate_pointer(&self.scope.arrays, &Array { length: ty.count, ..like.clone() }, 0)?;
        (like.ty.count == 1).then_some((pointer, ty))
    }

    pub fn generate_element(&self, array: &Array, constraints: Constraints) -> String {
        let (rng, plan) = (&self.rng, &self.plan);
        // Every index has leaves that may be loads, so the depth must decrease.
        let inner =
            if constraints.depth == 0 || rng.one_in(2) { Constraints { depth: 0, ..constraints } } else { constraints };
        let lid = match self.generate_index(plan.partition_size, inner) {
            _ if array.role() != Role::BeingRead => "lid".into(),
            member if plan.has_one_partition() => member,
            member => format!("(partition * {} + {member})", plan.partition_size),
        };
        let position = array.format_index(&lid, &self.generate_index(array.length, inner));
        let may_be_anywhere = array.layout == Layout::Plain && plan.bounds == Bounds::Zero;
        let position = match array.layout {
            Layout::Part(path) => return format!("{}[{position}]{path}", array.name),
            _ if may_be_anywhere && rng.one_in(2) => self.generate_term(Constraints { depth: 2, ..constraints }).text,
            _ if let Some(condition) = self.generate_out_of_bounds_condition(constraints) => {
                let near = if array.is_pointer() { 1 << 20 } else { rng.choose(&[0, 0, 1, 9]) };
                let far = rng.choose(&[1 << 28, 1 << 30, 1 << 31, 1 << 32]);
                let outside = rng.choose(&[array.size() + near, -1 - near, far, -far]);
                format!("{condition} ? {outside} : ({})({position})", if rng.one_in(2) { "int" } else { "long" })
            }
            _ => position,
        };
        format!("{}[{position}]", array.name)
    }

    /// Occasionally returns a condition under which an access should go out of bounds.
    fn generate_out_of_bounds_condition(&self, constraints: Constraints) -> Option<String> {
        match self.plan.bounds {
            Bounds::Zero if self.rng.one_in(5) => {
                Some(self.generate_condition(Constraints { depth: 0, ..constraints }))
            }
            Bounds::FaultingWorkItem(gid) if !constraints.is_uniform && self.rng.one_in(8) => {
                Some(format!("gid == {gid}"))
            }
            _ => None,
        }
    }

    /// Generates a pointer into one of `arrays`, with the type, address space and length of `like`.
    pub fn generate_pointer(&self, arrays: &[Array], like: &Array, depth: u32) -> Option<String> {
        let rng = &self.rng;
        let is_generic = self.plan.is_version_3 && like.space == Space::Private;
        let is_in_space = |it: &Array| it.space == like.space || is_generic && it.space.is_writable();
        let qualifies =
            |it: &&Array| it.ty == like.ty && is_in_space(it) && it.length >= like.length && it.is_contiguous();
        let array = rng.choose_from(arrays.iter().filter(qualifies))?;
        let constraints = Constraints { depth, is_uniform: false };
        let inner = || self.generate_pointer(arrays, like, depth - 1);
        let cast = format!("({}{}*)", like.space.qualifier(), like.ty);
        Some(match rng.below(8) {
            0..3 if depth > 0 => format!("({} ? {} : {})", self.generate_condition(constraints), inner()?, inner()?),
            3 if depth > 0 => format!("({cast}(size_t){})", inner()?),
            4 if depth > 0
                && let Some(condition) = self.generate_out_of_bounds_condition(constraints) =>
            {
                format!("({condition} ? {cast}0 : {})", inner()?)
            }
            _ => {
                let index = self.generate_index(array.length - like.length + 1, constraints);
                format!(
                    "({}{} + ({}))",
                    if is_generic { &cast } else { "" },
                    array.name,
                    array.format_index("lid", &index)
                )
            }
        })
    }
}
