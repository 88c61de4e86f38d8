//! Mutations of program binaries never make loading, building or linking panic or hang.
//!
//! `CLOVE_FUZZ_SECONDS` makes it run for that long instead of for a fixed number of seeds, and `CLOVE_FUZZ_SEED` sets
//! the first seed.

use crate::programs::load_binary;
use crate::*;
use fastrand::Rng;
use std::collections::BTreeMap;
use std::time::Instant;

const SEED_COUNT: u64 = 2_000;
/// Mostly what the preprocessor would not have let through, since a binary's text does not go past it again.
const EDGE_CASE_TEXTS: &str = "\0|\r|\u{e9}|\u{feff}|\"|'|\\\n|??/|/*|//|#|##|%:|@|\n#\n|\n#define |\n#line |\n#line 0\n|\
    \n#line 4294967295 \"\\x\"\n|\n#line 4294967295\n\n|\n#pragma |\n#pragma pack(3)\n|\n#pragma pack(push, 255)\n|\
    \n#pragma pack(pop)\n|}|{| -D| -I| -Werror | -create-library | -clove-| -cl-single-precision-constant ";
const EDGE_CASE_NUMBERS: [u32; 8] = [0, 1, 2, 3, 4, 1 << 24, i32::MAX as u32, u32::MAX];

/// The magic, the version, the kind, and each unit's options and text.
type Fields = ([u8; 8], u32, u32, Vec<[Vec<u8>; 2]>);

/// The kernel files that compile on their own.
fn compile_samples(fixture: &Fixture) -> Vec<Fields> {
    let compile = |path: glob::GlobResult| {
        let program = Program::from_source(&fixture.context, std::fs::read_to_string(path.unwrap()).unwrap());
        program.compile(BuildRequest::new("-D'CHECK(...)=(__VA_ARGS__)'")).ok()?;
        Some(borsh::from_slice(&program.binary(fixture.queue.device()).unwrap()).unwrap())
    };
    glob::glob("../../tests/kernels/*/*.cl").unwrap().filter_map(compile).collect()
}

fn mutate_bytes(random: &mut Rng, bytes: &mut Vec<u8>, max_start: usize) {
    let start = random.usize(..=bytes.len().min(max_start));
    let range = start..bytes.len().min(start + random.usize(..8));
    let (replaced, new) = match random.u32(..6) {
        0 => (start..bytes.len(), Vec::new()),
        1 => (range, Vec::new()),
        2 => (start..bytes.len().min(start + 1), vec![random.u8(..)]),
        3 => (start..bytes.len().min(start + 4), random.choice(EDGE_CASE_NUMBERS).unwrap().to_le_bytes().into()),
        4 => (start..start, bytes[random.usize(..=bytes.len())..].iter().take(random.usize(..40)).copied().collect()),
        _ => (start..start, random.choice(EDGE_CASE_TEXTS.split('|').collect::<Vec<_>>()).unwrap().into()),
    };
    bytes.splice(replaced, new);
}

/// Most changes keep the lengths right, so that they get past the container.
fn mutate(random: &mut Rng, samples: &[Fields]) -> Vec<u8> {
    let (magic, version, _, mut units) = random.choice(samples).unwrap().clone();
    for _ in 0..random.usize(..4) {
        let (unit, field) = (random.usize(..units.len()), usize::from(random.u32(..8) > 0));
        match random.u32(..10) {
            0 => units.extend(random.choice(samples).unwrap().3.clone()),
            _ => mutate_bytes(random, &mut units[unit][field], usize::MAX),
        }
    }
    units.truncate(if random.u32(..100) == 0 { 0 } else { usize::MAX });
    let kind = random.choice([BinaryKind::Object, BinaryKind::Library, BinaryKind::Executable]).unwrap();
    let mut binary = borsh::to_vec(&(magic, version, kind as u32, units)).unwrap();
    if random.u32(..4) == 0 {
        let max_start = random.choice([64, usize::MAX]).unwrap();
        mutate_bytes(random, &mut binary, max_start);
    }
    binary
}

fn use_binary(fixture: &Fixture, binary: &[u8], is_linked: bool) -> Result<()> {
    let mut program = load_binary(fixture, binary)?;
    let device = fixture.queue.device();
    assert_eq!(program.binary(device)?, binary);
    if is_linked && program.build_info(device)?.kind != Some(BinaryKind::Executable) {
        let (linked, result) = Program::link(&fixture.context, &[program], BuildRequest::default())?;
        program = result.map(|()| linked)?;
    } else {
        program.build("")?;
    }
    program.kernels().map(drop)
}

#[test]
fn mutated_binaries_build_or_are_rejected() {
    let read_variable = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let end = read_variable("CLOVE_FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let first = read_variable("CLOVE_FUZZ_SEED").unwrap_or(0);
    let (fixture, mut outcomes) = (Fixture::on_cpu(), BTreeMap::<_, u64>::new());
    let samples = compile_samples(&fixture);
    for seed in (first..).take_while(|seed| end.map_or(seed - first < SEED_COUNT, |end| Instant::now() < end)) {
        let binary = mutate(&mut Rng::with_seed(seed), &samples);
        let outcome = match Error::catch(|| use_binary(&fixture, &binary, seed % 2 == 0)) {
            Ok(()) => "built",
            Err(error) => match error.code() {
                Code::INVALID_VALUE if binary.is_empty() => "not loaded",
                Code::INVALID_BINARY => "not loaded",
                Code::BUILD_PROGRAM_FAILURE => "not built",
                Code::LINK_PROGRAM_FAILURE => "not linked",
                _ => panic!("seed {seed}: {error}"),
            },
        };
        *outcomes.entry(outcome).or_default() += 1;
    }
    println!("{outcomes:?}");
    assert_eq!(outcomes.len(), 4);
}
