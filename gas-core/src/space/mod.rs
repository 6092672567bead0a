//! Where avatars are. The game reports poses; the world answers range queries.

mod grid;

use std::ops::{Add, ControlFlow, Mul, Sub};

use serde::{Deserialize, Serialize};

pub(crate) use grid::Grid;

use crate::formula::DUST;
use crate::{ActorId, View};

/// A point or a direction, in metres. Files spell it `(x, y, z)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "(f64, f64, f64)", into = "(f64, f64, f64)")]
#[expect(missing_docs, reason = "the axes are the game's own")]
pub struct Vec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);

    /// How far from the origin a coordinate may be.
    pub const LIMIT: f64 = 1e15;

    /// From its coordinates.
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The distance to another point.
    pub fn distance(self, other: Self) -> f64 {
        // IEEE 754 fixes a square root to the bit, so the hardware's is the same everywhere.
        (self - other).dot(self - other).sqrt()
    }

    /// The direction at length one, unless there is no length.
    pub fn normalized(self) -> Option<Self> {
        let length = self.distance(Self::ZERO);
        (length > DUST).then(|| Self::new(self.x / length, self.y / length, self.z / length))
    }

    /// Whether a pose can have it: every coordinate is a number within [`LIMIT`](Self::LIMIT).
    pub fn is_in_range(self) -> bool {
        [self.x, self.y, self.z].iter().all(|it| it.abs() <= Self::LIMIT)
    }
}

impl From<(f64, f64, f64)> for Vec3 {
    fn from((x, y, z): (f64, f64, f64)) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for (f64, f64, f64) {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        (x, y, z)
    }
}

impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f64> for Vec3 {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// Where an avatar is, and which way it looks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Where it stands.
    pub position: Vec3,
    /// Which way cones open. It need not have length one. The default is +x.
    pub facing: Vec3,
}

impl Default for Pose {
    fn default() -> Self {
        Self { position: Vec3::ZERO, facing: Vec3::new(1.0, 0.0, 0.0) }
    }
}

impl Pose {
    /// Whether a point lies within a cone of this full angle, in degrees, at any distance.
    pub fn faces(self, point: Vec3, angle: f64) -> bool {
        match ((point - self.position).normalized(), self.facing.normalized()) {
            (Some(toward), Some(facing)) => {
                toward.dot(facing) >= libm::cos((angle / 2.0).clamp(0.0, 180.0).to_radians()) - DUST
            }
            (toward, _) => toward.is_none(),
        }
    }
}

impl View<'_> {
    /// Fills `found` with the actors whose avatars are within `radius`, nearest first, ties by id.
    ///
    /// The cost follows the number of avatars nearby, not the size of the world.
    pub fn actors_within(self, centre: Vec3, radius: f64, found: &mut impl Extend<ActorId>) {
        let mut near = smallvec::SmallVec::<[(f64, ActorId); 32]>::new();
        self.visit_within(centre, radius, |actor, distance| {
            near.push((distance, actor));
            ControlFlow::Continue(())
        });
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        found.extend(near.iter().map(|&(_, actor)| actor));
    }

    /// Whether any actor within `radius` passes a test. In a crowd, it stops at the first that does.
    ///
    /// The order of the tests differs from machine to machine, so nothing may depend on it.
    pub fn any_within(
        self,
        centre: Vec3,
        radius: f64,
        mut test: impl FnMut(ActorId) -> bool,
    ) -> bool {
        // A few at a time, so that the processor can fetch them together.
        let (mut few, mut count) = ([ActorId::default(); 8], 0);
        let found = self.visit_within(centre, radius, |actor, _| {
            self.state.actors.get_even_departed(actor).inspect(|it| it.preload_as_neighbour());
            few[count] = actor;
            count = (count + 1) % few.len();
            match count == 0 && few.into_iter().any(&mut test) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        found || few[..count].iter().copied().any(test)
    }

    /// In no order that anything may depend on. It says whether `visit` broke off.
    fn visit_within(
        self,
        centre: Vec3,
        radius: f64,
        mut visit: impl FnMut(ActorId, f64) -> ControlFlow<()>,
    ) -> bool {
        let within = |actor, position: Vec3| match position.distance(centre) {
            distance if distance <= radius + DUST => visit(actor, distance),
            _ => ControlFlow::Continue(()),
        };
        self.state.grid.candidates(centre, radius + DUST, within).is_break()
    }
}
