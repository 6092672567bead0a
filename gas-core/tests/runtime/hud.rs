//! What a HUD reads, and why something was refused.

use gas_core::{
    ApplyError, Cooldown, FormulaError, Operation, PressOutcome, Reason, Resource, Sections,
};

use crate::game::{Game, ability, at, id, secs, spec};

#[test]
fn a_refusal_carries_every_reason() {
    let mut game = Game::new();
    game.world.add_tag(game.ann, id("State.Armed")).unwrap();
    game.cast("Bolt");
    game.wait(0.5);
    game.cast("Guard");
    game.give("Stun");
    let expected = [
        Reason::BlockedByTag(id("State.Stunned")),
        Reason::AlreadyActive,
        Reason::BlockedByAbility { ability: id("Guard"), tag: id("Ability.Spell") },
        Reason::Cooldown { remaining: secs(3.5) },
        Reason::Cost { resource: Resource::Attribute(id("Mana")), needs: 60.0, has: 40.0 },
    ];
    let asked = game.ann().can_activate(ability("Bolt")).unwrap_err();
    assert_eq!(asked.reasons(), expected);
    assert_eq!(game.world.activate(game.ann, ability("Bolt")), Err(asked));
}

#[test]
fn a_refused_activation_writes_and_reports_nothing() {
    let mut game = Game::new();
    let before = game.world.checkpoint();
    let refusal = game.world.activate(game.ann, ability("Bolt")).unwrap_err();
    assert_eq!(refusal.reasons(), [Reason::MissingTag(id("State.Armed"))]);
    assert_eq!(game.world.view().narrate(&refusal), "it requires State.Armed");
    assert_eq!(game.ann().changed_since(before), Sections::empty());
    assert_eq!(game.world.events(), []);
}

#[test]
fn a_refused_effect_says_why() {
    let mut game = Game::new();
    let missing = FormulaError::MissingParameter(id("share"));
    assert_eq!(game.world.apply_effect(game.ann, &spec("Spark")), Err(missing.into()));
    let endless = spec("Spark").with(id("share"), f64::NAN);
    assert_eq!(game.world.apply_effect(game.ann, &endless), Err(FormulaError::NotFinite.into()));
    game.give("Burn");
    game.give("Burn");
    assert_eq!(game.world.apply_effect(game.ann, &spec("Burn")), Err(ApplyError::StackFull));
    game.give("Fireproof");
    let immune = ApplyError::Immune(id("Fireproof"));
    assert_eq!(game.world.apply_effect(game.ann, &spec("Burn")), Err(immune));
}

#[test]
fn a_press_says_what_came_of_it() {
    let mut game = Game::new();
    let mut press = |input| game.world.press(game.ann, id(input), None).unwrap();
    assert_eq!(press("Input.Unused"), PressOutcome::Unbound);
    assert!(matches!(press("Input.Fire"), PressOutcome::Activated(_)));
    let cooling = Reason::Cooldown { remaining: secs(0.35) };
    assert_eq!(press("Input.Fire"), PressOutcome::Refused(cooling.into()));
    assert_eq!(game.ann().bound_to(id("Input.Fire")), Some(ability("Fire")));
}

#[test]
fn a_cooldown_has_a_start_an_end_and_charges() {
    let mut game = Game::new();
    game.wait(1.0);
    game.cast("Dash");
    game.cast("Dash");
    game.wait(1.0);
    let recharging = Some((at(1.0), at(5.0)));
    let empty = Cooldown { remaining: secs(3.0), charges: 0, capacity: 2, recharging };
    assert_eq!(game.ann().cooldown(id("Dash")), empty);
    game.wait(4.0);
    let recharging = Some((at(5.0), at(9.0)));
    let half = Cooldown { remaining: secs(0.0), charges: 1, capacity: 2, recharging };
    assert_eq!(game.ann().cooldown(id("Dash")), half);
}

#[test]
fn an_effect_has_a_start_an_end_stacks_and_variables() {
    let mut game = Game::new();
    game.wait(1.0);
    let burn = game.give("Burn");
    game.wait(0.5);
    assert_eq!(game.give("Burn"), burn);
    let boots = game.give("Boots");
    let [burn, boots] = [burn, boots].map(|it| game.world.view().effect(it).unwrap());
    assert_eq!((burn.started(), burn.ends(), burn.stacks()), (at(1.0), Some(at(4.5)), 2));
    assert_eq!((burn.source(), burn.var(id("fuel"))), (Some(game.bob), Some(7.0)));
    assert_eq!((boots.ends(), boots.remaining()), (None, None));
}

#[test]
fn a_tooltip_reads_values_prices_and_ui_data() {
    #[derive(serde::Deserialize)]
    struct Ui {
        icon: String,
    }
    let mut game = Game::new();
    game.give("Empower");
    game.give("Focus");
    let (ann, bolt, library) = (game.ann(), id("Bolt"), game.world.library());
    assert_eq!(ann.values(bolt).get(id("damage")), Some(61.0));
    assert_eq!(ann.costs(bolt), [(Resource::Attribute(id("Mana")), 30.0)]);
    assert_eq!(ann.cooldown_length(bolt), secs(3.0));
    let ui = [library.ability(bolt).unwrap().ui(), library.effect(id("Burn")).unwrap().ui()];
    assert_eq!(ui.map(|it| it.unwrap().parse::<Ui>().unwrap().icon), ["bolt.png", "flame.png"]);
}

#[test]
fn a_value_is_explained_by_its_modifiers_and_their_sources() {
    let mut game = Game::new();
    let handles = ["Sprint", "Sprint", "Boots", "Chill", "Frost"].map(|it| game.give(it));
    let why = game.ann().explain(id("Speed")).unwrap();
    assert_eq!((why.base, why.current, why.max), (20.0, 42.0, Some(50.0)));
    let last = why.modifiers.last().unwrap();
    assert_eq!((last.handle, last.operation, last.magnitude), (handles[0], Operation::Add, 27.0));
    assert_eq!(
        game.world.view().narrate(&why),
        "Speed is 42: base 20, Add 10 from Boots by bob, Percent -20 from Chill by bob (does not count), \
         Percent -50 from Frost by bob, Add 27 in channel 1 from Sprint by bob, at least 0, at most 50"
    );
}
