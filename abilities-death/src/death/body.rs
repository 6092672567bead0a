//! The ragdoll cue's handler, for an engine to keep beside each avatar.

use gas_core::{CuePhase, Pose};

/// How a mesh sits on its avatar and what it collides with.
#[derive(Clone, Debug, PartialEq)]
pub struct Rig {
    /// Whether the capsule collides.
    pub capsule_collision: bool,
    /// The mesh's collision profile.
    pub profile: String,
    /// Whether the mesh follows the avatar, as opposed to its own physics.
    pub attached: bool,
    /// The mesh's pose relative to the avatar.
    pub offset: Pose,
}

/// One avatar's ragdoll, on this machine. It needs no world and no authority.
///
/// ```
/// use abilities_death::{Body, Rig};
/// use gas_core::{CuePhase, Pose, Serial};
///
/// let standing = Rig { capsule_collision: true, profile: "Mesh".into(), attached: true, offset: Pose::default() };
/// let mut body = Body::new(standing.clone());
///
/// body.on_cue(CuePhase::WhileActive(Serial::default()), "Ragdoll");
/// assert!(body.is_ragdoll() && !body.rig.capsule_collision);
///
/// body.on_cue(CuePhase::Removed(Serial::default()), "Ragdoll");
/// assert_eq!(body.rig, standing);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    /// What the engine should apply now. Its physics may write `offset`.
    pub rig: Rig,
    /// Whether a montage is animating it. The engine sets it, and a ragdoll clears it.
    pub montage_playing: bool,
    archetype: Rig,
    ragdoll: bool,
}

impl Body {
    /// A body as its archetype describes it.
    pub fn new(archetype: Rig) -> Self {
        Self { rig: archetype.clone(), montage_playing: false, archetype, ragdoll: false }
    }

    /// Handles the ragdoll cue. [`Mortal::ragdoll_profile`](crate::Mortal::ragdoll_profile) gives the profile.
    pub fn on_cue(&mut self, phase: CuePhase, profile: &str) {
        if matches!(phase, CuePhase::Removed(_)) {
            self.disable_ragdoll()
        } else {
            self.enable_ragdoll(profile)
        }
    }

    /// Hands the mesh over to physics.
    pub fn enable_ragdoll(&mut self, profile: &str) {
        (self.ragdoll, self.montage_playing) = (true, false);
        self.rig = Rig {
            capsule_collision: false,
            profile: profile.to_owned(),
            attached: false,
            offset: self.rig.offset,
        };
    }

    /// Restores the archetype's rig, whatever has happened in between.
    pub fn disable_ragdoll(&mut self) {
        (self.ragdoll, self.rig) = (false, self.archetype.clone());
    }

    /// Whether physics has it.
    pub fn is_ragdoll(&self) -> bool {
        self.ragdoll
    }
}
