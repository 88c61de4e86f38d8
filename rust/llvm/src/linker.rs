//! Links an ELF object file into one position-independent block of bytes, which can be stored and loaded anywhere.

use crate::isa::{STUB, is_slot_relocation, relocate_word};
use crate::symbol_file::CODE_OFFSET;
use borsh::{BorshDeserialize, BorshSerialize};
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionIndex, SectionKind};
use rustc_hash::FxHashMap;
use std::error::Error;

/// Machine code and its constants. It contains no address.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct Image {
    pub(crate) bytes: Vec<u8>,
    pub(crate) entry_offset: usize,
    /// Each undefined symbol, with the offset of the slot that receives its address.
    pub(crate) imports: Vec<(String, usize)>,
    /// By name. They are empty unless the code has a line table, and describe it as if at [`CODE_OFFSET`].
    pub(crate) debug_sections: Vec<(String, Vec<u8>)>,
    /// An upper bound on the bytes of stack that the code uses, without the imports that it calls.
    pub stack_size: u64,
}

const SLOT_SIZE: usize = size_of::<usize>();

impl Image {
    pub(crate) fn link(object_file: &[u8], entry_name: &str, stack_size: u64) -> Result<Self, Box<dyn Error>> {
        let file = object::File::parse(object_file)?;
        let mut image =
            Self { bytes: Vec::new(), entry_offset: 0, imports: Vec::new(), debug_sections: Vec::new(), stack_size };
        let mut section_offsets = FxHashMap::<SectionIndex, usize>::default();
        for section in file.sections() {
            if matches!(section.kind(), SectionKind::Text | SectionKind::ReadOnlyData | SectionKind::ReadOnlyString) {
                section_offsets.insert(section.index(), image.append(section.data()?, section.align() as usize));
            }
        }
        // A call to an import goes through the stub that follows its slot.
        let (mut symbol_offsets, mut slot_offsets) = (FxHashMap::default(), FxHashMap::default());
        for symbol in file.symbols() {
            if symbol.is_undefined() {
                let slot_offset = image.append(&[0; SLOT_SIZE], SLOT_SIZE);
                symbol_offsets.insert(symbol.index(), image.append(STUB, 1));
                slot_offsets.insert(symbol.index(), slot_offset);
                image.imports.push((symbol.name()?.into(), slot_offset));
            } else if let Some(start) = symbol.section_index().and_then(|index| section_offsets.get(&index)) {
                symbol_offsets.insert(symbol.index(), start + symbol.address() as usize);
            }
        }
        for (&index, &start) in &section_offsets {
            for (offset, relocation) in file.section_by_index(index)?.relocations() {
                let position = start + offset as usize;
                let word = image.bytes[position..].first_chunk_mut().ok_or("a relocation is outside its section")?;
                let relocated = match (relocation.flags(), relocation.target()) {
                    (RelocationFlags::Elf { r_type }, RelocationTarget::Symbol(symbol)) => {
                        let targets = if is_slot_relocation(r_type) { &slot_offsets } else { &symbol_offsets };
                        let target = targets.get(&symbol).map(|&offset| offset as i64 + relocation.addend());
                        target.and_then(|target| {
                            relocate_word(r_type, u32::from_le_bytes(*word), position as i64, target)
                        })
                    }
                    _ => None,
                };
                *word = relocated.ok_or_else(|| format!("unsupported relocation {relocation:?}"))?.to_le_bytes();
            }
        }
        for section in file.sections().filter(|section| section.name().is_ok_and(|name| name.starts_with(".debug_"))) {
            let mut bytes = section.data()?.to_vec();
            for (offset, relocation) in section.relocations() {
                let RelocationTarget::Symbol(symbol) = relocation.target() else { continue };
                // Any other symbol is the start of a debug section.
                let target = symbol_offsets.get(&symbol).map_or(0, |offset| CODE_OFFSET + offset) as i64;
                let size = usize::from(relocation.size() / 8);
                bytes[offset as usize..][..size].copy_from_slice(&(target + relocation.addend()).to_le_bytes()[..size]);
            }
            image.debug_sections.push((section.name()?.into(), bytes));
        }
        let entry = file.symbol_by_name(entry_name).and_then(|symbol| symbol_offsets.get(&symbol.index()));
        image.entry_offset = *entry.ok_or_else(|| format!("the object file does not define {entry_name}"))?;
        Ok(image)
    }

    /// Returns the offset of `data`.
    fn append(&mut self, data: &[u8], alignment: usize) -> usize {
        let offset = self.bytes.len().next_multiple_of(alignment.max(1));
        self.bytes.resize(offset, 0);
        self.bytes.extend(data);
        offset
    }
}
