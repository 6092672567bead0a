//! The third pass: what the runtime needs to know about definitions, worked out once.

use super::compile::Definition;
use super::order::{dependencies_first, describe_cycle};
use crate::ability::Trigger;
use crate::formula::{Subject, Uses};
use crate::library::Kind;
use crate::read::{Fact, FactKind};
use crate::script::Step;
use crate::text::Diagnostic;
use crate::{AbilityDef, AbilityId, ArchetypeId, AttributeId, EffectId, Library};

pub(super) fn link(library: &mut Library, definitions: &[Definition], found: &mut Vec<Diagnostic>) {
    let of = |kind| definitions.iter().filter(move |definition| definition.kind == Some(kind));
    let needs = attributes(library, &of(Kind::Attribute).collect::<Vec<_>>(), found);
    of(Kind::Archetype).for_each(|definition| archetype(library, definition, &needs, found));
    of(Kind::Effect).for_each(|definition| effect(library, definition));
    pass_on_sources(library, of(Kind::Effect));
    of(Kind::Ability).for_each(|definition| ability(library, definition));

    let mut by_priority: Vec<_> = library.abilities.0.iter_mut().collect();
    by_priority.sort_by_key(|ability| std::cmp::Reverse(ability.priority));
    by_priority.into_iter().zip(0..).for_each(|(ability, rank)| ability.rank = rank);

    let (effects, abilities) = (&library.effects.0, &library.abilities.0);
    library.clocks = sorted(
        effects.iter().filter_map(|it| it.clock).chain(abilities.iter().filter_map(|it| it.clock)),
    );
    library.trigger_tags =
        sorted(abilities.iter().flat_map(|it| &it.triggers).filter_map(|trigger| match *trigger {
            Trigger::TagGained(tag) | Trigger::TagPresent(tag) => Some(tag),
            Trigger::Event(_) => None,
        }));

    library.trigger_events = sorted(abilities.iter().flat_map(AbilityDef::trigger_events));

    let registry = library.registry.clone();
    for (index, hook) in registry.attribute_hooks.iter().enumerate() {
        for attribute in hook.attributes(library) {
            if library.attributes.get(attribute).is_some() {
                library.attributes[attribute].hooks.push(index);
            }
        }
    }
    library.attributes.0.iter_mut().for_each(|attribute| attribute.complete());
    library.note_interceptors();
}

pub(super) fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

fn attributes_read<'a>(facts: impl IntoIterator<Item = &'a Fact>) -> Vec<usize> {
    sorted(facts.into_iter().filter_map(|fact| match fact.kind {
        FactKind::Attribute { attribute, .. } => Some(attribute.into()),
        _ => None,
    }))
}

fn uses<'a>(facts: impl IntoIterator<Item = &'a Fact>) -> Uses {
    facts
        .into_iter()
        .map(|fact| if let FactKind::Uses(uses) = fact.kind { uses } else { Uses::empty() })
        .collect()
}

/// The attributes that one reads.
struct Needs {
    /// For its base, which an archetype can replace.
    at_first: Vec<usize>,
    /// For its bounds or its derived value.
    always: Vec<usize>,
}

