//! An actor's sections as bytes, with only what one viewer may see.

use gas_tags::{Tag, TagCounts};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::BadUpdate;
use crate::ability::{Abilities, Grant};
use crate::actor::{Actor, Identity};
use crate::attribute::{Attributes, Ceiling, LiveModifier, Slot};
use crate::cue::{ActiveCue, Cues};
use crate::effect::{ActiveEffect, Details, Effects};
use crate::formula::{Dice, Expr, Subject};
use crate::module::{Role, Wake};
use crate::script::Scripts;
use crate::{
    AbilityId, ActorRef, AttributeId, Cause, Cue, EffectDef, EffectRef, Key, Library, NetPolicy,
    Owner, Packed, Params, Scope, Sections, Time, View, Visibility,
};

/// The most grants of tags that one actor's image may claim.
const TAG_GRANTS: u64 = 1 << 20;

/// How much of an actor one viewer gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sight {
    /// Whether the viewer plays the actor. It then gets all that it needs for prediction.
    pub owner: bool,
    /// Whether it gets the running effects, and not only the tags, cues and values that they give.
    pub effects: bool,
}

impl Sight {
    pub(crate) fn allows(self, visibility: Visibility) -> bool {
        visibility == Visibility::Everyone || (self.owner && visibility == Visibility::Owner)
    }

    pub(super) fn sees(self, library: &Library, attribute: AttributeId) -> bool {
        self.allows(library.attributes[attribute].visible_to)
    }

    fn visible<'a>(self, library: &Library, data: &'a [Packed]) -> Vec<&'a Packed> {
        data.iter().filter(|packed| matches!(library.registry.role(packed), Some(Role::Data(it)) if self.allows(it))).collect()
    }

    /// An effect's cue carries the size of a modifier, which may be a secret. `effects` may have made it.
    pub(super) fn mask<'a>(
        self,
        library: &Library,
        cue: Cue,
        effects: impl IntoIterator<Item = &'a EffectDef>,
    ) -> Cue {
        let mut modifiers = effects.into_iter().flat_map(|it| &it.modifiers);
        let secret = cue.magnitude != 0.0 && modifiers.any(|it| !self.sees(library, it.attribute));
        Cue { magnitude: if secret { 0.0 } else { cue.magnitude }, ..cue }
    }
}

/// An attribute without its bound. That may be a hidden attribute's value, so a client works it out.
#[derive(Serialize, Deserialize)]
struct SentSlot {
    attribute: AttributeId,
    base: f64,
    /// The bits in which the current value differs. Mostly none, so that a change is sent only once.
    modified: [u8; 8],
}

impl SentSlot {
    fn of(&Slot { attribute, base, current, .. }: &Slot) -> Self {
        Self { attribute, base, modified: (base.to_bits() ^ current.to_bits()).to_le_bytes() }
    }

    fn slot(&self) -> Slot {
        let current = f64::from_bits(self.base.to_bits() ^ u64::from_le_bytes(self.modified));
        Slot { attribute: self.attribute, base: self.base, current, max: Ceiling::NONE }
    }
}

fn put(value: &impl Serialize, out: &mut Vec<u8>) {
    // Writing these types to memory cannot fail.
    let _ = postcard::serialize_with_flavor(value, crate::plain::Append(out));
}

pub(super) fn take<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, BadUpdate> {
    postcard::from_bytes(bytes).map_err(|_| BadUpdate("a section cannot be decoded"))
}

impl View<'_> {
    /// Appends the world's own data, as far as every machine may see it.
    pub fn write_shared(self, out: &mut Vec<u8>) {
        put(&Sight { owner: false, effects: false }.visible(self.library, &self.state.data), out);
    }
}

