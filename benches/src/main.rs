//! Runs gas and its peers in turn, and prints medians and ratios.

use std::time::Duration;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use cpu_time::ThreadTime;
use gas_benches::table::{Row, Unit, rows};
use gas_benches::{Setup, Workload};
use serde::Serialize;

/// A sample is at least this long, so that reading the clock is no part of it.
const SAMPLE: Duration = Duration::from_millis(20);

/// Times gas beside its peers.
#[derive(Parser)]
struct Options {
    /// The workloads to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(rows().iter().map(|row| row.name)))]
    workloads: Vec<String>,
    /// Print an array of results instead of a table
    #[arg(long)]
    json: bool,
    /// How many actors, from 100 to 1000000, in place of each workload's own number
    #[arg(long, value_parser = clap::value_parser!(u32).range(100..=1_000_000))]
    actors: Option<u32>,
    /// How many samples a median is taken of
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u16).range(1..))]
    samples: u16,
}

#[derive(Serialize)]
struct Outcome {
    workload: &'static str,
    unit: String,
    ours: f64,
    peer: Option<f64>,
    peer_name: Option<&'static str>,
}

fn main() -> serde_json::Result<()> {
    let Options { workloads, json, actors, samples } = Options::parse();
    let chosen = |row: &Row| workloads.is_empty() || workloads.iter().any(|it| it == row.name);
    let outcomes = rows().into_iter().filter(chosen).map(|row| {
        measure(&Row { actors: actors.map_or(row.actors, |it| it as usize), ..row }, samples)
    });
    if json {
        println!("{}", serde_json::to_string_pretty(&Vec::from_iter(outcomes))?);
        return Ok(());
    }
    println!("{:16} {:14} {:>12} {:>12} {:>10}", "workload", "unit", "gas", "peer", "peer/gas");
    for Outcome { workload, unit, ours, peer, peer_name } in outcomes {
        let beside = peer
            .zip(peer_name)
            .map(|(peer, name)| format!(" {peer:>12.1} {:>10.2}  {name}", peer / ours));
        println!("{workload:16} {unit:14} {ours:>12.1}{}", beside.unwrap_or_default());
    }
    Ok(())
}

fn measure(row: &Row, samples: u16) -> Outcome {
    let sides = [row.ours].into_iter().chain(row.peer.map(|(_, setup)| setup));
    let (unit, figures): (_, Vec<f64>) = match row.unit {
        Unit::Bytes => ("bytes/actor".into(), sides.map(|side| weigh(row, side)).collect()),
        Unit::Nanos(operation) => {
            let mut timed = Vec::from_iter(sides.map(|side| Timed::new(row, side)));
            // In turn, so that whatever else the machine does weighs on both alike.
            (0..samples).for_each(|_| timed.iter_mut().for_each(Timed::sample));
            (format!("ns/{operation}"), timed.into_iter().map(Timed::median).collect())
        }
    };
    let (peer, peer_name) = (figures.get(1).copied(), row.peer.map(|(name, _)| name));
    Outcome { workload: row.name, unit, ours: figures[0], peer, peer_name }
}

fn weigh(row: &Row, setup: Setup) -> f64 {
    let mut workload = None;
    let heap = allocation_counter::measure(|| workload = Some(row.warmed_up(setup)));
    workload.iter_mut().for_each(|workload| workload.check());
    heap.bytes_current as f64 / row.actors as f64
}

struct Timed {
    workload: Box<dyn Workload>,
    ticks: u32,
    samples: Vec<f64>,
}

impl Timed {
    fn new(row: &Row, setup: Setup) -> Self {
        let mut timed = Self { workload: row.warmed_up(setup), ticks: row.cycle, samples: vec![] };
        while timed.run().0 < SAMPLE {
            timed.ticks *= 2;
        }
        timed
    }

    /// The CPU time of one sample, and its operations. Profilers can tell it from set-up by name.
    #[inline(never)]
    fn run(&mut self) -> (Duration, u64) {
        let start = ThreadTime::now();
        let operations = (0..self.ticks).map(|_| self.workload.tick()).sum();
        (start.elapsed(), operations)
    }

    fn sample(&mut self) {
        let (time, operations) = self.run();
        self.samples.push(time.as_nanos() as f64 / operations as f64);
    }

    fn median(mut self) -> f64 {
        self.workload.check();
        self.samples.sort_by(f64::total_cmp);
        self.samples[self.samples.len() / 2]
    }
}
