//! A store of serialized values that any number of processes may share. A failure to read or write is a cache miss.
//!
//! An entry is a file that holds a SHA-256 checksum of its key and payload, and then the payload. It appears by an
//! atomic rename. The entries are spread over shards, and a shard that is too large loses its least recently used ones.

use borsh::{BorshDeserialize, BorshSerialize};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const SHARD_COUNT: u8 = 32;
const MAX_SHARD_SIZE: u64 = 8 << 20;
/// A file takes a multiple of this on most file systems.
const BLOCK_SIZE: u64 = 4096;
/// Eviction deletes only files with this suffix.
const SUFFIX: &str = ".clove";

#[derive(Clone, Copy)]
pub struct Key([u8; 32]);

impl Key {
    pub fn new(value: &impl Hash) -> Self {
        let mut hasher = BufferedSha256::default();
        value.hash(&mut hasher);
        Self(hasher.digest())
    }
}

/// Buffers the many small writes that `Hash` makes.
#[derive(Default)]
struct BufferedSha256(Vec<u8>);

impl BufferedSha256 {
    fn digest(&self) -> [u8; 32] {
        Sha256::digest(&self.0).into()
    }
}

impl Hasher for BufferedSha256 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        u64::from_le_bytes(self.digest().as_chunks().0[0])
    }
}

pub struct DiskCache {
    directory: PathBuf,
    /// Is part of every key.
    namespace: Key,
}

impl DiskCache {
    pub fn new(directory: &Path, namespace: Key) -> Self {
        Self { directory: directory.join("code"), namespace }
    }

    pub fn load<T: BorshDeserialize>(&self, key: &impl Hash) -> Option<T> {
        let (key, path) = self.locate(key);
        let (mut file, mut bytes) = (clove_sys::open_private_file(&path).ok()?, Vec::new());
        Read::take(&mut file, MAX_SHARD_SIZE).read_to_end(&mut bytes).ok()?;
        let (checksum, payload) = bytes.split_first_chunk()?;
        if *checksum != compute_checksum(key, payload) {
            return None;
        }
        _ = file.set_modified(SystemTime::now());
        borsh::from_slice(payload).ok()
    }

    pub fn store(&self, key: &impl Hash, value: &impl BorshSerialize) {
        _ = self.try_store(key, value);
    }

    fn try_store(&self, key: &impl Hash, value: &impl BorshSerialize) -> io::Result<()> {
        let ((key, path), payload) = (self.locate(key), borsh::to_vec(value)?);
        let (shard, bytes) = (path.with_file_name(""), [&compute_checksum(key, &payload), &payload[..]].concat());
        let Some(max_old_size) = MAX_SHARD_SIZE.checked_sub(bytes.len() as u64) else { return Ok(()) };
        clove_sys::create_private_directory(&shard)?;
        evict(&shard, max_old_size)?;
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(shard)?;
        file.write_all(&bytes)?;
        file.persist(path).map(|_: File| ()).map_err(io::Error::from)
    }

    fn locate(&self, key: &impl Hash) -> (Key, PathBuf) {
        let key = Key::new(&(self.namespace.0, key));
        let name = format!("{:032x}{SUFFIX}", u128::from_le_bytes(key.0.as_chunks().0[0]));
        (key, self.directory.join(format!("{:02x}", key.0[0] % SHARD_COUNT)).join(name))
    }
}

fn compute_checksum(key: Key, payload: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(key.0).chain_update(payload).finalize().into()
}

/// Deletes the least recently used entries of a shard until the rest take no more than `max_size` bytes.
fn evict(shard: &Path, max_size: u64) -> io::Result<()> {
    let describe = |entry: fs::DirEntry| {
        let metadata =
            entry.metadata().ok().filter(|_| entry.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes()))?;
        Some((metadata.modified().ok()?, metadata.len().next_multiple_of(BLOCK_SIZE), entry.path()))
    };
    let mut entries: Vec<_> = fs::read_dir(shard)?.flatten().filter_map(describe).collect();
    entries.sort_unstable();
    let mut total_size = 0;
    for (_, size, path) in entries.into_iter().rev() {
        total_size += size;
        if total_size > max_size {
            // Another process may have deleted it.
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_cache() -> (tempfile::TempDir, DiskCache) {
        let directory = tempfile::tempdir().unwrap();
        let cache = DiskCache::new(directory.path(), Key::new(&"namespace"));
        (directory, cache)
    }

    #[test]
    fn misses_for_other_keys_and_namespaces() {
        let (directory, cache) = create_cache();
        cache.store(&1, &7u32);
        assert_eq!(cache.load(&1), Some(7u32));
        assert_eq!(cache.load::<u32>(&2), None);
        assert_eq!(DiskCache::new(directory.path(), Key::new(&"other")).load::<u32>(&1), None);
    }

    #[test]
    fn rejects_damaged_and_misplaced_entries() {
        let (_directory, cache) = create_cache();
        cache.store(&1, &7u32);
        cache.store(&2, &8u32);
        let (path, bytes) = (cache.locate(&1).1, fs::read(cache.locate(&1).1).unwrap());
        for index in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[index] ^= 1;
            for damaged in [&flipped[..], &bytes[..index]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.load::<u32>(&1), None);
            }
        }
        fs::copy(cache.locate(&2).1, &path).unwrap();
        assert_eq!(cache.load::<u32>(&1), None);
        cache.store(&1, &7u32);
        assert_eq!(cache.load(&1), Some(7u32));
    }

    #[test]
    fn evicts_least_recently_used_entries_and_no_other_files() {
        let (_directory, cache) = create_cache();
        let shard = cache.locate(&0u32).1.with_file_name("");
        let keys: Vec<u32> = (0..).filter(|key| cache.locate(key).1.starts_with(&shard)).take(4).collect();
        let value = vec![0u8; MAX_SHARD_SIZE as usize * 3 / 10];
        for &key in &keys[..3] {
            cache.store(&key, &value);
            File::open(cache.locate(&key).1)
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(key.into()))
                .unwrap();
        }
        fs::write(shard.join("unrelated"), &value).unwrap();
        assert!(cache.load::<Vec<u8>>(&keys[0]).is_some());
        cache.store(&keys[3], &value);
        let is_present: Vec<_> = keys.iter().map(|key| cache.load::<Vec<u8>>(key).is_some()).collect();
        assert_eq!(is_present, [true, false, true, true]);
        assert!(shard.join("unrelated").exists());
    }

    #[test]
    fn readers_never_miss_while_writers_replace_an_entry() {
        let (_directory, cache) = create_cache();
        cache.store(&0, &vec![0u8; 20_000]);
        std::thread::scope(|scope| {
            for byte in 0..4u8 {
                let cache = &cache;
                scope.spawn(move || {
                    for _ in 0..25 {
                        cache.store(&0, &vec![byte; 20_000]);
                        let loaded: Vec<u8> = cache.load(&0).unwrap();
                        assert_eq!(loaded, vec![loaded[0]; 20_000]);
                    }
                });
            }
        });
    }
}
