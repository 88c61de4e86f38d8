//! How a kernel's work-groups divide into sub-groups.

use crate::cl::*;
use crate::info::create_unknown_key_error;
use crate::{GroupInfo, Info, Result, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SubGroupInfo {
    /// The work-items of each sub-group but the last of a work-group, in every launch.
    pub size: usize,
    /// Whether the size is from `intel_reqd_sub_group_size`.
    pub is_size_required: bool,
}

impl SubGroupInfo {
    /// Returns the number of sub-groups in a work-group of `local_size`.
    pub fn count_sub_groups(&self, local_size: &[usize]) -> usize {
        local_size.iter().copied().fold(1, usize::saturating_mul).div_ceil(self.size)
    }

    /// Returns the value for a key of `clGetKernelSubGroupInfo`. A local size in it has `dimensions` entries.
    pub fn info(&self, group: &GroupInfo, key: u32, input: &[usize], dimensions: usize) -> Result<Info> {
        let check_input = |max_length: usize| {
            ensure!(
                (1..=max_length).contains(&input.len()),
                INVALID_VALUE,
                "the input has {} sizes, not 1 to {max_length}",
                input.len()
            );
            Ok(())
        };
        Ok(Info::Size(match key {
            CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => check_input(3).map(|()| self.size)?,
            CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => check_input(3).map(|()| self.count_sub_groups(input))?,
            CL_KERNEL_MAX_NUM_SUB_GROUPS => self.count_sub_groups(&[group.max_size]),
            CL_KERNEL_COMPILE_NUM_SUB_GROUPS => 0,
            CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => self.size * usize::from(self.is_size_required),
            CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
                check_input(1)?;
                let size = group.required_size.unwrap_or([input[0].saturating_mul(self.size), 1, 1]);
                let (size, dropped) = size.split_at(dimensions.clamp(1, 3));
                let is_possible = (1..=group.max_size).contains(&size[0])
                    && self.count_sub_groups(size) == input[0]
                    && dropped.iter().all(|&it| it == 1);
                return Ok(Info::Sizes(size.iter().map(|&extent| extent * usize::from(is_possible)).collect()));
            }
            _ => return Err(create_unknown_key_error("a sub-group", key)),
        }))
    }
}
