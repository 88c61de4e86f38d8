//! The memory limit and the memory use of this process.

use super::procfs::read_field;
use memmap2::{Advice, MmapMut};
use std::path::Path;
use std::{fs, io};

/// Returns the bytes that this process can use before the system kills it.
pub fn get_memory_limit() -> usize {
    // SAFETY: `sysconf` accepts any key.
    let installed = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) };
    let cgroups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    read_cgroup_limit(Path::new("/sys/fs/cgroup"), &cgroups).min(installed as usize)
}

/// Returns the resident bytes that the system cannot reclaim by writing them to a file: anonymous memory, and shared
/// memory such as a ZGC heap.
pub fn get_resident_memory() -> usize {
    let read_kibibytes = |key| read_field("/proc/self/status", key)?.strip_suffix(" kB")?.parse::<usize>().ok();
    ["RssAnon", "RssShmem"].into_iter().filter_map(read_kibibytes).sum::<usize>() << 10
}

/// Returns free heap memory to the system. Otherwise the C library keeps it for the thread that allocated it.
pub fn trim_heap() {
    // SAFETY: it touches only memory that is free.
    unsafe { libc::malloc_trim(0) };
}

/// Maps `size` zero bytes, on huge pages if the system enables them.
pub fn map_huge_pages(size: usize) -> io::Result<MmapMut> {
    let pages = MmapMut::map_anon(size)?;
    // A kernel without transparent huge pages rejects the hint, and the mapping works all the same.
    let _ = pages.advise(Advice::HugePage);
    Ok(pages)
}

/// Returns the lowest limit of the process's control group and its ancestors. Any of them may have no limit file: a
/// container sees only part of the hierarchy, and a group need not enable the memory controller for its children.
/// (`sysinfo` reports no limit at all in the second case.)
fn read_cgroup_limit(mount: &Path, cgroups: &str) -> usize {
    let limits = cgroups.lines().filter_map(|line| {
        let (controllers, cgroup) = line.split_once(':')?.1.split_once(":/")?;
        let (directory, file) = match controllers {
            "" => ("", "memory.max"),
            "memory" => ("memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let read_limit =
            |cgroup| fs::read_to_string(mount.join(directory).join(cgroup).join(file)).ok()?.trim().parse().ok();
        Path::new(cgroup).ancestors().filter_map(read_limit).min()
    });
    limits.min().unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::fd::FromRawFd;

    #[test]
    fn lowest_cgroup_limit_applies() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("jobs/memory.max", "3000\n"),
            ("jobs/one/memory.max", "max\n"),
            ("jobs/two/memory.max", "2000\n"),
            ("memory/memory.limit_in_bytes", "1000\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        for (cgroups, expected) in [
            ("0::/jobs/one\n", 3000),
            ("0::/jobs/two\n", 2000),
            ("0::/jobs/two/no_controller\n", 2000),
            ("0::/\n", usize::MAX),
            ("5:cpu:/jobs\n4:memory:/outside/container\n0::/\n", 1000),
        ] {
            assert_eq!(read_cgroup_limit(mount.path(), cgroups), expected, "{cgroups}");
        }
    }

    #[test]
    fn resident_memory_includes_shared_memory() {
        const SIZE: usize = 64 << 20;
        // SAFETY: the name is terminated, and nothing else uses the new file.
        let mut pages = unsafe {
            let file = fs::File::from_raw_fd(libc::syscall(libc::SYS_memfd_create, c"heap".as_ptr(), 0) as i32);
            file.set_len(SIZE as u64).unwrap();
            MmapMut::map_mut(&file).unwrap()
        };
        pages.fill(1);
        assert!(get_resident_memory() >= SIZE * 3 / 4, "{}", get_resident_memory());
    }
}
