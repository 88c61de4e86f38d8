//! Gives this library the name of the system's OpenCL loader.
//!
//! Windows resolves a DLL's name against the loaded DLLs before it searches any directory. So an alias is a DLL of that
//! name with no code, whose exports forward to this library. This library's name is known only at run time, which is
//! why no linker builds the alias.

use super::{LOADER_NAMES, create_private_directory, get_own_path, open_driver_library, open_private_file};
use object::read::pe::PeFile64;
use object::write::pe::{NtHeaders, Writer};
use object::{ReadCache, pe};
use std::error::Error;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::path::Path;

/// The address of the only section.
const SECTION_ADDRESS: u32 = 0x1000;

/// Loads the alias, which stays loaded. A loaded DLL cannot be deleted, so processes share one file.
pub fn load_aliases() -> io::Result<()> {
    let contents = create_file_contents(&get_own_path()).map_err(|cause| io::Error::other(cause.to_string()))?;
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&contents);
    let directory = std::env::temp_dir().join(format!("clove-loader-{hash:016x}"));
    let path = directory.join(LOADER_NAMES[0]);
    create_private_directory(&directory)?;
    let is_written = || open_private_file(&path).is_ok() && std::fs::read(&path).is_ok_and(|it| it == contents);
    if !is_written() {
        let mut file = tempfile::NamedTempFile::new_in(&directory)?;
        file.write_all(&contents)?;
        // Another process may have written and loaded the file in the meantime.
        file.persist(&path).map(drop).or_else(|cause| if is_written() { Ok(()) } else { Err(cause) })?;
    }
    // SAFETY: the library has no code.
    unsafe { open_driver_library(path.as_os_str()) }.map(std::mem::forget).map_err(io::Error::other)
}

fn create_file_contents(target: &Path) -> Result<Vec<u8>, Box<dyn Error>> {
    let data = ReadCache::new(File::open(target)?);
    let exports = PeFile64::parse(&data)?.export_table()?.ok_or("the library has no exports")?.exports()?;
    let mut names: Vec<_> = exports.iter().filter_map(|it| it.name).filter(|it| !it.starts_with(b"JNI_")).collect();
    names.sort_unstable();
    let section = encode_export_section(target.file_name().unwrap_or_default().as_encoded_bytes(), &names);

    let mut contents = Vec::new();
    let mut writer = Writer::new(true, SECTION_ADDRESS, 0x200, &mut contents);
    writer.reserve_dos_header();
    writer.reserve_nt_headers(pe::IMAGE_NUMBEROF_DIRECTORY_ENTRIES);
    writer.reserve_section_headers(1);
    let range = writer.reserve_edata_section(section.len() as u32);
    writer.write_empty_dos_header()?;
    writer.write_nt_headers(NtHeaders {
        machine: pe::IMAGE_FILE_MACHINE_AMD64,
        time_date_stamp: 0,
        characteristics: pe::IMAGE_FILE_EXECUTABLE_IMAGE | pe::IMAGE_FILE_LARGE_ADDRESS_AWARE | pe::IMAGE_FILE_DLL,
        major_linker_version: 14,
        minor_linker_version: 0,
        address_of_entry_point: 0,
        image_base: 0x1_8000_0000,
        major_operating_system_version: 6,
        minor_operating_system_version: 0,
        major_image_version: 0,
        minor_image_version: 0,
        major_subsystem_version: 6,
        minor_subsystem_version: 0,
        subsystem: pe::IMAGE_SUBSYSTEM_WINDOWS_GUI,
        dll_characteristics: pe::IMAGE_DLLCHARACTERISTICS_DYNAMIC_BASE | pe::IMAGE_DLLCHARACTERISTICS_NX_COMPAT,
        size_of_stack_reserve: 0,
        size_of_stack_commit: 0,
        size_of_heap_reserve: 0,
        size_of_heap_commit: 0,
    });
    writer.write_section_headers();
    writer.write_section(range.file_offset, &section);
    Ok(contents)
}

/// Returns the export directory, its three tables and their strings. An export whose address is that of a string in the
/// section forwards to the `MODULE.NAME` there.
fn encode_export_section(module: &[u8], sorted_names: &[&[u8]]) -> Vec<u8> {
    let count = sorted_names.len() as u32;
    let address_table = SECTION_ADDRESS + size_of::<pe::ImageExportDirectory>() as u32;
    let [name_table, ordinal_table, own_name] = [4, 8, 10].map(|size| address_table + size * count);
    let mut strings = [LOADER_NAMES[0].as_bytes(), b"\0"].concat();
    let mut forwarders = Vec::new();
    for name in sorted_names {
        forwarders.push(own_name + strings.len() as u32);
        strings.extend([module, b".", name, b"\0"].concat());
    }
    let directory = [0, 0, 0, own_name, 1, count, count, address_table, name_table, ordinal_table];
    let names = forwarders.iter().map(|address| address + module.len() as u32 + 1);
    let words = directory.into_iter().chain(forwarders.iter().copied()).chain(names).flat_map(u32::to_le_bytes);
    words.chain((0..count as u16).flat_map(u16::to_le_bytes)).chain(strings).collect()
}
