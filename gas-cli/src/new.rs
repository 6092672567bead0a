//! `gas new`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gas_core::Diagnostic;

use crate::Verdict;
use crate::output::{reject, say};

macro_rules! starter {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../starter/", $path)))),*] };
}

const STARTER: &[(&str, &str)] = starter![
    "content/mage.ron",
    "content/world.ron",
    "scenarios/a_friend_revives_a_downed_mage.ron",
    "scenarios/fireball_burns_a_goblin_to_death.ron",
];

#[derive(clap::Args)]
pub(crate) struct New {
    /// The game's folder. It is made if need be, and nothing in it is overwritten
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
}

impl New {
    pub fn run(&self) -> Verdict {
        let files: Vec<_> =
            STARTER.iter().map(|&(name, text)| (self.dir.join(name), text)).collect();
        if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            let message = format!("{} already exists, so nothing was written", taken.display());
            return reject([Diagnostic::unplaced(message).with_help("choose another folder")]);
        }
        for (done, (path, text)) in files.iter().enumerate() {
            if let Err(error) = create(path, text) {
                // Half a game would be in the way of the next try.
                files[..done].iter().for_each(|(written, _)| drop(fs::remove_file(written)));
                let message = format!("cannot write {}: {error}", path.display());
                return reject([Diagnostic::unplaced(message)]);
            }
        }
        files.iter().for_each(|(path, _)| say(format!("wrote {}", path.display())));
        say(format!("\nIn {}, try `gas check .` and `gas run .`", self.dir.display()));
        Verdict::Passed
    }
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let written = File::create_new(path)?.write_all(text.as_bytes());
    written.inspect_err(|_| drop(fs::remove_file(path)))
}
