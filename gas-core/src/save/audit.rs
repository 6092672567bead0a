//! The runtime's invariants. Loading checks them, and so can tests.

use gas_tags::TagCounts;

use crate::ability::Pool;
use crate::actor::{Actor, Held, Presence};
use crate::script::{FrameKind, Wait};
use crate::world::Due;
use crate::{ActorRef, Library, Owner, Time, View};

impl Actor {
    /// The tag counts that its effects, activations, cooldowns and holds add up to.
    pub(crate) fn granted_tags(&self, library: &Library) -> TagCounts {
        let effects = self
            .effects
            .active
            .iter()
            .filter(|it| !it.inhibited)
            .flat_map(|it| &library.effects[it.effect].grants_tags);
        let runs = self.abilities.live().flat_map(|run| &library.abilities[run.ability].owns_tags);
        let cooldowns = self.abilities.cooldowns.iter().filter_map(|it| {
            if let (Pool::Shared(tag), true) = (it.pool, it.tagged) { Some(tag) } else { None }
        });
        let holds = self
            .holds
            .iter()
            .filter_map(|hold| if let Held::Tag(tag) = hold.held { Some(tag) } else { None });
        let mut counts = TagCounts::default();
        effects
            .chain(runs)
            .chain(cooldowns)
            .chain(holds)
            .for_each(|tag| counts.add(tag, library.tags(), |_| ()));
        counts
    }

    /// How many of its effects intercept or give immunity.
    pub(crate) fn guards(&self, library: &Library) -> u32 {
        self.effects
            .active
            .iter()
            .filter(|it| !it.inhibited && library.effects[it.effect].guards())
            .count() as u32
    }

    /// What the runtime takes for granted when it runs an actor, whatever the content.
    pub(crate) fn audit_shape(&self, library: &Library, now: Time) -> Result<(), &'static str> {
        let Self { attributes, effects, abilities, scripts, .. } = self;
        let numbers = attributes
            .slots
            .iter()
            .flat_map(|it| [it.base, it.current])
            .chain(attributes.modifiers.iter().map(|it| it.term.magnitude));
        let mut numbers = numbers
            .chain(effects.active.iter().map(|it| it.level))
            .chain(abilities.grants.iter().map(|it| it.level));
        let mut overdue = false;
        // An effect whose clock has changed may be behind. Adapting removes it, and the full audit judges the rest.
        self.deadlines(library, |at, due, _| {
            overdue |= at < now && !matches!(due, Due::EffectTick | Due::EffectEnd)
        });
        let rules = [
            (numbers.all(f64::is_finite), "a number is not finite"),
            (
                self.avatar.pose.position.is_in_range() && self.avatar.pose.facing.is_in_range(),
                "its pose is out of range",
            ),
            (
                effects.active.is_sorted_by(|a, b| a.serial < b.serial),
                "its effects are out of order",
            ),
            (
                effects.active.last().is_none_or(|it| it.serial <= effects.numbered),
                "an effect's number is ahead of the count",
            ),
            (effects.active.iter().all(|it| it.stacks > 0), "an effect has no stacks"),
            (
                abilities.runs.iter().all(|it| it.serial <= abilities.numbered),
                "an activation's number is ahead of the count",
            ),
            (
                abilities.runs.iter().all(|it| it.begun && it.ended.is_none()),
                "an activation is left half begun or half ended",
            ),
            (
                scripts.tasks.is_sorted_by(|a, b| a.serial < b.serial),
                "its scripts are out of order",
            ),
            (
                scripts.tasks.last().is_none_or(|it| it.serial <= scripts.numbered),
                "a script's number is ahead of the count",
            ),
            (
                scripts.tasks.iter().all(|it| it.wait != Wait::Nothing && !it.frames.is_empty()),
                "a script is waiting for nothing",
            ),
            (self.identity.presence != Presence::Leaving, "it is left half despawned"),
            (!overdue, "a timer is overdue"),
        ];
        rules.into_iter().find(|rule| !rule.0).map_or(Ok(()), |rule| Err(rule.1))
    }
}

