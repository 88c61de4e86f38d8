//! Puts machine code in an ELF file with a symbol and a line table. A profiler treats code that is mapped from it like
//! any shared library, so it needs no map file, which a JVM would overwrite with its own.

use crate::Image;
use crate::isa::ELF_MACHINE;

use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};
use std::fs::File;
use std::io::{self, Write};

/// The code's address in the file, and its offset: a multiple of any page size.
pub const CODE_OFFSET: usize = 1 << 16;

/// The file stays, since a report reads it after the process has ended.
pub fn write_symbol_file(image: &Image, symbol_name: &str) -> io::Result<File> {
    let mut file = tempfile::Builder::new().prefix("clove-perf-").suffix(".so").tempfile()?.keep()?.0;
    file.write_all(&encode_file(image, symbol_name).map_err(io::Error::other)?)?;
    Ok(file)
}

fn encode_file(image: &Image, symbol_name: &str) -> object::write::Result<Vec<u8>> {
    let (mut bytes, start, size) = (Vec::new(), CODE_OFFSET as u64, image.bytes.len() as u64);
    let mut writer = Writer::new(Endianness::Little, true, &mut bytes);
    writer.reserve_file_header();
    writer.reserve_program_headers(1);
    writer.reserve_until(start);
    let debug_sections = image.debug_sections.iter().map(|(name, data)| (name.as_str(), data));
    let mut sections = Vec::new();
    for (name, data) in [(".text", &image.bytes)].into_iter().chain(debug_sections) {
        let (name, index) = (writer.add_section_name(name.as_bytes()), writer.reserve_section_index());
        sections.push((name, index, writer.reserve(data.len() as u64, 1), data));
    }
    let (symbol_name, text_index) = (writer.add_string(symbol_name.as_bytes()), sections[0].1);
    writer.reserve_symbol_index(Some(text_index));
    writer.reserve_symtab_section_index();
    writer.reserve_symtab();
    writer.reserve_strtab_section_index();
    writer.reserve_strtab()?;
    writer.reserve_shstrtab_section_index();
    writer.reserve_shstrtab()?;
    writer.reserve_section_headers();

    writer.write_file_header(&FileHeader { e_type: elf::ET_DYN, e_machine: ELF_MACHINE, ..FileHeader::default() })?;
    writer.write_align_program_headers();
    writer.write_program_header(&ProgramHeader {
        p_type: elf::PT_LOAD,
        p_flags: elf::PF_R | elf::PF_X,
        p_offset: start,
        p_vaddr: start,
        p_paddr: start,
        p_filesz: size,
        p_memsz: size,
        p_align: start,
    });
    writer.pad_until(start);
    sections.iter().for_each(|(.., data)| writer.write(data));
    writer.write_null_symbol();
    writer.write_symbol(&Sym {
        section: Some(text_index.0),
        st_name: writer.string_offset(Some(symbol_name)),
        st_info: elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_FUNC),
        st_value: start,
        st_size: size,
        st_other: Default::default(),
        st_shndx: Default::default(),
    });
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    for &(name, index, sh_offset, data) in &sections {
        let (sh_flags, sh_addr) =
            if index == text_index { (elf::SHF_ALLOC | elf::SHF_EXECINSTR, start) } else { Default::default() };
        writer.write_section_header(&SectionHeader {
            sh_name: writer.section_name_offset(Some(name)),
            sh_type: elf::SHT_PROGBITS,
            sh_flags,
            sh_addr,
            sh_offset,
            sh_size: data.len() as u64,
            ..SectionHeader::default()
        });
    }
    writer.write_symtab_section_header(1);
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Ok(bytes)
}