impl ActorRef<'_> {
    /// Appends one section as a viewer may see it, for [`Replica::write`](crate::Replica::write).
    /// A section that is not for the viewer adds nothing.
    pub fn write_section(self, section: Sections, sight: Sight, out: &mut Vec<u8>) {
        let (library, actor) = (self.view.library, self.actor);
        match section {
            Sections::IDENTITY if sight.owner => put(&actor.identity, out),
            Sections::IDENTITY => {
                put(&Identity { dice: Dice::default(), ..actor.identity.clone() }, out)
            }
            Sections::AVATAR => put(&actor.avatar, out),
            Sections::ATTRIBUTES => put(&self.visible_attributes(sight), out),
            Sections::TAGS => put(&actor.tags.iter().collect::<smallvec::SmallVec<[_; 16]>>(), out),
            Sections::EFFECTS if sight.owner || sight.effects => {
                put(&self.visible_effects(sight), out)
            }
            Sections::ABILITIES if sight.owner => put(&self.visible_abilities(), out),
            Sections::HOLDS if sight.owner => put(&actor.holds, out),
            Sections::SCRIPTS if sight.owner => put(&self.predictable_scripts(sight), out),
            Sections::CUES => put(&self.visible_cues(sight), out),
            Sections::MONTAGE => put(
                &actor
                    .montage
                    .map(|it| crate::Playing { run: it.run.filter(|_| sight.owner), ..it }),
                out,
            ),
            Sections::DATA => put(&sight.visible(library, &actor.data), out),
            _ => {}
        }
    }

    fn visible_attributes(self, sight: Sight) -> (Vec<SentSlot>, Vec<LiveModifier>) {
        let (Attributes { slots, modifiers }, library) =
            (&self.actor.attributes, self.view.library);
        let slots = slots.iter().filter(|it| sight.sees(library, it.attribute));
        let modifiers = modifiers
            .iter()
            .filter(|it| (sight.owner || sight.effects) && sight.sees(library, it.attribute));
        (slots.map(SentSlot::of).collect(), modifiers.copied().collect())
    }

    fn visible_effects(self, sight: Sight) -> Effects {
        let show = |effect: EffectRef<'_>| {
            let mut shown = effect.active.clone();
            let def = effect.def();
            if sight.owner && effect.is_self_applied() && !def.reads_secrets {
                return shown;
            }
            let mut details = shown.details.take();
            if let Some(details) = &mut details {
                details.draws = 0;
                // Whoever applied it, an interceptor acts on what the owner predicts.
                if sight.owner && !def.intercepts.is_empty() && !def.reads_secrets {
                    let snapshots = def.snapshots.iter().map(|it| (it.key, &it.read));
                    self.drop_secret_snapshots(&mut details.params, snapshots, false);
                } else {
                    details.params = Params::new();
                }
                if def.reads_secrets {
                    details.vars = Params::new();
                }
            }
            ActiveEffect {
                next_tick: Time::NEVER,
                details: details.filter(|it| **it != Details::default()),
                ..shown
            }
        };
        let numbered = if sight.owner { self.actor.effects.numbered } else { Default::default() };
        Effects {
            active: self.effects().filter(|_| sight.effects).map(show).collect(),
            numbered,
            guarding: 0,
        }
    }

    /// `own_source` says that `source`, in the snapshots, is this actor.
    fn drop_secret_snapshots<'e>(
        self,
        params: &mut Params,
        snapshots: impl Iterator<Item = (Key, &'e Expr)> + Clone,
        own_source: bool,
    ) {
        let library = self.view.library;
        let secret = |who, attribute| {
            !Sight {
                owner: who == Subject::Owner || (own_source && who == Subject::Source),
                effects: true,
            }
            .sees(library, attribute)
        };
        *params = params
            .iter()
            .filter(|&(key, _)| {
                !snapshots.clone().any(|it| it.0 == key && it.1.reads_attribute(library, &secret))
            })
            .collect();
    }

    fn visible_scope(self, scope: &Scope, cause: Cause) -> Scope {
        let (library, mut scope) = (self.view.library, scope.clone());
        match cause {
            Cause::Ability { ability, .. } => {
                self.drop_secret_snapshots(
                    &mut scope.params,
                    library.abilities[ability].snapshots.iter().map(|it| (it.0, &it.1)),
                    true,
                );
            }
            Cause::Effect { effect, .. } => {
                self.drop_secret_snapshots(
                    &mut scope.params,
                    library.effects[effect].snapshots.iter().map(|it| (it.key, &it.read)),
                    true,
                );
            }
            Cause::Outside => {}
        }
        scope
    }

    fn policy(self, ability: AbilityId) -> NetPolicy {
        self.view.library.abilities[ability].net()
    }

    fn visible_abilities(self) -> Abilities {
        let mut shown = self.actor.abilities.clone();
        for grant in shown
            .grants
            .iter_mut()
            .filter(|grant| self.policy(grant.ability) == NetPolicy::ServerOnly)
        {
            *grant = Grant { vars: Params::new(), state: None, ..*grant };
        }
        shown.runs.retain(|run| self.policy(run.ability) != NetPolicy::ServerOnly);
        for run in &mut shown.runs {
            run.scope = self
                .visible_scope(&run.scope, Cause::Ability { actor: self.id, ability: run.ability });
        }
        shown
    }

    fn predictable_scripts(self, sight: Sight) -> Scripts {
        let Scripts { tasks, alarms, numbered, .. } = &self.actor.scripts;
        let predictable = |task: &&crate::script::Task| match task.cause {
            Cause::Ability { actor, ability } => {
                actor == self.id
                    && self.policy(ability) == NetPolicy::Predicted
                    && !self.view.library.abilities[ability].reads_secrets
            }
            Cause::Effect { effect, .. } => {
                sight.effects
                    && task.agent.is_none_or(|it| it == self.id)
                    && !self.view.library.effects[effect].reads_secrets
            }
            Cause::Outside => false,
        };
        let tasks = tasks.iter().filter(predictable).map(|task| crate::script::Task {
            scope: self.visible_scope(&task.scope, task.cause),
            ..task.clone()
        });
        let of_predicted_class = |set: &&crate::module::SetAlarm| match (&set.wake, set.owner) {
            (Wake::Class(_), Owner::Activation(run)) => self
                .actor
                .abilities
                .run(run)
                .is_some_and(|it| self.policy(it.ability) == NetPolicy::Predicted),
            _ => false,
        };
        let alarms: Vec<_> = alarms.iter().filter(of_predicted_class).cloned().collect();
        let alarms_numbered = alarms.iter().map(|set| set.serial).max().unwrap_or_default();
        Scripts { tasks: tasks.collect(), alarms, numbered: *numbered, alarms_numbered }
    }

    fn visible_cues(self, sight: Sight) -> Cues {
        let show = |active: &ActiveCue| {
            let effect = if let Owner::Effect(serial) = active.owner {
                self.actor.effects.get(serial).map(|it| &self.view.library.effects[it.effect])
            } else {
                None
            };
            ActiveCue {
                cue: sight.mask(self.view.library, active.cue, effect),
                owner: if sight.owner { active.owner } else { Owner::Actor },
                ..*active
            }
        };
        Cues {
            active: self.actor.cues.active.iter().map(show).collect(),
            numbered: self.actor.cues.numbered,
        }
    }
}

