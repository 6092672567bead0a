//! What a new user types first, through the real binary.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn gas(dir: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gas"));
    command.current_dir(dir).args(args).env_remove("CLICOLOR_FORCE");
    command
}

/// The exit code, and all that was printed.
fn run(dir: &Path, args: &[&str]) -> (Option<i32>, String) {
    let Output { status, stdout, stderr } = gas(dir, args).output().unwrap();
    (status.code(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[test]
fn a_new_game_checks_clean_and_its_scenarios_pass() {
    let dir = tempfile::tempdir().unwrap();
    let game = "deep/my gäme";
    assert_eq!(run(dir.path(), &["new", game]).0, Some(0));
    assert_eq!(run(dir.path(), &["check", game]), (Some(0), "0 errors, 0 warnings\n".into()));
    let (code, text) = run(dir.path(), &["run", game]);
    assert_eq!(code, Some(0), "{text}");
    assert!(text.contains("2 passed, 0 failed"), "{text}");
    assert!(!text.contains('\x1b'), "a pipe gets no colour");
}

#[test]
fn a_new_game_is_not_written_when_one_of_its_files_exists() {
    let dir = tempfile::tempdir().unwrap();
    let mine = dir.path().join("content/world.ron");
    fs::create_dir(dir.path().join("content")).unwrap();
    fs::write(&mine, "mine").unwrap();
    let (code, text) = run(dir.path(), &["new", "."]);
    assert_eq!(code, Some(2));
    assert!(text.contains("world.ron already exists"), "{text}");
    assert_eq!(fs::read_to_string(mine).unwrap(), "mine");
    assert!(!dir.path().join("content/mage.ron").exists());
}

#[test]
fn a_new_game_that_fails_halfway_leaves_none_of_its_files() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("scenarios"), "a file, where a folder should go").unwrap();
    let (code, text) = run(dir.path(), &["new", "."]);
    assert_eq!(code, Some(2));
    assert!(text.contains("cannot write"), "{text}");
    assert!(!dir.path().join("content/mage.ron").exists());
}

#[test]
fn completions_name_the_subcommands_in_every_shell() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let (code, script) = run(Path::new("."), &["completions", shell]);
        assert_eq!(code, Some(0));
        assert!(script.contains("check") && script.contains("seed"), "{shell}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let dir = tempfile::tempdir().unwrap();
    for args in [["new", "."], ["check", "."], ["run", "."], ["completions", "bash"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = gas(dir.path(), &args).stdout(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{args:?}");
    }
}
