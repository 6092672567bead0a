//! Between transforms and poses.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::*;
use gas_core::{CommandError, Pose};

use crate::{Actor, Gas};

/// Which way an unrotated transform looks, for cones. One unit is one metre.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Axes {
    /// Bevy's 3D convention: forward is -Z, and up is +Y.
    #[default]
    Upright,
    /// 2D: forward is +X, and turning is about Z.
    Flat,
}

impl Axes {
    pub(crate) fn pose(self, transform: &GlobalTransform) -> Pose {
        let forward = if self == Self::Flat { Vec3::X } else { Vec3::NEG_Z };
        let facing = transform.affine().transform_vector3(forward);
        Pose { position: to_gas(transform.translation()), facing: to_gas(facing) }
    }

    /// Moves an entity to a pose. Its scale and its parent stay.
    pub(crate) fn place(self, pose: Pose) -> impl EntityCommand<Out = ()> {
        move |mut entity: EntityWorldMut| {
            let mut placed = Transform::from_translation(to_bevy(pose.position));
            let facing = to_bevy(pose.facing);
            match self {
                Self::Upright => placed.look_to(facing, Vec3::Y),
                Self::Flat => placed.rotate_z(facing.truncate().to_angle()),
            }
            let parent = entity.get::<ChildOf>().and_then(|it| entity.world().get(it.parent()));
            if let Some(parent) = parent {
                placed = GlobalTransform::from(placed).reparented_to(parent);
            }
            if let Some(mut transform) = entity.get_mut::<Transform>() {
                *transform = placed.with_scale(transform.scale);
            }
        }
    }
}

/// A point or a direction in Bevy's type.
pub fn to_bevy(vector: gas_core::Vec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

/// A point or a direction in gas's type.
pub fn to_gas(vector: Vec3) -> gas_core::Vec3 {
    gas_core::Vec3::new(vector.x.into(), vector.y.into(), vector.z.into())
}

/// A passenger also moves when its vehicle does.
type Carried = (With<Actor>, With<ChildOf>, Changed<GlobalTransform>);

pub(crate) fn report(
    mut gas: ResMut<Gas>,
    axes: Res<Axes>,
    moved: Query<Entity, (With<Actor>, Changed<Transform>)>,
    carried: Query<Entity, Carried>,
    transforms: TransformHelper,
) {
    if gas.authority().is_none() {
        return;
    }
    moved.iter().chain(&carried).for_each(|entity| {
        // The stored global transform is a frame old.
        if let Ok(transform) = transforms.compute_global_transform(entity)
            && let Some((actor, world)) = gas.links.actor(entity).zip(gas.authority())
            && let Err(error @ CommandError::OutOfRange) =
                world.set_pose(actor, axes.pose(&transform))
        {
            tracing::warn!("the transform of {entity} is ignored: {error}");
        }
    });
}

/// On a client, the pose that the transform was last moved to.
#[derive(Component, Default)]
pub(crate) struct Followed(Option<Pose>);

pub(crate) fn follow(
    mut gas: ResMut<Gas>,
    axes: Res<Axes>,
    mut actors: Query<(Entity, &mut Followed)>,
    mut commands: Commands,
) {
    if gas.client().is_none() {
        return;
    }
    for (entity, mut followed) in &mut actors {
        if let Some(pose) = gas.actor(entity).map(|it| it.pose())
            && followed.0.replace(pose) != Some(pose)
        {
            commands.entity(entity).queue_silenced(axes.place(pose));
        }
    }
}
