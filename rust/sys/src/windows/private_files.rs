//! Files that only the current user and the administrators can have written.

use super::check_success;
use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::{null_mut, without_provenance_mut};
use windows_sys::Win32::Foundation::{GENERIC_ALL, GENERIC_READ, GENERIC_WRITE, HANDLE, LocalFree};
use windows_sys::Win32::Security::Authorization::{GetSecurityInfo, SE_FILE_OBJECT};
use windows_sys::Win32::Security::*;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_APPEND_DATA, FILE_FLAG_BACKUP_SEMANTICS, FILE_WRITE_ATTRIBUTES, FILE_WRITE_DATA, WRITE_DAC, WRITE_OWNER,
};

const WRITE_ACCESS_MASK: u32 =
    FILE_WRITE_DATA | FILE_APPEND_DATA | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
const TRUSTED_ACCOUNTS: [WELL_KNOWN_SID_TYPE; 4] =
    [WinLocalSystemSid, WinBuiltinAdministratorsSid, WinCreatorOwnerSid, WinCreatorOwnerRightsSid];
const ACCESS_ALLOWED_TYPE: u8 = 0;
const ACCESS_DENIED_TYPE: u8 = 1;
/// What `GetCurrentProcessToken` returns.
const PROCESS_TOKEN: HANDLE = without_provenance_mut(-4isize as usize);

/// Creates a directory and its missing parents, which inherit their permissions. Fails if another user can write to it.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)?;
    check_private(&File::options().read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?)
}

/// Opens a file for reading and for setting its times. Fails if another user can write to it.
pub fn open_private_file(path: &Path) -> io::Result<File> {
    let file = File::options().access_mode(GENERIC_READ | FILE_WRITE_ATTRIBUTES).open(path)?;
    check_private(&file)?;
    Ok(file)
}

fn check_private(file: &File) -> io::Result<()> {
    // A `TOKEN_USER`, and the identifier that it points to.
    let mut token = [0u64; 16];
    let (mut owner, mut list, mut descriptor) = (null_mut(), null_mut(), null_mut());
    let (handle, parts) = (file.as_raw_handle(), OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION);
    // SAFETY: each call fills its outputs if it succeeds. `owner` and `list` point into `descriptor`, and are not used
    // after it is freed.
    let is_private = unsafe {
        let size = size_of_val(&token) as u32;
        check_success(GetTokenInformation(PROCESS_TOKEN, TokenUser, token.as_mut_ptr().cast(), size, &mut 0))?;
        let user = (*token.as_ptr().cast::<TOKEN_USER>()).User.Sid;
        match GetSecurityInfo(
            handle,
            SE_FILE_OBJECT,
            parts,
            &mut owner,
            null_mut(),
            &mut list,
            null_mut(),
            &mut descriptor,
        ) {
            0 => {}
            code => return Err(io::Error::from_raw_os_error(code as i32)),
        }
        let is_trusted = |account: PSID| {
            EqualSid(account, user) != 0 || TRUSTED_ACCOUNTS.iter().any(|&kind| IsWellKnownSid(account, kind) != 0)
        };
        // Without a list, everyone has every right.
        let is_private = !owner.is_null() && !list.is_null() && is_trusted(owner) && trusts_writers(list, is_trusted);
        LocalFree(descriptor);
        is_private
    };
    if is_private { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

/// # Safety
/// `list` is a valid access control list.
unsafe fn trusts_writers(list: *const ACL, is_trusted: impl Fn(PSID) -> bool) -> bool {
    // SAFETY: the caller guarantees it. Every type of entry starts with the header and the mask.
    unsafe {
        (0..(*list).AceCount).all(|index| {
            let mut entry = null_mut::<ACCESS_ALLOWED_ACE>();
            GetAce(list, index.into(), (&raw mut entry).cast()) != 0
                && match (*entry).Header.AceType {
                    _ if (*entry).Mask & WRITE_ACCESS_MASK == 0 => true,
                    ACCESS_ALLOWED_TYPE => is_trusted((&raw mut (*entry).SidStart).cast()),
                    kind => kind == ACCESS_DENIED_TYPE,
                }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::windows::ffi::OsStrExt;
    use windows_sys::Win32::Security::Authorization::ConvertStringSecurityDescriptorToSecurityDescriptorW;

    fn let_everyone_write(path: &Path) {
        let (mut descriptor, text) = (null_mut(), windows_sys::w!("D:(A;;FA;;;WD)"));
        let path: Vec<_> = path.as_os_str().encode_wide().chain([0]).collect();
        // SAFETY: both strings are terminated.
        unsafe {
            assert_ne!(ConvertStringSecurityDescriptorToSecurityDescriptorW(text, 1, &mut descriptor, null_mut()), 0);
            assert_ne!(SetFileSecurityW(path.as_ptr(), DACL_SECURITY_INFORMATION, descriptor), 0);
        }
    }

    #[test]
    fn rejects_what_other_users_can_write() {
        let root = tempfile::tempdir().unwrap();
        let (directory, file) = (root.path().join("a/b"), root.path().join("a/b/file"));
        create_private_directory(&directory).unwrap();
        std::fs::write(&file, "").unwrap();
        open_private_file(&file).unwrap();
        let_everyone_write(&file);
        let_everyone_write(&directory);
        assert_eq!(create_private_directory(&directory).unwrap_err().kind(), io::ErrorKind::PermissionDenied);
        assert_eq!(open_private_file(&file).unwrap_err().kind(), io::ErrorKind::PermissionDenied);
    }
}
