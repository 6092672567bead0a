//! Asking actors about their tags. Each is asked sixteen questions in its turn.

use gas_core::{ActorRef, TagQuery};

use super::{Stage, basics};
use crate::Workload;
use crate::plan::tags;

/// Whether an actor holds a tag below a parent.
pub fn has_tag(actors: usize) -> Box<dyn Workload> {
    let stage = tagged(actors);
    let parents = tags::parents().map(|name| stage.id(&name)).collect();
    asking(stage, parents, |actor, &tag| actor.has(tag), tags::parents_held)
}

/// Whether it holds all of two tags, any of three and none of two.
pub fn tag_query(actors: usize) -> Box<dyn Workload> {
    let stage = tagged(actors);
    let query = |at| {
        let [all, any, none] =
            tags::query(at).map(|names| names.into_iter().map(|name| stage.id(&name)));
        TagQuery::All(vec![TagQuery::all(all), TagQuery::any(any), TagQuery::none(none)])
    };
    let queries = (0..16).map(query).collect();
    asking(stage, queries, |actor, query| query.matches(actor.tags()), tags::queries_met)
}

fn tagged(actors: usize) -> Stage {
    let declared = format!("(tags: {:?})", Vec::from_iter(tags::names()));
    let mut stage = Stage::new(basics().text("tags.ron", declared), "Dummy", actors);
    for (at, actor) in stage.turns.all.clone().into_iter().enumerate() {
        for name in tags::held_by(at) {
            stage.world.add_tag(actor, stage.id(&name)).unwrap();
        }
    }
    stage
}

fn asking<Q: 'static>(
    stage: Stage,
    questions: Vec<Q>,
    ask: impl Fn(ActorRef<'_>, &Q) -> bool + 'static,
    expected: fn(usize) -> usize,
) -> Box<dyn Workload> {
    let mut answers = tags::Answers::new(stage.turns.all.len(), expected);
    stage.workload(
        move |Stage { world, turns, .. }| {
            let asked = turns.take(|actor, _| {
                let actor = world.actor(actor).unwrap();
                answers.check(questions.iter().filter(|question| ask(actor, question)).count());
            });
            asked * questions.len() as u64
        },
        |stage| assert!(stage.turns.taken > 0),
    )
}
