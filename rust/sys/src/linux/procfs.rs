//! Reads the `key: value` files of `/proc`.

use std::fs::File;
use std::io::{BufRead, BufReader};

/// Returns the value in the first line that has `key`. It reads no further, because `/proc/cpuinfo` is slow to
/// generate on a machine with hundreds of cores.
pub fn read_field(path: &str, key: &str) -> Option<String> {
    let mut lines = BufReader::new(File::open(path).ok()?).lines().map_while(Result::ok);
    lines.find_map(|line| Some(line.strip_prefix(key)?.trim_start().strip_prefix(':')?.trim().to_owned()))
}
