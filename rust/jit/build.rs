//! Hashes the compiler's sources, so that the disk cache never mixes the code of different builds.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = DefaultHasher::new();
    for name in ["ir", "target", "opt", "vectorize", "llvm", "jit"] {
        println!("cargo::rerun-if-changed=../{name}/src");
        for path in glob::glob(&format!("../{name}/src/**/*.rs"))? {
            std::fs::read(path?)?.hash(&mut hasher);
        }
    }
    println!("cargo::rerun-if-changed=../llvm/native");
    std::fs::read("../llvm/native/optimizer.cpp")?.hash(&mut hasher);
    println!("cargo::rustc-env=CLOVE_SOURCE_HASH={:016x}", hasher.finish());
    Ok(())
}
