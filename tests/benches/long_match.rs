//! A 20-minute match of 60 fighters in the arena: what recording adds, and how fast it replays.
//!
//! `cargo bench -p gas-tests --bench long_match -- FOLDER` also leaves its recording and report there.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use gas_core::{Duration, Library, Loader, Pose, Spawn, Tag, TargetData, Vec3, World};
use gas_scenario::{Record, Recording, Replay, Report};

const FIGHTERS: u32 = 60;
const TICKS: u32 = 20 * 60 * 60;
const ROUNDS: usize = 7;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// At 60 Hz, with poses at 10 Hz. Each fighter fires a burst every 8 s and throws a grenade every 30 s.
fn play(world: &mut World) -> Outcome<()> {
    let library = world.library().clone();
    let (fire, grenade): (Tag, Tag) =
        (library.id("Input.Fire.Start")?, library.id("Input.Grenade")?);
    let mut fighters = Vec::new();
    for number in 0..FIGHTERS {
        let team = library.id(["Team.Blue", "Team.Red"][number as usize % 2])?;
        fighters.push(world.spawn(
            Spawn::new(library.id("Fighter")?).named(format!("fighter {number}")).team(team),
        )?);
    }
    let mut chance = 1_u64;
    for tick in 0..TICKS {
        for (number, &who) in (0..).zip(&fighters) {
            let own = tick + number * 31;
            if own % 6 == 0 {
                let (x, y) =
                    ((own % 997) as f32 * 0.1, (number * 3) as f32 + (own % 89) as f32 * 0.1);
                let position = Vec3::new(x.into(), y.into(), 0.0);
                let _ = world.set_pose(who, Pose { position, ..Pose::default() });
            }
            let mut press = |input| {
                chance = chance.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                let enemy = ((chance >> 33) as u32 % (FIGHTERS / 2)) * 2 + (number + 1) % 2;
                drop(world.press(who, input, Some(&TargetData::actor(fighters[enemy as usize]))));
            };
            match (own % 480, own % 1800) {
                (0, _) => press(fire),
                (_, 1) => press(grenade),
                (30, _) => drop(world.release(who, fire)),
                (_, 2) => drop(world.release(who, grenade)),
                _ => {}
            }
        }
        world.advance(Duration::tick(60));
        world.drain_events(|_, event| drop(std::hint::black_box(event)));
    }
    Ok(())
}

/// Milliseconds on the clock, and of this thread's own work where the system tells that.
fn timed(work: impl FnOnce() -> Outcome<()>) -> Outcome<[f64; 2]> {
    let worked = || {
        std::thread::yield_now();
        let told = std::fs::read_to_string("/proc/thread-self/schedstat").ok();
        told.and_then(|it| it.split(' ').next()?.parse().ok()).unwrap_or(f64::NAN) / 1e6
    };
    let (start, before) = (Instant::now(), worked());
    work()?;
    Ok([start.elapsed().as_secs_f64() * 1e3, worked() - before])
}

fn main() -> Outcome<()> {
    let arena = concat!(env!("CARGO_MANIFEST_DIR"), "/../data/arena");
    let library: Arc<Library> =
        Loader::new().module(abilities_death::register).path(arena).load()?;
    let scratch = tempfile::tempdir()?;
    let folder = std::env::args()
        .skip(1)
        .find(|it| !it.starts_with('-'))
        .map_or(scratch.path().to_owned(), Into::into);
    let file = folder.join("long_match.gasrec");

    let names = [
        "not recorded",
        "the last minute",
        "all, in memory",
        "all, to a file",
        "read and replayed",
    ];
    let mut best = [[f64::NAN; 2]; 5];
    for _ in 0..ROUNDS {
        for (case, best) in best.iter_mut().enumerate() {
            let mut world = World::new(library.clone(), 1);
            let times = timed(|| {
                match case {
                    0 => {}
                    1 => world.record_last(Duration::SECOND * 60),
                    2 => world.record(),
                    3 => world.record_to(&file)?,
                    _ => {
                        return Ok(Replay::new(library.clone(), &Recording::read(&file)?)?
                            .finish()
                            .map(drop)?);
                    }
                }
                play(&mut world)?;
                if case == 3 {
                    world.stop_recording()?;
                }
                Ok(())
            })?;
            *best = [0, 1].map(|at| best[at].min(times[at]));
        }
    }

    let recording = Recording::read(&file)?;
    println!(
        "{:?}, {:.1} MB",
        Replay::new(library.clone(), &recording)?.finish()?,
        recording.as_bytes().len() as f64 / 1e6
    );
    println!("best of {ROUNDS}            clock   game's thread");
    for (name, [clock, thread]) in names.iter().zip(best) {
        println!(
            "{name:<18} {clock:>5.0} ms {thread:>5.0} ms {:>+5.0}%",
            100.0 * (thread / best[0][1] - 1.0)
        );
    }
    let mut page = String::new();
    let [clock, thread] = timed(|| {
        let mut report = Report::new("A 20-minute match").life_states("Status.Death");
        report.play(&library, &recording)?;
        page = report.to_html();
        Ok(())
    })?;
    println!(
        "{:<18} {clock:>5.0} ms {thread:>5.0} ms, {:.1} MB",
        "report",
        page.len() as f64 / 1e6
    );
    Ok(std::fs::write(folder.join("long_match.html"), page)?)
}
