//! Writing a file so that it is either complete or as it was.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// As many symbolic links as Linux follows in one path.
const LINK_LIMIT: usize = 40;

/// Stores what `fill` writes. A regular file changes only if all of it succeeds; a device or a pipe is written directly.
pub(crate) fn write_file(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    let is_replaceable = old.as_ref().is_none_or(fs::Metadata::is_file);
    let Some(path) = is_replaceable.then(|| follow_links(path)).flatten() else {
        return fill(&mut File::options().append(true).open(path)?);
    };
    let complete = |file: &mut File| {
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        fill(file)
    };
    let (folder, mut names) = (path.with_file_name("."), tempfile::Builder::new());
    names.prefix(".planish-");
    #[cfg(target_os = "linux")]
    if let Some(mut file) = unnamed::create_in(&folder) {
        complete(&mut file)?;
        return Ok(names.make_in(folder, |name| unnamed::give_name(&file, name))?.persist(path)?);
    }
    // The default for a temporary file is to be private to its owner, unlike a file that is simply created.
    let mut new = names.make_in(folder, |name| File::create_new(name))?;
    complete(new.as_file_mut())?;
    new.persist(path)?;
    Ok(())
}

/// Files that have no name until they are complete, so that nothing is left however the process ends.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    const DESCRIPTORS: &str = "/proc/self/fd";

    /// Gives nothing if the file system has no such files, or they could not be named afterwards.
    pub fn create_in(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?;
        Path::new(DESCRIPTORS).exists().then(|| file.into())
    }

    pub fn give_name(file: &File, name: &Path) -> io::Result<()> {
        let descriptor = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

/// The file that `path` leads to, which need not exist yet.
///
/// There is none for a cycle of links, nor for a name of an open descriptor such as `/dev/stdout`: whoever holds that
/// open would not see a replacement.
fn follow_links(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..LINK_LIMIT {
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return None;
        }
        match fs::read_link(&path) {
            Ok(target) => path = path.with_file_name("").join(target),
            Err(_) => return Some(path),
        }
    }
    None
}