impl Actor {
    /// Replaces a section. The caller prunes the result before anything reads it.
    pub(super) fn read_section(
        &mut self,
        library: &Library,
        section: Sections,
        bytes: &[u8],
        owner: bool,
    ) -> Result<(), BadUpdate> {
        match section {
            Sections::IDENTITY => self.identity = take(bytes)?,
            Sections::AVATAR => self.avatar = take(bytes)?,
            Sections::ATTRIBUTES => {
                let (slots, modifiers): (Vec<SentSlot>, _) = take(bytes)?;
                self.attributes =
                    Attributes { slots: slots.iter().map(SentSlot::slot).collect(), modifiers };
            }
            Sections::TAGS => self.tags = counted(library, &take::<Vec<_>>(bytes)?)?,
            Sections::EFFECTS => self.effects = take(bytes)?,
            Sections::ABILITIES if owner => self.abilities = take(bytes)?,
            Sections::HOLDS if owner => self.holds = take(bytes)?,
            Sections::SCRIPTS if owner => self.scripts = take(bytes)?,
            Sections::CUES => self.cues = take(bytes)?,
            Sections::MONTAGE => self.montage = take(bytes)?,
            Sections::DATA => self.data = take(bytes)?,
            _ => return Err(BadUpdate("a section is not one for this viewer")),
        }
        Ok(())
    }
}

fn counted(library: &Library, grants: &[(Tag, u32)]) -> Result<TagCounts, BadUpdate> {
    if grants.iter().map(|it| u64::from(it.1)).sum::<u64>() > TAG_GRANTS
        || !grants.iter().all(|it| library.has(it.0))
    {
        return Err(BadUpdate("its tags are not this library's"));
    }
    let mut counts = TagCounts::default();
    grants
        .iter()
        .for_each(|&(tag, count)| (0..count).for_each(|_| counts.add(tag, library.tags(), |_| ())));
    Ok(counts)
}
