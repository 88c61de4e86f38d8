//! The flags of memory objects, maps and migrations, and which of them go together.

use crate::cl::*;
use crate::{Result, ensure};
use bitflags::bitflags;

bitflags! {
    /// With none of the first three, kernels may both read and write.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MemFlags: u64 {
        const READ_WRITE = CL_MEM_READ_WRITE;
        const WRITE_ONLY = CL_MEM_WRITE_ONLY;
        const READ_ONLY = CL_MEM_READ_ONLY;
        /// The given host memory is the object's storage.
        const USE_HOST_PTR = CL_MEM_USE_HOST_PTR;
        const ALLOC_HOST_PTR = CL_MEM_ALLOC_HOST_PTR;
        /// The object starts as a copy of the given host memory.
        const COPY_HOST_PTR = CL_MEM_COPY_HOST_PTR;
        const HOST_WRITE_ONLY = CL_MEM_HOST_WRITE_ONLY;
        const HOST_READ_ONLY = CL_MEM_HOST_READ_ONLY;
        const HOST_NO_ACCESS = CL_MEM_HOST_NO_ACCESS;
        /// Valid only in a query for image formats.
        const KERNEL_READ_AND_WRITE = CL_MEM_KERNEL_READ_AND_WRITE;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct MapFlags: u64 {
        const READ = CL_MAP_READ;
        const WRITE = CL_MAP_WRITE;
        /// The host will overwrite all that is mapped.
        const WRITE_INVALIDATE_REGION = CL_MAP_WRITE_INVALIDATE_REGION;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MigrateFlags: u64 {
        /// To the host rather than the queue's device.
        const HOST = CL_MIGRATE_MEM_OBJECT_HOST;
        const CONTENT_UNDEFINED = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    }
}

impl MemFlags {
    const KERNEL_ACCESS: Self = Self::READ_WRITE.union(Self::WRITE_ONLY).union(Self::READ_ONLY);
    const HOST_ACCESS: Self = Self::HOST_WRITE_ONLY.union(Self::HOST_READ_ONLY).union(Self::HOST_NO_ACCESS);
    const PLACEMENT: Self = Self::USE_HOST_PTR.union(Self::ALLOC_HOST_PTR).union(Self::COPY_HOST_PTR);

    pub(crate) fn check(self) -> Result<()> {
        let unknown = self.difference(Self::KERNEL_ACCESS | Self::HOST_ACCESS | Self::PLACEMENT).bits();
        ensure!(unknown == 0, INVALID_VALUE, "{unknown:#x} is not a memory flag");
        let with_use_host_ptr = |other| Self::USE_HOST_PTR | other;
        for exclusive_flags in [
            Self::KERNEL_ACCESS,
            Self::HOST_ACCESS,
            with_use_host_ptr(Self::ALLOC_HOST_PTR),
            with_use_host_ptr(Self::COPY_HOST_PTR),
        ] {
            let given = self & exclusive_flags;
            ensure!(given.bits().count_ones() <= 1, INVALID_VALUE, "{given:?} exclude each other");
        }
        Ok(())
    }

    pub(super) fn check_with_host(self, has_host: bool) -> Result<()> {
        self.check()?;
        let needs_host = self.intersects(Self::USE_HOST_PTR | Self::COPY_HOST_PTR);
        ensure!(has_host || !needs_host, INVALID_HOST_PTR, "{self:?} need host memory, and none is given");
        ensure!(needs_host || !has_host, INVALID_HOST_PTR, "host memory is given with no flag to use or copy it");
        Ok(())
    }

    /// The flags of a view of `parent`: it may narrow the access, and inherits the rest.
    pub(super) fn inherit(self, parent: Self) -> Result<Self> {
        self.check()?;
        ensure!(!self.intersects(Self::PLACEMENT), INVALID_VALUE, "a view of a buffer cannot choose its host memory");
        let mut flags = self | (parent & Self::PLACEMENT);
        for group in [Self::KERNEL_ACCESS, Self::HOST_ACCESS] {
            let (requested, allowed) = (self & group, parent & group);
            let narrows = allowed.difference(Self::READ_WRITE).is_empty() || requested == Self::HOST_NO_ACCESS;
            ensure!(
                requested.is_empty() || requested == allowed || narrows,
                INVALID_VALUE,
                "a view cannot have {requested:?} when its buffer has {allowed:?}"
            );
            flags |= if requested.is_empty() { allowed } else { requested };
        }
        Ok(flags)
    }

    pub(crate) fn check_host_reads(self) -> Result<()> {
        let forbidden = self & (Self::HOST_WRITE_ONLY | Self::HOST_NO_ACCESS);
        ensure!(forbidden.is_empty(), INVALID_OPERATION, "the host cannot read memory that has {forbidden:?}");
        Ok(())
    }

    pub(crate) fn check_host_writes(self) -> Result<()> {
        let forbidden = self & (Self::HOST_READ_ONLY | Self::HOST_NO_ACCESS);
        ensure!(forbidden.is_empty(), INVALID_OPERATION, "the host cannot write memory that has {forbidden:?}");
        Ok(())
    }
}
