//! Keeps a second run out of a folder.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

const LOCK: &str = "lock";

pub(super) struct Lock {
    state: PathBuf,
    /// The system releases it when the process ends, however it ends. None where there are no locks.
    handle: Option<Handle>,
}

impl Lock {
    /// None if another process holds the lock.
    pub fn take(state: &Path) -> io::Result<Option<Self>> {
        fs::create_dir_all(state)?;
        let path = state.join(LOCK);
        let file = File::options().append(true).read(true).create(true).open(&path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            // Cluster file systems without locks say so in many ways: ENOLCK, ENOSYS, EOPNOTSUPP, or
            // the kernel's own 524. Runs must work there too.
            Err(TryLockError::Error(_)) => return Ok(Some(Self { state: state.to_owned(), handle: None })),
            Ok(()) => {}
        }
        // The last holder may have deleted the file since it was opened.
        let held = Handle::from_file(file)?;
        let is_current = Handle::from_path(path).is_ok_and(|current| current == held);
        Ok(is_current.then(|| Self { state: state.to_owned(), handle: Some(held) }))
    }

    pub fn is_exclusive(&self) -> bool {
        self.handle.is_some()
    }
}

impl Drop for Lock {
    /// Leaves no hidden folder, unless it holds unfinished work.
    fn drop(&mut self) {
        let _ = fs::remove_file(self.state.join(LOCK));
        // Windows and NFS keep a deleted file in its folder for as long as it is open.
        self.handle = None;
        let _ = fs::remove_dir(&self.state);
    }
}
