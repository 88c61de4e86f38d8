//! Gives this library the names of the system's OpenCL loader.
//!
//! The dynamic linker resolves a name against the SONAMEs of the loaded libraries before it searches any directory,
//! and looks a symbol up in a library's dependencies too. So an alias is a library with no code and no symbols: only a
//! SONAME and one dependency. That dependency is a path known only at run time, which is why no linker builds it.

use super::{LOADER_NAMES, get_own_path};
use libc::{Elf64_Ehdr, Elf64_Phdr, Elf64_Sym};
use std::ffi::{CStr, CString};
use std::fs::File;
use std::io::{self, Write};
use std::mem::offset_of;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStringExt;

const DT_NULL: usize = 0;
const DT_NEEDED: usize = 1;
const DT_HASH: usize = 4;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_STRSZ: usize = 10;
const DT_SYMENT: usize = 11;
const DT_SONAME: usize = 14;

/// A multiple of every page size.
const SEGMENT_ALIGNMENT: u64 = 1 << 16;

/// The file up to its string table. It is loaded as one segment, so offsets are addresses too.
#[repr(C)]
struct Image {
    header: Elf64_Ehdr,
    segments: [Elf64_Phdr; 3],
    dynamic_entries: [[usize; 2]; 8],
    null_symbol: Elf64_Sym,
    /// The bucket count, the symbol count, one bucket and one chain.
    hash_table: [u32; 4],
}

unsafe extern "C" {
    /// This library's own ELF header, which the linker defines.
    safe static __ehdr_start: Elf64_Ehdr;
}

fn create_segment(p_type: u32, offset: usize, size: usize, p_align: u64) -> Elf64_Phdr {
    let (p_offset, p_filesz) = (offset as u64, size as u64);
    let p_flags = libc::PF_R | libc::PF_W;
    Elf64_Phdr { p_type, p_flags, p_offset, p_vaddr: p_offset, p_paddr: p_offset, p_filesz, p_memsz: p_filesz, p_align }
}

fn create_file_contents(name: &CStr, target: &CStr) -> Vec<u8> {
    let strings = [c"", name, target].map(CStr::to_bytes_with_nul).concat();
    let dynamic_entries = [
        [DT_SONAME, 1],
        [DT_NEEDED, 1 + name.to_bytes_with_nul().len()],
        [DT_STRTAB, size_of::<Image>()],
        [DT_STRSZ, strings.len()],
        [DT_SYMTAB, offset_of!(Image, null_symbol)],
        [DT_SYMENT, size_of::<Elf64_Sym>()],
        [DT_HASH, offset_of!(Image, hash_table)],
        [DT_NULL, 0],
    ];
    let segments = [
        create_segment(libc::PT_LOAD, 0, size_of::<Image>() + strings.len(), SEGMENT_ALIGNMENT),
        create_segment(libc::PT_DYNAMIC, offset_of!(Image, dynamic_entries), size_of_val(&dynamic_entries), 8),
        // Without this one the dynamic linker would make every stack executable.
        create_segment(libc::PT_GNU_STACK, 0, 0, 0),
    ];
    let header = Elf64_Ehdr {
        e_type: libc::ET_DYN,
        e_entry: 0,
        e_phoff: offset_of!(Image, segments) as u64,
        e_phnum: segments.len() as u16,
        e_shoff: 0,
        e_shnum: 0,
        e_shstrndx: 0,
        ..__ehdr_start
    };
    let null_symbol = Elf64_Sym { st_name: 0, st_info: 0, st_other: 0, st_shndx: 0, st_value: 0, st_size: 0 };
    let image = Image { header, segments, dynamic_entries, null_symbol, hash_table: [1, 1, 0, 0] };
    // SAFETY: `Image` holds only integers, and has no padding.
    let image: [u8; size_of::<Image>()] = unsafe { std::mem::transmute(image) };
    [&image[..], &strings].concat()
}

/// Loads a library for each of [`LOADER_NAMES`], whose symbols are those of this one.
pub fn load_aliases() -> io::Result<()> {
    // Each alias refers to the one before it, so all names resolve to one copy even if two copies get here at once.
    let mut target = CString::new(get_own_path().into_os_string().into_vec())?;
    for &name in LOADER_NAMES {
        let name = CString::new(name)?;
        load_alias(&name, &target)?;
        target = name;
    }
    Ok(())
}

/// Loads a library with the SONAME `name`, whose symbols are those of the loaded library `target`. It stays loaded.
fn load_alias(name: &CStr, target: &CStr) -> io::Result<()> {
    // SAFETY: the call only reads the name. glibc has no wrapper for it before version 2.27.
    let descriptor = unsafe { libc::syscall(libc::SYS_memfd_create, c"clove-alias".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, so nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor as i32) };
    file.write_all(&create_file_contents(name, target))?;
    // A debugger would resolve `/proc/self` to its own process.
    let path = std::fs::canonicalize("/proc/self/fd")?.join(file.as_raw_fd().to_string());
    let path = CString::new(path.into_os_string().into_vec())?;
    // SAFETY: the library has no code, and its dependency is loaded already. After a failure, `dlerror` has a message.
    unsafe {
        if libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NODELETE).is_null() {
            return Err(io::Error::other(CStr::from_ptr(libc::dlerror()).to_string_lossy()));
        }
    }
    // The dynamic linker identifies the library by `path`, so no other file may get this descriptor.
    std::mem::forget(file);
    Ok(())
}
