//! The program binary format: preprocessed source and options, never machine code. A binary therefore loads on any CPU
//! and in every later release, and loading it executes nothing.
//!
//! [`MAGIC`] is followed by a `u32` version in the Borsh encoding. Version 1 continues with a `u32`
//! `cl_program_binary_type` and a list of units, each of two strings: its options, in shell syntax, and its text.

use clove_runtime::{BinaryKind, Result, ensure, error};

const MAGIC: &[u8] = b"CLOVEBIN";
const VERSION: u32 = 1;

/// One translation unit.
#[derive(Clone)]
pub struct Unit {
    pub options: String,
    pub text: String,
}

pub fn encode(kind: BinaryKind, units: &[Unit]) -> Vec<u8> {
    let units: Vec<_> = units.iter().map(|unit| (&unit.options, &unit.text)).collect();
    let mut binary = MAGIC.to_vec();
    borsh::to_writer(&mut binary, &(VERSION, kind as u32, units)).expect("the limit on source keeps lengths small");
    binary
}

pub fn decode(binary: &[u8]) -> Result<(BinaryKind, Vec<Unit>)> {
    let mut rest =
        binary.strip_prefix(MAGIC).ok_or_else(|| error!(INVALID_BINARY, "the binary is not a Clove program binary"))?;
    let to_error = |cause| error!(INVALID_BINARY, "the binary is damaged: {cause}");
    let version: u32 = borsh::BorshDeserialize::deserialize(&mut rest).map_err(to_error)?;
    ensure!(
        version == VERSION,
        INVALID_BINARY,
        "the binary has version {version}, but this release supports versions up to {VERSION}"
    );
    let (kind, units): (u32, Vec<(String, String)>) = borsh::from_slice(rest).map_err(to_error)?;
    let kind =
        BinaryKind::from_cl(kind).ok_or_else(|| error!(INVALID_BINARY, "the binary has the unknown type {kind}"))?;
    Ok((kind, units.into_iter().map(|(options, text)| Unit { options, text }).collect()))
}
