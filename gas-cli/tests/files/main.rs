//! The commands, through the real binary.

mod check;
mod import;
mod matches;

use std::fs;
use std::process::Command;

struct Ran {
    code: i32,
    out: String,
    err: String,
}

/// Runs `gas` in a new folder that holds these files.
fn gas<T: AsRef<[u8]>>(arguments: &[&str], files: &[(&str, T)]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_gas"));
    command.current_dir(&folder).args(arguments).env_remove("CLICOLOR_FORCE");
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Ran { code: output.status.code().unwrap(), out, err: err.replace('\\', "/") }
}
