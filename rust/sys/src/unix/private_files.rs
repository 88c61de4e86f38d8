//! Files that only the current user can have written.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

/// Creates a directory and its missing parents. Fails if it exists and another user can write to it.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    check_private(&path.metadata()?)
}

/// Opens a file for reading. Fails if another user can write to it.
pub fn open_private_file(path: &Path) -> io::Result<File> {
    // Opening a FIFO would otherwise block.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
    check_private(&file.metadata()?)?;
    Ok(file)
}

fn check_private(metadata: &Metadata) -> io::Result<()> {
    // SAFETY: `geteuid` has no preconditions.
    let is_private = metadata.uid() == unsafe { libc::geteuid() } && metadata.mode() & 0o022 == 0;
    if is_private { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    #[test]
    fn rejects_what_other_users_can_write() {
        let root = tempfile::tempdir().unwrap();
        let (directory, file) = (root.path().join("a/b"), root.path().join("a/b/file"));
        create_private_directory(&directory).unwrap();
        fs::write(&file, "").unwrap();
        for (mode, is_private) in [(0o755, true), (0o775, false), (0o757, false)] {
            [&directory, &file]
                .iter()
                .for_each(|path| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap());
            assert_eq!(create_private_directory(&directory).is_ok(), is_private);
            assert_eq!(open_private_file(&file).is_ok(), is_private);
        }
    }
}
