//! Whom `ForEach` goes through.

use super::step::{Centre, Selection};
use crate::formula::{Bindings, Env};
use crate::{ActorId, FormulaError, Pose, Scope};

impl Selection {
    /// The living actors that pass, nearest first.
    pub(super) fn choose(
        &self,
        scope: &Scope,
        env: &Env<'_>,
    ) -> Result<Vec<ActorId>, FormulaError> {
        let (view, Some(pose)) = (env.view, self.centre(scope, env)) else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        match (&self.radius, scope.aim().filter(|aim| !aim.actors.is_empty())) {
            (Some(radius), _) => view.actors_within(pose.position, env.number(radius)?, &mut found),
            (None, None) => found.extend(scope.target()),
            (None, Some(aim)) => {
                let distance = |actor| {
                    view.actor(actor).map_or(0.0, |it| it.position().distance(pose.position))
                };
                found.extend(&aim.actors);
                found.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)).then(a.cmp(&b)));
                found.dedup();
            }
        }
        let cone = self.cone.as_ref().map(|it| env.number(it)).transpose()?;
        let limit = self.limit.as_ref().map_or(Ok(u32::MAX), |it| env.count(it))? as usize;
        let mut kept = 0;
        for at in 0..found.len() {
            let Some(actor) =
                view.actor(found[at]).ok().filter(|it| it.is_living() && kept < limit)
            else {
                continue;
            };
            let attitude = self.attitudes.is_empty()
                || self.attitudes.contains(&view.attitude(scope.owner(), actor.id()));
            if attitude && cone.is_none_or(|angle| pose.faces(actor.position(), angle)) {
                let aimed = Env {
                    bindings: Bindings { target: Some(actor.id()), ..env.bindings },
                    ..env.clone()
                };
                let passes = aimed.allows(self.when.as_deref())?;
                env.dice.set(aimed.dice.get());
                found[kept] = actor.id();
                kept += usize::from(passes);
            }
        }
        found.truncate(kept);
        Ok(found)
    }

    /// A cone opens along the direction that was aimed in, or else the way that its centre faces.
    fn centre(&self, scope: &Scope, env: &Env<'_>) -> Option<Pose> {
        let pose_of = |actor: Option<ActorId>| {
            Some(env.view.state.actors.get_even_departed(actor?)?.avatar.pose)
        };
        let bindings = &scope.bindings;
        let pose = match self.around {
            Centre::Owner => pose_of(Some(bindings.owner))?,
            Centre::Target => pose_of(bindings.target)?,
            Centre::Source => pose_of(bindings.source)?,
            Centre::Instigator => pose_of(bindings.instigator)?,
            Centre::Point => match scope.aim().and_then(|aim| aim.point) {
                Some(position) => Pose { position, ..pose_of(Some(bindings.owner))? },
                None => pose_of(bindings.target)?,
            },
        };
        Some(Pose {
            facing: scope.aim().and_then(|aim| aim.direction).unwrap_or(pose.facing),
            ..pose
        })
    }
}
