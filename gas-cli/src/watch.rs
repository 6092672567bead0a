//! Waiting for a designer to save.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// An editor saves in several steps. They count as one when this much quiet follows.
const QUIET: Duration = Duration::from_millis(100);

pub(crate) struct Watch {
    _watcher: RecommendedWatcher,
    saves: Receiver<()>,
}

impl Watch {
    /// Watches the `.ron` files in or among `paths`, but for `ignored`.
    pub fn new(paths: &[PathBuf], ignored: Option<&Path>) -> notify::Result<Self> {
        let real = |path: &Path| {
            let path = std::path::absolute(path).ok()?;
            // A file that is being saved may be missing for a moment.
            path.canonicalize()
                .ok()
                .or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
        };
        let paths: Vec<PathBuf> = paths.iter().filter_map(|path| real(path)).collect();
        let ((sender, saves), watched, ignored) =
            (mpsc::channel(), paths.clone(), ignored.and_then(real));
        let matters = move |path: &PathBuf| {
            let hidden =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let is_ron = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ron"));
            let inside = (is_ron || path.is_dir())
                && !hidden
                && watched.iter().any(|it| path.starts_with(it));
            (inside || watched.contains(path)) && Some(path) != ignored.as_ref()
        };
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                if event.is_ok_and(|it| {
                    !matches!(it.kind, EventKind::Access(_)) && it.paths.iter().any(&matters)
                }) {
                    let _ = sender.send(());
                }
            })?;
        for path in &paths {
            // Editors replace a file, which only its folder sees.
            match path.parent().filter(|_| !path.is_dir()) {
                Some(folder) => watcher.watch(folder, RecursiveMode::NonRecursive)?,
                None => watcher.watch(path, RecursiveMode::Recursive)?,
            }
        }
        Ok(Self { _watcher: watcher, saves })
    }

    /// Returns once something has been saved since the watch began.
    pub fn wait(self) {
        let _ = self.saves.recv();
        while self.saves.recv_timeout(QUIET).is_ok() {}
    }
}