impl ActorRef<'_> {
    /// An owner that has ended, and still has something.
    pub(super) fn orphaned(self) -> Option<Owner> {
        let Actor { holds, cues, scripts, .. } = self.actor;
        let exists = |owner| match owner {
            Owner::Set(serial) => {
                holds.iter().any(|hold| matches!(hold.held, Held::Set(_, it) if it == serial))
            }
            Owner::Global(serial) => self.view.state.globals.iter().any(|it| it.0 == serial),
            Owner::Steps(serial) => scripts
                .tasks
                .iter()
                .flat_map(|task| &task.frames)
                .any(|frame| frame.kind == FrameKind::With(serial)),
            _ => self.actor.is_live(owner),
        };
        let owners = holds.iter().map(|it| it.owner).chain(cues.active.iter().map(|it| it.owner));
        owners
            .chain(scripts.tasks.iter().map(|it| it.owner))
            .chain(scripts.alarms.iter().map(|it| it.owner))
            .find(|&owner| !exists(owner))
    }

    fn audit(self) -> Result<(), String> {
        let (library, actor) = (self.view.library, self.actor);
        let on_hold = |ability| {
            actor.holds.iter().filter_map(|hold| hold.offer()).any(|it| it.ability == ability)
        };
        let is_listed = |live: &crate::attribute::LiveModifier| {
            let def = actor.effects.get(live.effect).map(|it| &library.effects[it.effect]);
            let listed = def
                .filter(|it| it.has_lasting_modifiers())
                .and_then(|it| it.modifiers.get(live.index as usize));
            listed.is_some_and(|it| {
                (it.attribute, it.options.channel) == (live.attribute, live.term.channel)
            })
        };
        let on_time = |effect: crate::EffectRef<'_>| {
            effect.is_paused() || effect.active.next_tick.min(effect.active.ends) >= effect.now()
        };
        let rules = [
            (actor.tags == actor.granted_tags(library), "its tag counts differ from their grants"),
            (
                actor.effects.guarding == actor.guards(library),
                "its count of intercepting effects is off",
            ),
            (self.effects().all(on_time), "an effect is overdue"),
            (
                actor
                    .attributes
                    .modifiers
                    .iter()
                    .all(|it| actor.effects.get(it.effect).is_some_and(|it| !it.inhibited)),
                "a modifier has outlived its effect",
            ),
            (
                actor.attributes.modifiers.iter().all(is_listed),
                "a modifier is not one of its effect's",
            ),
            (
                actor.abilities.grants.iter().all(|it| it.leaving != on_hold(it.ability)),
                "an ability is granted with no hold on it",
            ),
            (
                actor
                    .holds
                    .iter()
                    .filter_map(|hold| hold.offer())
                    .all(|it| self.is_granted(it.ability)),
                "an ability is held and not granted",
            ),
            (
                actor.abilities.runs.iter().all(|it| actor.abilities.grant(it.ability).is_some()),
                "an ability runs with no grant",
            ),
        ];
        match (rules.into_iter().find(|rule| !rule.0), self.orphaned()) {
            (Some((_, broken)), _) => Err(broken.to_owned()),
            (None, Some(owner)) => Err(format!("something has outlived its owner, {owner:?}")),
            (None, None) => Ok(()),
        }
    }
}

impl View<'_> {
    /// Checks what must hold between any two commands, and says what does not.
    ///
    /// Tag counts equal their live grants, nothing outlives its owner, every number is finite,
    /// no timer is overdue, and a despawned actor is kept only while something still reads it.
    pub fn audit(self) -> Result<(), String> {
        self.audit_shapes()?;
        self.actors()
            .try_for_each(|actor| actor.audit().map_err(|broken| format!("{actor}: {broken}")))?;
        let forgotten = |actor: &Actor| {
            actor.is_departed() && actor.scripts.tasks.is_empty() && !actor.watch.is_followed()
        };
        self.state
            .actors
            .iter()
            .find(|it| forgotten(it.1))
            .map_or(Ok(()), |(id, _)| Err(format!("{id} is despawned, and still kept")))
    }

    pub(super) fn audit_shapes(self) -> Result<(), String> {
        self.state.actors.iter().try_for_each(|(id, actor)| {
            actor.audit_shape(self.library, self.now()).map_err(|broken| format!("{id}: {broken}"))
        })
    }
}
