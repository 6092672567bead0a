//! Unreal's tag containers, in their counted form. They are held in a plain list, not looked up in Bevy.

use bevy_gameplay_tag::{
    GameplayTag, GameplayTagContainer, GameplayTagCountContainer, GameplayTagQuery,
    GameplayTagQueryExpression, GameplayTagsManager, GameplayTagsSettings,
};
use serde_json::json;
use slim_bevy::prelude::{FromWorld, World};

use crate::Workload;
use crate::plan::{Turns, tags};

pub const NAME: &str = "bevy_gameplay_tag 0.2";

pub fn has_tag(actors: usize) -> Box<dyn Workload> {
    let parents = |_: &_| tags::parents().map(|name| GameplayTag::new(&name)).collect();
    asking(actors, parents, |held, tag| held.has_matching_gameplay_tag(tag), tags::parents_held)
}

pub fn tag_query(actors: usize) -> Box<dyn Workload> {
    let queries = |manager: &GameplayTagsManager| {
        let container = |names: Vec<String>| {
            let mut container = GameplayTagContainer::new();
            names.iter().for_each(|name| container.add_tag(GameplayTag::new(name), manager));
            container
        };
        let query = |at| {
            let [all, any, none] = tags::query(at).map(container);
            let mut parts = [(); 3].map(|()| GameplayTagQueryExpression::new());
            parts[0].all_tags_match().add_tags(&all);
            parts[1].any_tags_match().add_tags(&any);
            parts[2].no_tags_match().add_tags(&none);
            let (mut root, mut query) =
                (GameplayTagQueryExpression::new(), GameplayTagQuery::new());
            parts.into_iter().for_each(|part| _ = root.all_expr_match().add_expr(part));
            query.build(root);
            query
        };
        (0..16).map(query).collect()
    };
    asking(actors, queries, |held, query| query.matches(&held.explicit_tags), tags::queries_met)
}

struct Asking<Q, F> {
    held: Vec<GameplayTagCountContainer>,
    turns: Turns<usize>,
    questions: Vec<Q>,
    ask: F,
    answers: tags::Answers,
}

fn asking<Q: 'static>(
    actors: usize,
    questions: impl Fn(&GameplayTagsManager) -> Vec<Q>,
    ask: impl Fn(&GameplayTagCountContainer, &Q) -> bool + 'static,
    expected: fn(usize) -> usize,
) -> Box<dyn Workload> {
    let table = tags::names().map(|name| json!({ "tag_name": name, "description": "" }));
    let json_data = serde_json::Value::from_iter(table).to_string();
    let mut world = World::new();
    world.insert_resource(GameplayTagsSettings { json_data, data_path: None });
    let manager = GameplayTagsManager::from_world(&mut world);

    let turns = Turns::new(0..actors);
    let mut held = Vec::from_iter((0..actors).map(|_| GameplayTagCountContainer::new()));
    for (at, &actor) in turns.all.iter().enumerate() {
        let entity = world.spawn_empty().id();
        for tag in tags::held_by(at).iter().map(|name| GameplayTag::new(name)) {
            held[actor].update_tag_count(&tag, 1, &manager, &mut world.commands(), entity);
        }
        world.flush();
    }
    let answers = tags::Answers::new(actors, expected);
    Box::new(Asking { held, turns, questions: questions(&manager), ask, answers })
}

impl<Q, F: Fn(&GameplayTagCountContainer, &Q) -> bool> Workload for Asking<Q, F> {
    fn tick(&mut self) -> u64 {
        let Self { held, turns, questions, ask, answers } = self;
        let asked = turns.take(|actor, _| {
            answers.check(questions.iter().filter(|question| ask(&held[actor], question)).count());
        });
        asked * questions.len() as u64
    }

    fn check(&mut self) {
        assert!(self.turns.taken > 0);
    }
}
