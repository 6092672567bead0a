//! Saves, hot reload, and moving an actor between worlds.

mod changes;
mod damage;
mod resume;

use std::sync::Arc;

use gas_core::{
    ActorId, Cast, Command, Expectation, Library, Loader, Reader, Source, Spawn, World,
};

const GAME: &str = include_str!("fixtures/game.ron");

fn loader() -> Loader {
    Loader::new().module(abilities_death::register)
}

/// The game's content, with each of these replacements made.
fn content(edits: &[(&str, &str)]) -> Arc<Library> {
    let edit = |text: String, &(old, new): &(&str, &str)| {
        assert!(text.contains(old), "the content has no {old}");
        text.replace(old, new)
    };
    loader().text("game.ron", edits.iter().fold(GAME.to_owned(), edit)).load().unwrap()
}

/// A world whose actors are addressed by name, as in a scenario.
struct Match(World);

impl Match {
    /// Ann is half-way through a cast at Bob, who is burning, mighty and poisoned. Cat is down.
    fn under_way() -> Self {
        let library = content(&[]);
        let mut world = World::new(library.clone(), 7);
        for (name, archetype) in
            [("ann", "Mage"), ("bob", "Mage"), ("cat", "Mage"), ("box", "Crate")]
        {
            world.spawn(Spawn::new(library.id(archetype).unwrap()).named(name)).unwrap();
        }
        let mut game = Self(world);
        game.play(r#"[
            Advance(100),
            Apply(effect: "Burn", from: "ann", to: "bob"), Apply(effect: "Might", to: "bob"), Apply(effect: "Poison", to: "bob"),
            Send(event: "Event.Turn", to: "bob"),
            Apply(effect: "Damage", from: "bob", to: "cat", with: { "amount": 100 }),
            Activate(who: "ann", ability: "Cast", target: "bob"),
            Advance(1),
        ]"#);
        game.0.take_events();
        game
    }

    fn cast(&self) -> Cast {
        self.0.view().actors().map(|actor| (actor.to_string(), actor.id())).collect()
    }

    fn id(&self, name: &str) -> ActorId {
        self.cast()[name]
    }

    fn read<T: serde::de::DeserializeOwned>(&self, ron: &str) -> T {
        Reader::new(self.0.library())
            .with_cast(&self.cast())
            .read(&Source::new("test", ron).parse().unwrap())
            .unwrap()
    }

    fn play(&mut self, commands: &str) {
        self.read::<Vec<Command>>(commands)
            .iter()
            .for_each(|command| self.0.execute(command).unwrap());
    }

    #[track_caller]
    fn expect(&self, condition: &str) {
        assert_eq!(
            self.read::<Expectation>(&format!("{condition:?}")).check(self.0.view()),
            Ok(())
        );
    }

    fn reload(&mut self, edits: &[(&str, &str)]) -> Vec<String> {
        self.0.reload(content(edits)).unwrap().iter().map(ToString::to_string).collect()
    }
}