/// Ranks attributes so that each comes after those that it reads.
fn attributes(
    library: &mut Library,
    definitions: &[&Definition],
    found: &mut Vec<Diagnostic>,
) -> Vec<Needs> {
    let needs: Vec<_> = definitions.iter().map(|it| attributes_read(it.facts.iter())).collect();
    let order = dependencies_first(&needs);
    for cycle in &order.cycles {
        let names = describe_cycle(cycle, |index| library.name(AttributeId(index as u32)));
        let definition = definitions[cycle[0]];
        let next = AttributeId(cycle[1 % cycle.len()] as u32);
        let reads_next = |fact: &&Fact| matches!(fact.kind, FactKind::Attribute { attribute, .. } if attribute == next);
        let place = definition
            .facts
            .iter()
            .find(reads_next)
            .map_or(&definition.key.span, |fact| &fact.span);
        found.push(Diagnostic::error(
            place,
            format!("attributes depend on each other in a cycle: {names}"),
        ));
    }
    let attributes = &mut library.attributes.0;
    for index in order.sorted {
        let ranks =
            needs[index].iter().filter_map(|&needed| attributes.get(needed)).map(|it| it.rank + 1);
        attributes[index].rank = ranks.max().unwrap_or_default();
    }
    let split = |(index, definition): (usize, &&Definition)| {
        let followed = ["min", "max", "derived"].map(|field| definition.body.field(field));
        let always =
            attributes_read(followed.into_iter().flat_map(|it| definition.facts.within(it)));
        let secret = |&read: &usize| {
            attributes.get(read).is_some_and(|it| it.visible_to == crate::Visibility::Server)
        };
        attributes[index].reads_secrets = always.iter().any(secret);
        for &read in &always {
            if let Some(read) = attributes.get_mut(read) {
                read.dependents.push(AttributeId(index as u32));
            }
        }
        Needs { at_first: needs[index].clone(), always }
    };
    let needs = definitions.iter().enumerate().map(split).collect();
    let ranks: Vec<u32> = attributes.iter().map(|it| it.rank).collect();
    attributes.iter_mut().for_each(|it| it.dependents.sort_by_key(|&id| ranks[usize::from(id)]));
    needs
}

/// Orders an archetype's attributes for their first values, which its overrides may change.
fn archetype(
    library: &mut Library,
    definition: &Definition,
    needs: &[Needs],
    found: &mut Vec<Diagnostic>,
) {
    let archetype = &library.archetypes[ArchetypeId(definition.id)];
    let kits = archetype
        .ability_sets
        .iter()
        .filter_map(|&set| library.ability_sets.get(set))
        .chain([&archetype.kit]);
    let sets_known = definition.sound
        && archetype.ability_sets.iter().all(|&set| library.ability_sets.get(set).is_some())
        && kits
            .clone()
            .flat_map(|kit| &kit.attribute_sets)
            .all(|&set| library.attribute_sets.get(set).is_some());
    let sets =
        kits.flat_map(|kit| &kit.attribute_sets).filter_map(|&set| library.attribute_sets.get(set));
    let own: Vec<AttributeId> = sorted(sets.flatten().copied());
    let position = |attribute: usize| own.binary_search(&AttributeId(attribute as u32)).ok();
    let mut local: Vec<Vec<usize>> = own
        .iter()
        .map(|&it| needs[usize::from(it)].at_first.iter().copied().filter_map(position).collect())
        .collect();

    let written = definition.body.field("attributes").and_then(|it| it.pairs()).unwrap_or_default();
    let mut reads_others = false;
    for ((attribute, _), (key, value)) in archetype.attributes.iter().zip(written) {
        let Some(rules) = library.attributes.get(*attribute) else { continue };
        let name = library.name(*attribute);
        match position((*attribute).into()) {
            Some(_) if rules.derived.is_some() || rules.meta => {
                found.push(Diagnostic::error(
                    &key.span,
                    format!("`{name}` is derived or meta, so it has no starting value to set"),
                ));
            }
            Some(at) => {
                let read = attributes_read(definition.facts.within(Some(value)));
                reads_others |= !read.is_empty();
                let always = needs[usize::from(*attribute)].always.iter().copied();
                local[at] = always.chain(read).filter_map(position).collect();
            }
            None if sets_known => found.push(
                Diagnostic::error(&key.span, format!("this archetype has no attribute `{name}`"))
                    .with_help("add the set that defines it to `attribute_sets`"),
            ),
            _ => {}
        }
    }
    let order = dependencies_first(&local);
    if let Some(cycle) = order.cycles.first().filter(|_| reads_others) {
        let names = describe_cycle(cycle, |index| library.name(own[index]));
        let place = &definition.body.nearest(&["attributes"]).span;
        found.push(Diagnostic::error(
            place,
            format!("starting values depend on each other in a cycle: {names}"),
        ));
    }
    library.archetypes[ArchetypeId(definition.id)].order =
        order.sorted.into_iter().map(|index| own[index]).collect();
}

