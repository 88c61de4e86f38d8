//! Fuzzers: neither mutated kernel files nor recursive macros make the front end panic or hang, and any IR that it
//! produces is valid.
//!
//! `CLOVE_FUZZ_SECONDS` replaces the fixed number of seeds by a duration, and `CLOVE_FUZZ_SEED` sets the first seed.

use crate::{build_with_options, run_with_large_stack};
use clove_clc::{Options, preprocess};
use fastrand::Rng;
use std::panic::RefUnwindSafe;
use std::time::{Duration, Instant};

const SEED_COUNT: u64 = 10_000;
const UNUSUAL_TOKENS: &str = "# ## \n# \n#define \n#if \n#else\n \n#endif\n \n#include \n#line \\ \\\n ??/ /* \" ' \
    ... \u{e9} __VA_ARGS__ _Pragma defined 0 -1 0x7fffffffffffffff 4294967296 1e999 0x1p-99999f ({ }) {} [] () void half bool \
    struct union enum typedef extern static typeof sizeof goto case default: image2d_t sampler_t event_t .hi .s0";

/// Splits `text` into identifiers or numbers and single other characters, each with its trailing spaces.
fn split_tokens(text: &str) -> Vec<&str> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let pairs = text.char_indices().skip(1).zip(text.chars());
    let starts = pairs.filter(|&((_, this), before)| this != ' ' && !(is_letter(this) && is_letter(before)));
    let bounds: Vec<_> = [0].into_iter().chain(starts.map(|((index, _), _)| index)).chain([text.len()]).collect();
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

fn mutate_source<'a>(rng: &mut Rng, files: &[Vec<&'a str>], unusual_tokens: &[&'a str]) -> String {
    let file = &files[rng.usize(..files.len())];
    let mut tokens = file.clone();
    for _ in 0..rng.usize(1..4) {
        let (index, from) = (rng.usize(..tokens.len()), rng.usize(..file.len()));
        let choose_range = |start: usize, length: usize, rng: &mut Rng| start..length.min(start + rng.usize(1..6));
        match rng.u32(..6) {
            0 if tokens.len() > 10 => drop(tokens.drain(choose_range(index, tokens.len(), rng))),
            1 => drop(tokens.splice(index..index, file[choose_range(from, file.len(), rng)].iter().copied())),
            2 => tokens[index] = unusual_tokens[rng.usize(..unusual_tokens.len())],
            3 => tokens.insert(index, unusual_tokens[rng.usize(..unusual_tokens.len())]),
            // A token of the same class often passes the parser.
            _ => {
                let classify = |token: &str| {
                    (token.starts_with(char::is_alphanumeric), token.starts_with(|c| "()[]{};,\n".contains(c)))
                };
                tokens[index] = file[from..]
                    .iter()
                    .find(|token| classify(token) == classify(tokens[index]))
                    .unwrap_or(&tokens[index]);
            }
        }
    }
    tokens.concat()
}

/// Generates directives and macro uses over so few names that they refer to one another.
fn generate_macro_program(rng: &mut Rng) -> String {
    const STARTS: &str = "#define A |#define B |#define F(x) |#define G(x, y) |#define V(x, ...) |#define F() |#undef A |\
        #define A |#define G(x, y...) |#if |#if |#elif |#ifdef |#include |#line |#pragma |#pragma pack(|#pragma push_macro(|#pragma pop_macro(|#|||||||";
    const PIECES: &str = "A |B |F |G |V |F(|G(|V(|x |y |(|)|)|)|,|,|#x | ## | ## |__VA_ARGS__ |__VA_OPT__(|L|1|0|-1 |64 |\"s\"|'c'|\
        defined |+|/|%|<<|>>|<|>|?|:|&&|*|.|e|_Pragma(|__LINE__ |__FILE__ |__has_include(|9223372036854775808 |INT_MIN ";
    let (starts, pieces): (Vec<_>, Vec<_>) = (STARTS.split('|').collect(), PIECES.split('|').collect());
    let unusual_tokens: Vec<_> = UNUSUAL_TOKENS.split(' ').collect();
    let (mut source, mut open) = (String::new(), 0);
    for _ in 0..rng.usize(1..12) {
        let mut line = rng.choice(&starts).unwrap().to_string();
        for _ in 0..rng.usize(..9) {
            let choices = if rng.u32(..30) == 0 { &unusual_tokens } else { &pieces };
            line += rng.choice(choices).unwrap();
        }
        line += &")".repeat(line.matches('(').count().saturating_sub(line.matches(')').count()));
        // Nearly every random line is an error, and the first error would hide the rest.
        let ending = "#endif\n".repeat(open + usize::from(line.starts_with("#if")));
        if rng.u32(..20) == 0
            || preprocess(&format!("{source}{line}\n{ending}"), &Options::default(), &|_| None).is_ok()
        {
            open += usize::from(line.starts_with("#if"));
            source += &(line + "\n");
        }
    }
    source + &"#endif\n".repeat(open)
}

fn run_fuzzer(generate: impl Fn(&mut Rng) -> String + Sync + RefUnwindSafe) {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let end = setting("CLOVE_FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let first = setting("CLOVE_FUZZ_SEED").unwrap_or(0);
    let seeds = (first..).take_while(|seed| end.map_or(seed - first < SEED_COUNT, |end| Instant::now() < end));
    let (mut built, mut rejected) = (0, 0);
    run_with_large_stack(|| {
        for seed in seeds {
            let source = || generate(&mut Rng::with_seed(seed));
            match std::panic::catch_unwind(|| {
                build_with_options(&source(), "-Wall -D'CHECK(...)=(__VA_ARGS__)'").is_ok()
            }) {
                Ok(true) => built += 1,
                Ok(false) => rejected += 1,
                Err(_) => panic!("seed {seed}:\n{}", source()),
            }
        }
    });
    println!("{built} built and {rejected} were rejected");
    assert!(built > 0 && rejected > 0);
}

#[test]
fn mutated_kernels_build_or_are_rejected() {
    let paths = glob::glob("../../tests/kernels/*/*.cl").unwrap();
    let texts: Vec<_> = paths.map(|path| std::fs::read_to_string(path.unwrap()).unwrap()).collect();
    let files: Vec<_> = texts.iter().map(|text| split_tokens(text)).collect();
    let unusual_tokens: Vec<_> = UNUSUAL_TOKENS.split_inclusive(' ').collect();
    run_fuzzer(|rng| mutate_source(rng, &files, &unusual_tokens));
}

#[test]
fn recursive_macros_expand_or_are_rejected() {
    run_fuzzer(generate_macro_program);
}
