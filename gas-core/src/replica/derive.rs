//! The events that a client reads off the difference between two states of an actor.

use gas_tags::{HasTags, TagCounts};

use crate::actor::Actor;
use crate::{ActorRef, Duration, EffectRef, EventKind, RemovalReason, TagRegistry};

/// Reports how `after` differs from `before`, or from nothing.
///
/// An effect that has not run out, and whose start has moved by no more than `slack`, is the same one.
pub(super) fn changes(
    before: Option<&Actor>,
    after: ActorRef<'_>,
    slack: Duration,
    mut report: impl FnMut(EventKind),
) {
    let old = ActorRef { actor: before.unwrap_or(after.actor), ..after };
    let (had, nothing) = (|| old.effects().filter(|_| before.is_some()), TagCounts::default());
    // An effect that was predicted may be confirmed under another number.
    let mut unmatched: smallvec::SmallVec<[EffectRef<'_>; 8]> = had().collect();
    let mut fresh = smallvec::SmallVec::<[EffectRef<'_>; 8]>::new();
    let same = |a: EffectRef<'_>, b: EffectRef<'_>| (a.id(), a.handle()) == (b.id(), b.handle());
    let mut changed = Vec::new();
    for effect in after.effects() {
        match unmatched.iter().position(|&it| same(it, effect)) {
            Some(at) => changed.extend(
                Some(unmatched.remove(at))
                    .filter(|&was| summary(was) != summary(effect))
                    .map(|_| effect),
            ),
            None => fresh.push(effect),
        }
    }
    fresh.retain(|effect| {
        let is_twin = |was: &EffectRef<'_>| {
            let (old, new) = (was.active.started, effect.active.started);
            let has_moved =
                (new - old).max(old - new) <= slack && was.remaining() != Some(Duration::ZERO);
            was.id() == effect.id() && (old == new || has_moved)
        };
        let twin = unmatched.iter().position(is_twin).map(|at| unmatched.remove(at));
        changed.extend(twin.filter(|&was| summary(was) != summary(*effect)).map(|_| *effect));
        twin.is_none()
    });
    for gone in unmatched {
        let reason = match gone.remaining() {
            _ if !after.is_living() => RemovalReason::LifeEnded,
            Some(Duration::ZERO) => RemovalReason::Expired,
            _ => RemovalReason::Removed,
        };
        report(EventKind::EffectRemoved {
            effect: gone.id(),
            instance: gone.handle().serial,
            reason,
        });
    }
    fresh.into_iter().for_each(|it| {
        report(EventKind::EffectApplied {
            effect: it.id(),
            source: it.source(),
            instance: Some(it.handle().serial),
        })
    });
    for it in changed {
        report(EventKind::EffectChanged {
            effect: it.id(),
            instance: it.handle().serial,
            stacks: it.stacks(),
            ends: it.ends(),
            inhibited: it.is_inhibited(),
        });
    }

    for (attribute, new) in after.attributes() {
        if let Some(old) = old.attribute(attribute).filter(|&old| old != new) {
            report(EventKind::AttributeChanged { attribute, old, new, instigator: None });
        }
    }
    let (registry, held) = (after.view.library.tags(), before.map_or(&nothing, |it| &it.tags));
    only_in(held, after.tags(), registry)
        .iter()
        .rev()
        .for_each(|tag| report(EventKind::TagLost(tag)));
    only_in(after.tags(), held, registry).iter().for_each(|tag| report(EventKind::TagGained(tag)));
    old.abilities()
        .filter(|&it| !after.is_granted(it))
        .for_each(|it| report(EventKind::AbilityRevoked(it)));
    after
        .abilities()
        .filter(|&it| before.is_none() || !old.is_granted(it))
        .for_each(|it| report(EventKind::AbilityGranted(it)));
}

fn summary(effect: EffectRef<'_>) -> impl PartialEq {
    (effect.stacks(), effect.active.ends, effect.is_inhibited(), effect.level())
}

fn only_in(these: &TagCounts, others: &TagCounts, registry: &TagRegistry) -> gas_tags::TagSet {
    these
        .iter()
        .flat_map(|(tag, _)| registry.lineage(tag))
        .filter(|&tag| !others.has(tag))
        .collect()
}
