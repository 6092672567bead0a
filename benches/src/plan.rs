//! The choices that both sides of a comparison share, so that they do the same work.

use fastrand::Rng;

use crate::TICK_RATE;

/// What health and mana start at. An `f32` still counts it down exactly.
pub const FULL: f64 = 10_000_000.0;

/// Ticks between two firings of a poison.
pub const POISON_TICKS: u64 = TICK_RATE as u64 / 2;

/// Hands out a tenth of the actors each tick, in shuffled order.
pub struct Turns<Id> {
    pub all: Vec<Id>,
    next: usize,
    /// How many have been handed out.
    pub taken: u64,
}

impl<Id: Copy> Turns<Id> {
    pub fn new(actors: impl IntoIterator<Item = Id>) -> Self {
        let mut all = Vec::from_iter(actors);
        Rng::with_seed(1).shuffle(&mut all);
        Self { all, next: 0, taken: 0 }
    }

    pub fn per_tick(&self) -> u64 {
        self.all.len().div_ceil(10) as u64
    }

    /// Calls `act` with each actor whose turn it is, and one that has not been touched for a while.
    #[inline]
    pub fn take(&mut self, mut act: impl FnMut(Id, Id)) -> u64 {
        let count = self.all.len();
        for _ in 0..self.per_tick() {
            let opposite = self.next + count / 2;
            let target = if opposite < count { opposite } else { opposite - count };
            act(self.all[self.next], self.all[target]);
            self.next = if self.next + 1 < count { self.next + 1 } else { 0 };
        }
        self.taken += self.per_tick();
        self.per_tick()
    }
}

/// The actors that get a periodic effect in each tick of one period: four effects for each.
pub fn phases<Id: Copy>(actors: &[Id], period: u64) -> Vec<Vec<Id>> {
    let (mut phases, mut rng) = (vec![Vec::new(); period as usize], Rng::with_seed(2));
    for &actor in actors.iter().cycle().take(4 * actors.len()) {
        phases[rng.usize(..period as usize)].push(actor);
    }
    phases
}

/// A thousand tags, eight held by each actor, and questions about their parents.
pub mod tags {
    use super::Rng;

    pub fn names() -> impl Iterator<Item = String> {
        (0..1000).map(leaf)
    }

    fn leaf(index: usize) -> String {
        format!("{}.Leaf{}", parent(index), index % 10)
    }

    fn parent(index: usize) -> String {
        format!("{}.Branch{}", root(index), index / 10 % 10)
    }

    fn root(index: usize) -> String {
        format!("Root{}", index / 100)
    }

    pub fn held_by(actor: usize) -> Vec<String> {
        let mut rng = Rng::with_seed(actor as u64);
        (0..8).map(|_| leaf(rng.usize(..1000))).collect()
    }

    /// The parents to ask about.
    pub fn parents() -> impl Iterator<Item = String> {
        (0..16).map(|at| parent(at * 61))
    }

    /// The tags of which all, any and none must be held.
    pub fn query(at: usize) -> [Vec<String>; 3] {
        let at = |offset| (at * 61 + offset) % 1000;
        [
            vec![root(at(0)), root(at(100))],
            vec![root(at(200)), parent(at(300)), leaf(at(400))],
            vec![parent(at(500)), leaf(at(600))],
        ]
    }

    fn holds(held: &[String], tag: &str) -> bool {
        held.iter().any(|it| it == tag || it.starts_with(&format!("{tag}.")))
    }

    /// How many of the questions about parents an actor answers with yes, going by the names.
    pub fn parents_held(actor: usize) -> usize {
        let held = held_by(actor);
        parents().filter(|tag| holds(&held, tag)).count()
    }

    /// The same for the queries.
    pub fn queries_met(actor: usize) -> usize {
        let held = held_by(actor);
        let has = |tag: &String| holds(&held, tag);
        let met = |[all, any, none]: &[Vec<String>; 3]| {
            all.iter().all(has) && any.iter().any(has) && !none.iter().any(has)
        };
        (0..16).map(query).filter(met).count()
    }

    /// The right answers, in the order of the actors' turns.
    pub struct Answers {
        expected: Vec<usize>,
        next: usize,
    }

    impl Answers {
        pub fn new(actors: usize, expected: fn(usize) -> usize) -> Self {
            Self { expected: (0..actors).map(expected).collect(), next: 0 }
        }

        #[inline]
        pub fn check(&mut self, yes: usize) {
            assert_eq!(yes, self.expected[self.next]);
            self.next = if self.next + 1 < self.expected.len() { self.next + 1 } else { 0 };
        }
    }
}