fn effect(library: &mut Library, definition: &Definition) {
    let id = EffectId(definition.id);
    let mut snapshots = Vec::new();
    for (key, read) in &definition.captures {
        let mut subjects = Vec::new();
        read.reads(library, &mut |who, _| subjects.push(who));
        let source_only = !subjects.is_empty()
            && subjects.iter().all(|who| matches!(who, Subject::Source | Subject::Instigator));
        snapshots.push(crate::effect::Snapshot { key: *key, read: read.clone(), source_only });
    }
    let secret = |attribute| {
        library
            .attributes
            .get(attribute)
            .is_some_and(|it| it.visible_to == crate::Visibility::Server)
    };
    let reads_secrets = snapshots
        .iter()
        .any(|it| it.read.reads_attribute(library, &|_, attribute| secret(attribute)))
        || definition.facts.iter().any(
            |fact| matches!(fact.kind, FactKind::Attribute { attribute, .. } if secret(attribute)),
        )
        || library.effects[id].modifiers.iter().any(|it| secret(it.attribute));
    let Library { effects, attributes, .. } = library;
    let effect = &mut effects[id];
    effect.reads_secrets = reads_secrets;
    effect.snapshots = snapshots;
    effect.uses = uses(definition.facts.iter());
    effect.params = sorted(definition.facts.iter().filter_map(|fact| match fact.kind {
        FactKind::Param(key) => Some(key),
        _ => None,
    }));
    // A maximum changes before the attribute that it bounds.
    effect.group_modifiers(|attribute| attributes.get(attribute).map_or(0, |it| it.rank));
}

/// An effect needs its source's last values also when only an effect that it applies reads them.
fn pass_on_sources<'a>(library: &mut Library, definitions: impl Iterator<Item = &'a Definition>) {
    let Library { effects, blocks, .. } = library;
    let mut applied_by = vec![Vec::new(); effects.0.len()];
    for definition in definitions {
        for &(_, block, index, _) in &definition.steps {
            let applied = match &blocks[block][index] {
                Step::Apply { effect, .. } => std::slice::from_ref(effect),
                Step::With { effects, .. } => effects,
                _ => &[],
            };
            for &effect in applied {
                applied_by
                    .get_mut(usize::from(effect))
                    .into_iter()
                    .for_each(|it| it.push(EffectId(definition.id)));
            }
        }
    }
    let reads_source = |at: &usize| effects.0[*at].uses.intersects(Uses::SOURCE | Uses::INSTIGATOR);
    let mut open: Vec<usize> = (0..applied_by.len()).filter(reads_source).collect();
    while let Some(at) = open.pop() {
        for applier in std::mem::take(&mut applied_by[at]) {
            effects[applier].uses |= Uses::SOURCE;
            effects[applier].watches = true;
            open.push(applier.into());
        }
    }
}

fn ability(library: &mut Library, definition: &Definition) {
    let written = &library.abilities[AbilityId(definition.id)];
    let resources = written.cost.iter().map(|(key, _)| written.resource(library, *key)).collect();
    let hidden = |who, attribute| {
        let sight =
            crate::Sight { owner: matches!(who, Subject::Owner | Subject::Source), effects: true };
        library.attributes.get(attribute).is_some_and(|it| !sight.allows(it.visible_to))
    };
    let reads_secrets = definition.captures.iter().any(|it| it.1.reads_attribute(library, &hidden))
        || definition.facts.iter().any(|fact| matches!(fact.kind, FactKind::Attribute { who, attribute, .. } if hidden(who, attribute)));
    let Library { abilities, blocks, .. } = library;
    let ability = &mut abilities[AbilityId(definition.id)];
    ability.reads_secrets = reads_secrets;
    ability.resources = resources;
    ability.snapshots = definition.captures.clone();
    ability.rolls_dice = uses(definition.facts.within(definition.body.field("activate_if")))
        .contains(Uses::RANDOM)
        || uses(definition.facts.within(definition.body.field("target_if"))).contains(Uses::RANDOM);
    ability.has_commit_step = definition
        .steps
        .iter()
        .any(|&(_, block, index, _)| matches!(blocks[block][index], Step::Commit { .. }));
    ability.complete();
}
