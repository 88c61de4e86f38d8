//! Link flags for the shared library.

fn add_link_argument(argument: &str) {
    println!("cargo::rustc-link-arg-cdylib={argument}");
}

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => add_linux_arguments(),
        // The default is the path in the build directory.
        Ok("macos") => add_link_argument("-Wl,-install_name,@rpath/libclove.dylib"),
        _ => {}
    }
}

fn add_linux_arguments() {
    // glibc does not unload a library while a thread has a destructor from `__cxa_thread_atexit_impl` in it. That
    // symbol is weak, so wrapping it without a wrapper makes Rust use a pthread key, which can be deleted.
    println!("cargo::rerun-if-changed=thread_keys.c");
    add_link_argument("-Wl,--wrap=__cxa_thread_atexit_impl,--wrap=pthread_key_create,--wrap=pthread_key_delete");
    add_link_argument(concat!(env!("CARGO_MANIFEST_DIR"), "/thread_keys.c"));
    // The toolchain's gcc writes its own directory into the library as an RPATH, unless it uses its built-in specs.
    if std::env::var("RUSTC_LINKER").is_ok_and(|linker| linker.ends_with("conda-linux-gnu-gcc")) {
        add_link_argument("-specs=builtin.specs");
    }
}
