//! `gas run --record`, `--report` and `--watch`, `gas replay` and `gas soak`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use tempfile::TempDir;

const CONTENT: &str = r#"(
    effects: { "Burn": (duration: 2, period: 1, modifiers: [Add("Damage", 5)]) },
    archetypes: { "Mage": (attribute_sets: ["Vitals"]) },
)"#;
const SCENARIO: &str = r#"(
    content: ["../content"],
    actors: { "ann": (archetype: "Mage") },
    steps: [Apply(effect: "Burn", to: "ann"), Wait(3), Expect("ann.Health == 90")],
)"#;

struct Game(TempDir);

impl Game {
    fn new() -> Self {
        let game = Self(tempfile::tempdir().unwrap());
        ["content", "scenarios", "recordings"]
            .iter()
            .for_each(|it| fs::create_dir(game.0.path().join(it)).unwrap());
        game.write("content/game.ron", CONTENT);
        game.write("scenarios/burn.ron", SCENARIO);
        game
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gas"));
        command.current_dir(&self.0).args(line.split(' ')).env_remove("CLICOLOR_FORCE");
        command
    }

    #[track_caller]
    fn expect(&self, line: &str, code: i32, says: &str) {
        let output = self.command(line).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            output.status.code() == Some(code) && said.contains(says),
            "{}: {said}",
            output.status
        );
    }
}

#[test]
fn a_recorded_run_replays_differs_and_is_updated() {
    for file in ["recordings/burn.ron", "recordings/burn.gasrec"] {
        let game = Game::new();
        game.expect(&format!("run scenarios/burn.ron --record {file}"), 0, "wrote");
        game.expect(&format!("replay {file}"), 0, "identical up to 3 s");
        game.expect(&format!("replay {file} --content scenarios/burn.ron"), 0, "identical");

        game.write("content/game.ron", &CONTENT.replace("5)", "6)"));
        game.expect(
            &format!("replay {file} --content . --report out.html"),
            1,
            "Changed: effect Burn",
        );
        assert!(game.read("out.html").contains("the replay differs"));
        game.expect(&format!("replay {file} --update"), 0, "updated");
        game.expect(&format!("replay {file} --convert copy.ron"), 0, "identical");
        assert!(game.read("copy.ron").contains("old: 100, new: 94"));
    }
}

#[test]
fn a_bad_file_is_exit_two_and_is_never_updated() {
    let game = Game::new();
    game.expect("replay missing.ron", 2, "missing.ron");
    game.expect("replay scenarios/burn.ron --update", 2, "this is not a recording");
    assert_eq!(game.read("scenarios/burn.ron"), SCENARIO);
}

#[test]
fn an_output_never_replaces_an_input() {
    let game = Game::new();
    game.expect(
        "run scenarios/burn.ron --record ./scenarios/burn.ron",
        2,
        "write to another place",
    );
    game.expect("run scenarios/burn.ron --record content/game.ron", 2, "write to another place");
    game.expect("run scenarios/burn.ron --record a --report a", 2, "write to another place");
    assert_eq!(
        [game.read("scenarios/burn.ron"), game.read("content/game.ron")],
        [SCENARIO, CONTENT]
    );
    game.expect("run scenarios/burn.ron --report no/such/folder.html", 2, "folder.html");
}

#[test]
fn a_failed_expectation_is_in_the_report() {
    let game = Game::new();
    game.write("scenarios/burn.ron", &SCENARIO.replace("90", "80"));
    game.expect("run . --report out.html", 1, "wrote out.html");
    assert!(game.read("out.html").contains("ann.Health == 80\\\") FAILED"));
}

#[test]
fn watch_runs_again_on_each_save_and_outlives_a_mistake() {
    let game = Game::new();
    let mut command = game.command("run -q --watch scenarios/burn.ron");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let out = BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || {
        out.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let says = |wanted: &str| {
        std::iter::from_fn(|| lines.recv_timeout(std::time::Duration::from_secs(60)).ok())
            .any(|line| line.contains(wanted))
    };

    let mut seen = vec![says("1 passed")];
    game.write("content/game.ron", "(effects: {");
    seen.push(says("1 could not be loaded"));
    game.write("content/game.ron", &CONTENT.replace("5)", "6)"));
    seen.push(says("1 failed"));
    // As editors save: a new file takes the old one's place.
    game.write("scenarios/burn.tmp", &SCENARIO.replace("90", "88"));
    fs::rename(game.0.path().join("scenarios/burn.tmp"), game.0.path().join("scenarios/burn.ron"))
        .unwrap();
    seen.push(says("1 passed"));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(seen, [true; 4]);
}

#[test]
fn a_soak_writes_its_failure_as_a_scenario_that_shows_the_fix() {
    let game = Game::new();
    game.expect("soak . -n 2000", 0, "nothing broke in 2000 commands");

    game.write("content/game.ron", &CONTENT.replace("5)", "\"5 / self.Shield\")"));
    game.expect("soak . -n 5000 --strict --out scenarios", 1, "soak_failure_1.ron");
    game.expect("soak . -n 5000 --strict --out scenarios", 1, "soak_failure_2.ron");
    game.expect("run scenarios/soak_failure_1.ron", 0, "has a fault");
    game.expect("soak --strict scenarios/soak_failure_1.ron", 1, "not a finite number");
    game.write("content/game.ron", CONTENT);
    game.expect("soak --strict scenarios/soak_failure_1.ron", 0, "nothing found");
}

#[test]
fn a_wrong_path_is_named_before_anything_runs() {
    let files = [("tests/empty.ron", "(steps: [])")];
    let ran = crate::gas(&["run", "tests/empty.ron", "--record", "missing/out.ron"], &files);
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("missing/out.ron: its folder does not exist"), "{}", ran.err);

    let ran = crate::gas(&["replay", "tests"], &files);
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("tests: this is a folder"), "{}", ran.err);
}
