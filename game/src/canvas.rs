//! Plain shapes and text, drawn anew each frame. The view is 1280 by 720 around the origin.

use std::collections::HashMap;
use std::f32::consts::TAU;

use bevy::asset::RenderAssetUsages;
use bevy::camera::ScalingMode;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::sprite::Anchor;

const MASK_SIZE: u32 = 128;
const PIE_STEPS: usize = 24;

/// What is drawn later covers what was drawn earlier, and text covers every shape.
#[derive(Resource)]
pub struct Canvas {
    ring: Handle<Image>,
    /// From the thinnest slice to the whole disc.
    pies: Vec<Handle<Image>>,
    shapes: Vec<(Sprite, Transform)>,
    texts: Vec<(Wording, Vec2, Anchor, Color)>,
}

/// A text and its size: what it takes a layout to change.
#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Wording(String, u8);

pub fn plugin(app: &mut App) {
    let scaling_mode = ScalingMode::AutoMin { min_width: 1280.0, min_height: 720.0 };
    let projection =
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    app.world_mut().spawn((Camera2d, Projection::from(projection), Msaa::Off, Tonemapping::None));
    app.insert_resource(ClearColor(Color::srgb(0.05, 0.06, 0.08)))
        .init_resource::<Canvas>()
        .add_systems(SpawnScene, (present_shapes, present_texts));
}

impl FromWorld for Canvas {
    fn from_world(world: &mut World) -> Self {
        let mut images = world.resource_mut::<Assets<Image>>();
        // `inside` is how far a point of the unit square is inside the shape.
        let mut mask = |inside: &dyn Fn(Vec2) -> f32| {
            let half = MASK_SIZE as f32 / 2.0;
            let pixel = |at: u32| {
                let point =
                    (UVec2::new(at % MASK_SIZE, at / MASK_SIZE).as_vec2() + 0.5) / half - 1.0;
                [255, 255, 255, (inside(point) * half / 2.0 * 255.0) as u8]
            };
            images.add(Image::new(
                Extent3d { width: MASK_SIZE, height: MASK_SIZE, depth_or_array_layers: 1 },
                TextureDimension::D2,
                (0..MASK_SIZE * MASK_SIZE).flat_map(pixel).collect(),
                TextureFormat::Rgba8UnormSrgb,
                RenderAssetUsages::default(),
            ))
        };
        let ring = mask(&|point| 0.06 - (point.length() - 0.94).abs());
        let turns = |point: Vec2| (-point.x).atan2(-point.y).rem_euclid(TAU) / TAU;
        let pie = |step| {
            let part = step as f32 / PIE_STEPS as f32;
            mask(&|point| if turns(point) <= part { 1.0 - point.length() } else { 0.0 })
        };
        Self { ring, pies: (1..=PIE_STEPS).map(pie).collect(), shapes: default(), texts: default() }
    }
}

impl Canvas {
    fn shape(&mut self, image: Handle<Image>, at: Isometry2d, size: Vec2, color: Color) {
        let depth = self.shapes.len() as f32 * 0.01;
        let transform = Transform::from_translation(at.translation.extend(depth))
            .with_rotation(Quat::from_rotation_z(at.rotation.as_radians()));
        self.shapes
            .push((Sprite { image, color, custom_size: Some(size), ..default() }, transform));
    }

    pub fn rectangle(&mut self, at: Vec2, size: Vec2, color: Color) {
        self.shape(default(), at.into(), size, color);
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, color: Color) {
        let at = Isometry2d::new(from.midpoint(to), Rot2::radians((to - from).to_angle()));
        self.shape(default(), at, Vec2::new(from.distance(to), 2.0), color);
    }

    pub fn bar(&mut self, at: Vec2, size: Vec2, fraction: f64, color: Color) {
        let filled = size.with_x(size.x * fraction.clamp(0.0, 1.0) as f32);
        self.rectangle(at, size + 2.0, Color::BLACK);
        self.rectangle(at - (size - filled) / 2.0, filled, color);
    }

    pub fn disc(&mut self, at: Vec2, radius: f32, color: Color) {
        self.pie(at, radius, 1.0, color);
    }

    pub fn pie(&mut self, at: Vec2, radius: f32, fraction: f64, color: Color) {
        let steps = ((fraction * PIE_STEPS as f64).ceil() as usize).min(PIE_STEPS);
        if let Some(pie) = self.pies[..steps].last() {
            self.shape(pie.clone(), at.into(), Vec2::splat(2.0 * radius), color);
        }
    }

    pub fn ring(&mut self, at: Vec2, radius: f32, color: Color) {
        self.shape(self.ring.clone(), at.into(), Vec2::splat(2.0 * radius), color);
    }

    pub fn label(&mut self, at: Vec2, size: u8, color: Color, text: impl Into<String>) {
        self.text(at, Anchor::CENTER, size, color, text);
    }

    pub fn text(
        &mut self,
        at: Vec2,
        anchor: Anchor,
        size: u8,
        color: Color,
        text: impl Into<String>,
    ) {
        self.texts.push((Wording(text.into(), size), at, anchor, color));
    }
}

fn present_shapes(
    mut canvas: ResMut<Canvas>,
    mut shown: Query<(Entity, &mut Sprite, &mut Transform)>,
    mut commands: Commands,
) {
    let mut shapes = canvas.shapes.drain(..);
    for (entity, mut sprite, mut transform) in &mut shown {
        match shapes.next() {
            Some(shape) => (*sprite, *transform) = shape,
            None => commands.entity(entity).despawn(),
        }
    }
    commands.spawn_batch(shapes.collect::<Vec<_>>());
}

fn present_texts(
    mut canvas: ResMut<Canvas>,
    shown: Query<(Entity, &Wording)>,
    mut placed: Query<(&mut Transform, &mut TextColor)>,
    mut commands: Commands,
) {
    let mut spare = HashMap::<_, Vec<_>>::new();
    shown.iter().for_each(|(entity, wording)| spare.entry(wording).or_default().push(entity));
    for (wording, at, anchor, color) in canvas.texts.drain(..) {
        let place = (Transform::from_translation(at.round().extend(500.0)), TextColor(color));
        let reused = spare.get_mut(&wording).and_then(Vec::pop);
        if let Some((mut transform, mut tint)) = reused.and_then(|it| placed.get_mut(it).ok()) {
            (*transform, *tint) = place;
        } else {
            let font = TextFont::from_font_size(f32::from(wording.1));
            commands.spawn((Text2d::new(&wording.0), font, wording, anchor, place));
        }
    }
    spare.into_values().flatten().for_each(|entity| commands.entity(entity).despawn());
}
