//! The properties of a kernel that are chosen before it is generated.

use super::rng::Rng;
use super::types::{Kind, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Bounds {
    Respected,
    /// Built with `-clove-bounds=zero`, and any work-item may go out of bounds.
    Zero,
    /// Only the work-item with this id may go out of bounds.
    FaultingWorkItem(i128),
    /// One buffer lacks its first or last element, which is one work-item's slot.
    ShortBuffer,
    /// A buffer of the access patterns lacks its last element, which several work-items may read.
    ShortMatrix,
}

pub struct Plan {
    /// Whether to use only what OpenCL itself defines.
    pub is_portable: bool,
    pub bounds: Bounds,
    pub global: Vec<i128>,
    pub local: Option<Vec<i128>>,
    pub offset: Vec<i128>,
    /// Whether the kernel queries its work-group, and has local memory.
    pub has_groups: bool,
    pub has_barriers: bool,
    pub partition_size: i128,
    /// `None` if the kernel has no operations of sub-groups or work-groups.
    pub sub_group_size: Option<u32>,
    /// Whether pointers to private memory are generic, and the last work-groups may be smaller.
    pub is_version_3: bool,
    /// Only a few, so that operands often have the same type.
    pub types: Vec<Type>,
}

impl Plan {
    pub fn new(rng: &Rng, is_portable: bool) -> Self {
        let dimensions = rng.choose(&[1, 1, 1, 2, 2, 3]);
        let (mut local, mut global) = (vec![1; dimensions], vec![1; dimensions]);
        let longest_dimension = if rng.one_in(3) { rng.below(dimensions as i128) as usize } else { 0 };
        for dimension in 0..dimensions {
            let (sizes, groups): (&[_], _) = match dimension == longest_dimension {
                true if dimensions == 1 => (&[1, 3, 8, 12, 16, 20, 32, 35, 64, 64, 66, 128], 3),
                true => (&[4, 6, 8, 16, 16, 19, 32, 64], 2),
                false => (&[1, 2, 3], 4 - dimensions as i128),
            };
            local[dimension] = rng.choose(sizes);
            global[dimension] = local[dimension] * rng.in_range(1, groups);
        }
        let offsets: &[_] = match rng.below(10) {
            0 if !is_portable => &[0, 0x7fff_fff0, 0xffff_ffe9, 1 << 40, 0x7eff_ff00],
            0..4 => &[0, 1, 7, 100, 250, 65_530],
            _ => &[0],
        };
        let (has_groups, group_size) = (rng.one_in(2), local.iter().product());
        let partition_size = match has_groups {
            true if is_portable || rng.one_in(2) => group_size,
            true => rng.choose_from((1..=group_size).filter(|size| group_size % size == 0)).unwrap_or(1),
            false => 1,
        };
        let has_barriers = if has_groups { !rng.one_in(6) } else { !is_portable && rng.one_in(6) };
        let (has_local_size, is_version_3) = (has_groups || rng.one_in(3), !is_portable && rng.one_in(2));
        let are_barriers_uniform = !has_barriers || has_groups && partition_size == group_size;
        let has_sub_groups = !is_portable && has_local_size && are_barriers_uniform && rng.one_in(2);
        for (size, &local_size) in global.iter_mut().zip(&local).filter(|_| is_version_3 && !has_groups) {
            *size -= rng.below(local_size);
        }
        let bounds = match rng.below(16) {
            _ if is_portable => Bounds::Respected,
            0..3 => Bounds::Zero,
            3 => Bounds::FaultingWorkItem(rng.below(global.iter().product())),
            4 => Bounds::ShortBuffer,
            5 | 6 => Bounds::ShortMatrix,
            _ => Bounds::Respected,
        };
        let ty = |index| {
            let kind = rng.choose(&[Kind::Signed, Kind::Unsigned, Kind::Float]);
            let float_sizes = &[32, 32, 64, 16][..4 - usize::from(is_portable)];
            let bits = rng.choose(if kind == Kind::Float { float_sizes } else { &[8, 16, 32, 32, 64] });
            let counts: &[_] = if index == 0 { &[1] } else { &[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 8] };
            Type { kind, bits, count: rng.choose(counts) }
        };
        Self {
            is_portable,
            bounds,
            offset: global.iter().map(|_| rng.choose(offsets)).collect(),
            global,
            local: has_local_size.then_some(local),
            has_groups,
            has_barriers,
            sub_group_size: has_sub_groups.then(|| rng.choose(&[4, 8, 16, 16, 32, 64])),
            is_version_3,
            partition_size,
            types: (0..rng.in_range(2, 4)).map(ty).collect(),
        }
    }

    pub fn work_item_count(&self) -> i128 {
        self.global.iter().product()
    }

    pub fn group_size(&self) -> i128 {
        self.local.iter().flatten().product()
    }

    pub fn has_one_partition(&self) -> bool {
        self.has_groups && self.partition_size == self.group_size()
    }

    /// Returns the directives that precede the arguments.
    pub fn format_directives(&self) -> String {
        let format_sizes = |sizes: &[i128]| sizes.iter().map(i128::to_string).collect::<Vec<_>>().join("x");
        let options = if self.bounds == Bounds::Zero { " -clove-bounds=zero" } else { "" };
        let version = if self.is_version_3 { " -cl-std=CL3.0" } else { "" };
        let local = self.local.as_ref().map_or(String::new(), |local| format!(" local {}", format_sizes(local)));
        format!(
            "//> options -w{options}{version}\n//> launch test {}{local} offset {}\n",
            format_sizes(&self.global),
            format_sizes(&self.offset)
        )
    }
}
