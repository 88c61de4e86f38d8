"""Cross-builds Clove on Linux x86-64 and tests it under an emulator. For macOS it only runs the linter."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import linux_aarch64
import windows_x86_64
from emulation import Emulation
from packages import run_command
from rust_compiler import select_compiler

EMULATED_PLATFORMS = {"linux-aarch64": linux_aarch64, "windows-x86_64": windows_x86_64}
MACOS_TRIPLE = "aarch64-apple-darwin"


def run_linter(options: list[str]) -> None:
    run_command("cargo", "clippy", *options, "--workspace", "--all-targets", "--", "-Dwarnings")


def check_macos() -> None:
    # The build scripts of these native libraries would need Apple's SDK, as would that of a benchmark's dependency.
    overrides = [f"--config=target.{MACOS_TRIPLE}.{name}.rustc-link-lib=[]" for name in ("llvm-22", "clove-llvm")]
    options = [*select_compiler(MACOS_TRIPLE), *overrides, "--exclude=clove-bench-rust"]
    run_command("cargo", "check", *options, "--workspace")
    run_linter(options)


def configure_cargo(emulation: Emulation) -> list[str]:
    """Returns the options that Cargo needs beside the environment."""
    name, prefix = emulation.triple.replace("-", "_"), emulation.compiler_prefix
    os.environ.update(
        {
            f"CC_{name}": f"{prefix}gcc",
            f"CXX_{name}": f"{prefix}g++",
            f"AR_{name}": f"{prefix}ar",
            f"CARGO_TARGET_{name.upper()}_LINKER": f"{prefix}gcc",
            f"CARGO_TARGET_{name.upper()}_RUNNER": str(emulation.runner),
            "CLOVE_TARGET_LLVM_PREFIX": str(emulation.llvm_prefix),
        }
    )
    return select_compiler(emulation.triple)


def check_loader(emulation: Emulation, options: list[str]) -> None:
    """Registers a mock driver as the system does, and calls it from C through Clove's library."""
    run_command("cargo", "build", *options, "--workspace", "--lib", "--examples")
    output_directory = Path(os.environ["CARGO_TARGET_DIR"], emulation.triple, "debug")
    library = output_directory / emulation.library_name.format("clove_jni")
    driver, program = output_directory / emulation.library_name.format("mock"), output_directory / "list_platforms.exe"
    compiler = f"{emulation.compiler_prefix}gcc"
    run_command(compiler, "-shared", "-fPIC", "-o", driver, "java/test-resources/mock_gpu_driver.c")
    # Debian's Rust gives the library a SONAME, so the program does not record its path.
    search_path = f"-Wl,-rpath,{output_directory}"
    run_command(compiler, "-o", program, "java/test-resources/list_platforms.c", library, search_path)
    for way in emulation.register_driver(driver):
        lines = subprocess.check_output([emulation.runner, program], text=True).splitlines()
        # 819 is the sum of the squares from 1 to 13, which shows that each argument arrived.
        if lines[:2] != ["Mock gpu=1 rect=819 finish=-36", "Clove gpu=0 rect=-36 finish=-36"]:
            raise SystemExit(f"With the mock driver registered {way}, the loader gave {lines}")
        print(f"The loader found and called a driver that is registered {way}.", flush=True)


def run_java_tests(platform: str, emulation: Emulation, options: list[str], arguments: list[str]) -> None:
    properties = {
        "platform": platform,
        "cargoProfile": "test",
        "cargoOptions": " ".join(options),
        "emulator": emulation.runner,
        "emulatedJava": emulation.java,
        "junitOptions": " ".join(arguments),
    }
    run_command("gradle", "--quiet", "emulatedTest", *(f"-P{key}={value}" for key, value in properties.items()))


def run_tests(platform: str, command: list[str]) -> None:
    emulation: Emulation = EMULATED_PLATFORMS[platform].install_emulation()
    options = configure_cargo(emulation)
    os.environ.setdefault("CLOVE_TEST_SEEDS", "0..500")
    match command:
        case []:
            run_linter(options)
            check_loader(emulation, options)
            filters = [f"--skip={name}" for name in emulation.skipped_tests]
            run_command("cargo", "test", *options, "--workspace", "--tests", "--no-fail-fast", "--", *filters)
            run_java_tests(platform, emulation, options, [])
        case ["cargo", subcommand, *arguments]:
            run_command("cargo", subcommand, *options, *arguments)
        case ["junit", *arguments]:
            run_java_tests(platform, emulation, options, arguments)
        case _:
            raise SystemExit(f"The command starts with cargo or junit, not {command[0]}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev test-platform", description=__doc__)
    parser.add_argument("platform", choices=[*EMULATED_PLATFORMS, "macos-aarch64"])
    parser.add_argument("command", nargs=argparse.REMAINDER, help="only `cargo SUBCOMMAND ...` or `junit OPTION...`")
    arguments = parser.parse_args()
    os.environ["CARGO_TARGET_DIR"] = str(Path(os.environ.get("CARGO_TARGET_DIR", "target"), "platforms").absolute())
    with tempfile.TemporaryDirectory() as code_cache:
        os.environ["CLOVE_CACHE_DIR"] = code_cache
        try:
            if arguments.platform in EMULATED_PLATFORMS:
                run_tests(arguments.platform, arguments.command)
            else:
                check_macos()
        except subprocess.CalledProcessError as error:
            raise SystemExit(f"{error.cmd[0]} failed with status {error.returncode}") from error


if __name__ == "__main__":
    main()
