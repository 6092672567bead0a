//! The thread that writes a recording to its file.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::entry::{Entry, Form};
use super::reel::{Reel, Transcriber};

/// How long the thread waits before it asks for a reel that is not full.
const PATIENCE: Duration = Duration::from_millis(250);

/// Reels that may wait. With more, the game waits for the disk, and memory stays bounded.
const BACKLOG: usize = 16;

pub(super) struct Stream {
    reels: SyncSender<Reel>,
    shared: Arc<Shared>,
    thread: JoinHandle<io::Result<()>>,
}

#[derive(Default)]
struct Shared {
    idle: AtomicBool,
    spare: Mutex<Vec<Reel>>,
}

impl Stream {
    pub fn create(path: &Path) -> io::Result<Self> {
        let (file, form) = (File::create(path)?, Form::of(path));
        let ((reels, queue), shared) = (mpsc::sync_channel(BACKLOG), Arc::<Shared>::default());
        let own = shared.clone();
        let thread = thread::Builder::new()
            .name("gas recorder".into())
            .spawn(move || write(file, form, &queue, &own))?;
        Ok(Self { reels, shared, thread })
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.shared.idle.load(Relaxed)
    }

    /// Hands a reel over, and leaves an empty one.
    pub fn send(&self, reel: &mut Reel) {
        self.shared.idle.store(false, Relaxed);
        let spare = self.shared.spare.lock().ok().and_then(|mut it| it.pop());
        // After a failed write nobody listens, and `finish` tells why.
        let _ = self.reels.send(std::mem::replace(reel, spare.unwrap_or_default()));
    }

    pub fn finish(self) -> io::Result<()> {
        drop(self.reels);
        self.thread
            .join()
            .unwrap_or_else(|_| Err(io::Error::other("the recorder's thread panicked")))
    }
}

fn write(mut file: File, form: Form, queue: &Receiver<Reel>, shared: &Shared) -> io::Result<()> {
    let mut transcriber = Transcriber::new(form);
    loop {
        match queue.recv_timeout(PATIENCE) {
            Ok(mut reel) => {
                transcriber.put(&reel);
                file.write_all(&transcriber.sink.bytes)?;
                transcriber.sink.bytes.clear();
                reel.clear();
                if let Ok(mut spare) = shared.spare.lock() {
                    spare.push(reel);
                }
            }
            Err(RecvTimeoutError::Timeout) => shared.idle.store(true, Relaxed),
            Err(RecvTimeoutError::Disconnected) => {
                transcriber.sink.put(&Entry::End);
                return file.write_all(&transcriber.sink.bytes);
            }
        }
    }
}
