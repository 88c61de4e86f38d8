//! Compiles `native`, and links LLVM statically with the libraries that it needs.

use std::path::{Path, PathBuf};
use std::process::Command;

/// LLVM calls these only for compressed sections and profiles, which Clove never has.
const ZSTD_FUNCTIONS: [&str; 8] = [
    "ZSTD_CCtx_setParameter",
    "ZSTD_compress2",
    "ZSTD_compressBound",
    "ZSTD_createCCtx",
    "ZSTD_decompress",
    "ZSTD_freeCCtx",
    "ZSTD_getErrorName",
    "ZSTD_isError",
];

/// Returns an environment variable, on which the build then depends.
fn read_variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).ok()
}

fn run_command(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// Copies static libraries to the output directory and links the copies.
struct Linker {
    objcopy: PathBuf,
    output_directory: PathBuf,
    is_elf: bool,
    is_msvc: bool,
    symbol_prefix: &'static str,
}

impl Linker {
    fn get_file_name(&self, name: &str) -> String {
        if self.is_msvc { format!("{name}.lib") } else { format!("lib{name}.a") }
    }

    /// Static destructors would run at exit under a thread that is still compiling. So the copy registers its own with
    /// `clove_ignore_destructor`, which leaves the rest of the program's alone.
    fn link_without_destructors(&self, directory: &Path, name: &str) {
        let rename = |old, new| format!("--redefine-sym={0}{old}={0}{new}", self.symbol_prefix);
        let destructors = ["atexit", "__cxa_atexit"].map(|name| rename(name, "clove_ignore_destructor"));
        let renames =
            ZSTD_FUNCTIONS.map(|name| rename(name, "clove_reject_compression")).into_iter().chain(destructors);
        let source = directory.join(self.get_file_name(name));
        // Nothing unwinds through LLVM, and these tables would be a twentieth of the library.
        let removal = "--remove-section=.eh_frame";
        run_command(
            Command::new(&self.objcopy)
                .args(renames)
                .args(self.is_elf.then_some(removal))
                .arg(source)
                .arg(self.add_library(name)),
        );
    }

    fn link_unchanged(&self, source: &Path, name: &str) {
        let copied = std::fs::copy(source, self.add_library(name));
        copied.unwrap_or_else(|error| panic!("cannot copy {}: {error}", source.display()));
    }

    /// Returns the path for the copy. No shared library has its name, so the linker cannot prefer one.
    fn add_library(&self, name: &str) -> PathBuf {
        // The archives must follow `inkwell` on the link line, and only what is called dynamic goes that late.
        println!("cargo::rustc-link-lib=dylib=clove-{name}");
        self.output_directory.join(self.get_file_name(&format!("clove-{name}")))
    }
}

fn main() {
    println!("cargo::rerun-if-changed=native");
    let get_setting = |name| std::env::var(name).expect("Cargo sets it");
    let (system, is_msvc) = (get_setting("CARGO_CFG_TARGET_OS"), get_setting("CARGO_CFG_TARGET_ENV") == "msvc");
    let host_prefix =
        read_variable("LLVM_SYS_221_PREFIX").expect("LLVM_SYS_221_PREFIX names LLVM 22; `./dev run` sets it");
    let prefix = PathBuf::from(read_variable("CLOVE_TARGET_LLVM_PREFIX").unwrap_or(host_prefix.clone()));
    let linker = Linker {
        objcopy: Path::new(&host_prefix).join("bin/llvm-objcopy"),
        output_directory: get_setting("OUT_DIR").into(),
        is_elf: system == "linux",
        is_msvc,
        symbol_prefix: if system == "macos" { "_" } else { "" },
    };

    let mut cpp = cc::Build::new();
    cpp.cpp(true).cpp_link_stdlib(None).std(if is_msvc { "c++latest" } else { "c++23" }).opt_level(2).warnings(false);
    cpp.flag(if is_msvc { "-GR-" } else { "-fno-rtti" })
        .flag_if_supported("-fvisibility=hidden")
        .define("NDEBUG", None);
    cpp.include(prefix.join("include")).files(["native/link_support.cpp", "native/optimizer.cpp"]);
    // The archives that follow on the link line refer to `link_support.cpp`.
    cpp.link_lib_modifier("+whole-archive").compile("clove-native");

    let libraries = prefix.join("lib");
    // Each line names a library before those that it depends on, and then the architecture if only one needs it.
    let architecture = get_setting("CARGO_CFG_TARGET_ARCH");
    for line in include_str!("native/libraries.txt").lines() {
        let (name, user) = line.split_once(' ').unwrap_or((line, &architecture));
        if user == architecture {
            linker.link_without_destructors(&libraries, &format!("LLVM{name}"));
        }
    }

    let (compression_libraries, compiler_libraries, system_libraries): (&[_], &[_], &[_]) = match system.as_str() {
        "linux" => (&["z"], &["stdc++"], &[]),
        "macos" => (&[], &[], &["c++", "z"]),
        _ if is_msvc => (&["zlibstatic"], &[], &["advapi32", "ntdll", "ole32", "shell32", "uuid"]),
        _ => (&[], &["stdc++"], &["advapi32", "ntdll", "ole32", "shell32", "uuid"]),
    };
    for name in compression_libraries {
        linker.link_unchanged(&libraries.join(linker.get_file_name(name)), name);
    }
    for name in compiler_libraries {
        let path = run_command(cpp.get_compiler().to_command().arg(format!("-print-file-name=lib{name}.a")));
        linker.link_unchanged(Path::new(&path), name);
    }
    system_libraries.iter().for_each(|name| println!("cargo::rustc-link-lib=dylib={name}"));
}
