use super::Check;
use crate::library::Kind;
use crate::read::FactKind;
use crate::script::{Answerer, Step};
use crate::text::{Diagnostic, Node};
use crate::{AbilityId, EffectId, Formula, Key};

/// Step lists that run when their owner is over, or inside another step, and so cannot wait.
const IMMEDIATE: [&str; 4] = ["on_end", "on_expire", "on_remove", "intercepts"];

impl<'a> Check<'a> {
    pub(super) fn steps(&mut self) {
        let (library, definition) = (self.library, self.definition);
        let stored = match definition.kind {
            Some(Kind::Effect) => &*library.effects[EffectId(definition.id)].vars,
            Some(Kind::Ability) => &*library.abilities[AbilityId(definition.id)].vars,
            _ => &[],
        };
        let steps = || {
            definition
                .steps
                .iter()
                .map(|(node, block, index, sound)| (node, &library.blocks[*block][*index], *sound))
        };
        let local =
            steps().filter_map(
                |(_, step, _)| if let Step::Let { name, .. } = step { Some(*name) } else { None },
            );
        let mut vars: Vec<Key> = stored.iter().map(|it| it.0).chain(local).collect();
        vars.sort_unstable();

        for fact in definition.facts.iter() {
            if let FactKind::Var(key) = fact.kind {
                self.declared(key, &vars, &fact.span);
            }
        }
        let detached: Vec<&Node> = steps()
            .filter(|it| matches!(it.1, Step::Request { detached: true, .. }))
            .map(|it| it.0)
            .collect();
        for (node, step, sound) in steps() {
            let inside = |part: &Node| part.span.contains(&node.span);
            let immediate =
                IMMEDIATE.into_iter().find(|field| self.node.field(field).is_some_and(inside));
            let mut check = self.within(node);
            if let Some(field) =
                immediate.filter(|_| step.waits() && !detached.iter().any(|it| inside(it)))
            {
                check.error(&[], format!("steps in `{field}` cannot wait"));
            }
            if step.needs_ability() && definition.kind != Some(Kind::Ability) {
                check.error(&[], format!("{} works only in an ability", node.describe()));
            }
            check.step(step, sound, &vars);
            check.ranges(step);
        }
    }

    fn argument(&self, name: &str, position: usize) -> &'a Node {
        self.node.argument(name, position).unwrap_or(self.node)
    }

    fn ranges(&mut self, step: &Step) {
        let mut range = |name, position, value: &Option<Formula>, must_be, allowed| {
            self.range(self.argument(name, position), value.as_ref(), must_be, allowed);
        };
        match step {
            Step::Repeat { times, .. } => range("times", 0, times, "0 or more", |it| it >= 0.0),
            Step::Remove { stacks, .. } => range("stacks", 3, stacks, "1 or more", |it| it >= 1.0),
            Step::Montage { rate, .. } => range("rate", 2, rate, "above 0", |it| it > 0.0),
            Step::ForEach(selection) => {
                let (radius, cone, limit) = (&selection.radius, &selection.cone, &selection.limit);
                range("radius", 0, radius, "0 or more", |it| it >= 0.0);
                range("cone", 1, cone, "from 0 to 360 degrees", |it| (0.0..=360.0).contains(&it));
                range("limit", 5, limit, "1 or more", |it| it >= 1.0);
            }
            _ => {}
        }
    }

    fn declared(&mut self, key: Key, vars: &[Key], place: &crate::Span) {
        let library = self.library;
        if self.definition.sound
            && vars.binary_search(&key).is_err()
            && crate::Named::name(key, library).is_some()
        {
            let error =
                Diagnostic::error(place, format!("unknown variable `{}`", library.name(key)))
                    .with_help("declare it under `vars`, or with a `Let` step");
            self.suggest(error, library.name(key), vars.iter().map(|&var| library.name(var)));
        }
    }

    fn step(&mut self, step: &Step, sound: bool, vars: &[Key]) {
        let library = self.library;
        match step {
            Step::Apply { effect, with, .. } if sound => {
                let given: Vec<Key> = with.iter().map(|it| it.0).collect();
                self.applies(&["with"], *effect, &given);
                let read = library.effect(*effect).map_or(given.as_slice(), |it| &it.params);
                if let Some(extra) = given
                    .iter()
                    .find(|key| !read.contains(key))
                    .filter(|_| self.whole.flawless && read.iter().all(|it| given.contains(it)))
                {
                    self.warning(
                        &["with"],
                        format!(
                            "`{}` has no parameter `{}`",
                            library.name(*effect),
                            library.name(*extra)
                        ),
                    );
                }
            }
            Step::With { effects, .. } => {
                self.each("effects", effects, |check, &effect| check.applies(&[], effect, &[]))
            }
            Step::Montage { name, until: Some(notify), .. } if sound => {
                self.has_notify(&["until"], *name, *notify)
            }
            Step::WaitNotify { name }
                if sound
                    && self.whole.notifies.binary_search(name).is_err()
                    && self.whole.sound_montages.iter().all(|&sound| sound) =>
            {
                let (place, name) = (&self.argument("name", 0).span, library.name(*name));
                let known = self.whole.notifies.iter().map(|&key| library.name(key));
                let error = Diagnostic::error(place, format!("no montage has a notify `{name}`"));
                self.suggest(error, name, known);
            }
            Step::Set { var, of: None, .. } => {
                self.declared(*var, vars, &self.argument("var", 0).span)
            }
            Step::Set { var, of: Some(other), .. } => {
                let theirs = library.ability(*other).map(|it| it.vars.iter().map(|var| var.0));
                if let Some(theirs) = theirs.filter(|it| it.clone().all(|key| key != *var)) {
                    self.declared(*var, &Vec::from_iter(theirs), &self.argument("var", 0).span);
                }
            }
            Step::Repeat { times: None, r#while, steps } if sound && !steps.may_wait(library) => {
                let can_stop = r#while.as_ref().is_some_and(|it| it.as_constant().is_none())
                    && steps.any(library, &Step::changes_something);
                if !can_stop && !steps.any(library, &|step| matches!(step, Step::End)) {
                    let error = Diagnostic::error(
                        &self.node.span,
                        "this loop never waits, so it would never let time pass",
                    );
                    self.found.push(error.with_help("add a `Wait`, or give it `times`"));
                }
            }
            // In an effect, it stands for that instance.
            Step::Remove { effect: None, .. } if self.definition.kind == Some(Kind::Effect) => {}
            Step::Remove { effect: None, tags, .. }
            | Step::Activate { ability: None, tags, .. }
            | Step::Cancel { ability: None, tags, .. }
                if sound && tags.is_empty() =>
            {
                self.warning(&[], "this step names nothing, so it does nothing");
            }
            Step::Request { answered_by: Answerer::Owner, range: None, .. } if sound => {
                self.error(&["answered_by"], "a request that a client answers needs a `range`, or it could hit anyone anywhere");
            }
            Step::Custom(custom) => custom.check(self),
            _ => {}
        }
    }
}
