//! Where the next avatar appears.

use gas_core::{
    ActorId, Attitude, Context, Fault, Formula, HasTags, Pose, Section, Tag, Vec3, Visibility,
    WorldData,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::rules::Rules;
use crate::{DeathError, Mortal};

/// The section `spawn_points`.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct SpawnPoints(Vec<SpawnPoint>);

impl Section for SpawnPoints {
    const NAME: &'static str = "spawn_points";
}

#[derive(Deserialize)]
struct SpawnPoint {
    at: InRange,
    facing: Option<InRange>,
    /// Left out, it is for everyone.
    team: Option<Tag>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec3")]
struct InRange(Vec3);

impl TryFrom<Vec3> for InRange {
    type Error = String;

    fn try_from(vector: Vec3) -> Result<Self, String> {
        let refusal = || format!("a coordinate is past the limit of {:e}", Vec3::LIMIT);
        vector.is_in_range().then_some(Self(vector)).ok_or_else(refusal)
    }
}

#[derive(Deserialize)]
pub(crate) enum SpawnRule {
    RoundRobin,
    Random,
    FarthestFromEnemies,
    NearTeam,
    /// Where the last avatar was.
    InPlace,
    /// The point with the highest score. The formula reads it as `param.x`, `param.y` and `param.z`.
    Best(Formula),
}

/// How often each point has been used, by its place in the section.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Rotation(SmallVec<[u64; 16]>);

impl WorldData for Rotation {
    const NAME: &'static str = "SpawnRotation";
    const VISIBLE_TO: Visibility = Visibility::Server;
}

/// The best point for an actor by a rule. Ties go to the least used. With no point, it stays in place.
pub(super) fn choose(
    world: &mut Context<'_>,
    actor: ActorId,
    rule: &SpawnRule,
) -> Result<Pose, DeathError> {
    let (library, view, spawning) = (world.library(), world.view(), world.actor(actor)?);
    let in_place = spawning.pose();
    let (Some(SpawnPoints(points)), Some(rules)) = (library.section(), Rules::of(library)) else {
        return Ok(in_place);
    };
    let standing = |attitude| -> Vec<Vec3> {
        let others = view.actors().filter(|it| {
            it.id() != actor && view.attitude(actor, it.id()) == attitude && it.is_alive()
        });
        others.map(|it| it.position()).collect()
    };
    let others = match rule {
        SpawnRule::InPlace => return Ok(in_place),
        SpawnRule::FarthestFromEnemies => standing(Attitude::Hostile),
        SpawnRule::NearTeam => standing(Attitude::Friendly),
        _ => Vec::new(),
    };
    let (mut scope, mut fault, (x, y, z)) = (view.scope(actor), None, rules.spawn_point_params);
    let mut score = |at: Vec3| {
        let nearest = others
            .iter()
            .map(|other| other.distance(at))
            .min_by(f64::total_cmp)
            .unwrap_or_default();
        match rule {
            SpawnRule::Random => scope.random(),
            SpawnRule::NearTeam => -nearest,
            SpawnRule::Best(formula) => {
                scope = scope.clone().with_param(x, at.x).with_param(y, at.y).with_param(z, at.z);
                view.evaluate(formula, &mut scope)
                    .inspect_err(|&error| fault = Some(error))
                    .unwrap_or(f64::MIN)
            }
            _ => nearest,
        }
    };
    let Rotation(mut uses) = view.world_data();
    uses.resize(points.len(), 0);
    let open = points
        .iter()
        .enumerate()
        .filter(|(_, point)| point.team.is_none_or(|team| spawning.team().has_exact(team)));
    let best = open
        .map(|(index, point)| (score(point.at.0), index))
        .min_by(|a, b| b.0.total_cmp(&a.0).then(uses[a.1].cmp(&uses[b.1])));
    fault.into_iter().for_each(|error| world.fault(actor, Fault::Step(error)));
    let Some((_, index)) = best else { return Ok(in_place) };
    uses[index] = uses[index].saturating_add(1);
    world.update_world(|rotation| *rotation = Rotation(uses));
    Ok(Pose {
        position: points[index].at.0,
        facing: points[index].facing.map_or(Pose::default().facing, |it| it.0),
    })
}
