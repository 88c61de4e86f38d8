//! Reads which drivers are installed, from the files, variables and registry that the system's ICD loader reads.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Returns the names of the drivers' libraries, and a note for each entry that cannot be read.
pub fn list_registered_libraries(read_variable: impl Fn(&str) -> Option<OsString>) -> (Vec<OsString>, Vec<String>) {
    let read_path = |name| read_variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let filenames = read_path("OCL_ICD_FILENAMES");
    let mut libraries: Vec<_> = filenames.iter().flat_map(std::env::split_paths).map(OsString::from).collect();
    let directory = read_path("OPENCL_VENDOR_PATH").or(clove_sys::ICD_VENDORS_DIRECTORY.map(PathBuf::from));
    let vendors = read_path("OCL_ICD_VENDORS");
    let entries = match &vendors {
        None if let Some(directory) = &directory => list_entries(directory),
        None => {
            libraries.extend(clove_sys::list_system_drivers());
            Vec::new()
        }
        Some(path) if path.is_dir() => list_entries(path),
        Some(path) if is_entry(path) => {
            let is_bare_name = path.components().count() == 1;
            let in_directory = directory.as_ref().map(|directory| directory.join(path));
            vec![in_directory.filter(|it| is_bare_name && it.exists()).unwrap_or(path.clone())]
        }
        Some(library) => {
            libraries.push(library.into());
            Vec::new()
        }
    };
    let mut notes = Vec::new();
    for entry in entries {
        match std::fs::read_to_string(&entry) {
            Ok(text) => libraries.push(text.trim().into()),
            Err(cause) => notes.push(format!("{} cannot be read: {cause}", entry.display())),
        }
    }
    if libraries.is_empty() {
        notes.push(format!("{} lists no driver", vendors.or(directory).unwrap_or("the system".into()).display()));
    }
    (libraries, notes)
}

fn is_entry(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

fn list_entries(directory: &Path) -> Vec<PathBuf> {
    let files = directory.read_dir().into_iter().flatten().flatten();
    let mut entries: Vec<_> = files.map(|file| file.path()).filter(|path| is_entry(path)).collect();
    entries.sort();
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_select_the_libraries() {
        let root = tempfile::tempdir().unwrap();
        let (vendor_path, other) = (root.path(), root.path().join("other"));
        std::fs::create_dir(&other).unwrap();
        for (file, text) in
            [("b.icd", "libb.so\n"), ("a.icd", "liba.so"), ("c.txt", "libc.so"), ("other/d.icd", "libd.so")]
        {
            std::fs::write(vendor_path.join(file), text).unwrap();
        }
        for (vendors, expected) in [
            ("".into(), ["liba.so", "libb.so"].as_slice()),
            (other.join("d.icd"), &["libd.so"]),
            (other, &["libd.so"]),
            ("b.icd".into(), &["libb.so"]),
            ("libe.so.1".into(), &["libe.so.1"]),
            ("/opt/libe.so".into(), &["/opt/libe.so"]),
        ] {
            let (libraries, notes) = list_registered_libraries(|name| match name {
                "OCL_ICD_FILENAMES" => Some("libfirst.so".into()),
                "OPENCL_VENDOR_PATH" => Some(vendor_path.into()),
                "OCL_ICD_VENDORS" => Some(vendors.clone().into()),
                _ => None,
            });
            assert_eq!(libraries, [&["libfirst.so"], expected].concat(), "{vendors:?}");
            assert!(notes.is_empty(), "{notes:?}");
        }
    }
}
