//! Loading and reloading after the content has changed.

use super::Match;

#[test]
fn added_content_changes_nothing_but_the_ids() {
    let mut game = Match::under_way();
    let digest = game.0.view().digest();
    let added = [
        ("effects: {", r#"effects: { "Acid": (on_apply: [Let("x", 1)]),"#),
        ("tags: [\"State.Burning\", ", "tags: [\"A.B\", \"State.Burning\", "),
    ];
    assert_eq!(game.reload(&added), [""; 0]);
    assert_eq!(game.0.view().digest(), digest);
    game.play("[Advance(1)]");
    game.expect("instances(bob, Burn) == 2");
}

#[test]
fn a_redirect_keeps_what_was_renamed_running() {
    let mut game = Match::under_way();
    let renamed = [
        ("\"Cast\"", "\"Zap\""),
        ("\"Might\"", "\"Anger\""),
        ("archetypes: {", r#"redirects: { "Cast": "Zap", "Might": "Anger" }, archetypes: {"#),
    ];
    assert_eq!(game.reload(&renamed), [""; 0]);
    game.expect("active(ann, Zap) and cooldown(ann, Zap) == 4 and remaining(bob, Anger) == 19");
    game.play("[Advance(1)]");
    game.expect("instances(bob, Burn) == 2");
}

#[test]
fn a_removed_effect_takes_its_modifiers_along_and_is_reported() {
    let mut game = Match::under_way();
    assert_eq!(game.reload(&[("\"Might\"", "\"Other\"")]), ["the effect `Might` is gone"]);
    game.expect("bob.Power == 10");
}

#[test]
fn a_changed_effect_keeps_its_time_and_takes_the_new_numbers_and_tags() {
    let mut game = Match::under_way();
    assert_eq!(
        game.reload(&[(
            r#"[Add("Power", 5)]"#,
            r#"[Percent("Mana", 50)], grants_tags: ["State.Casting"]"#
        )]),
        [""; 0]
    );
    game.expect("bob.Power == 10 and bob.Mana == 150 and bob has State.Casting and remaining(bob, Might) == 19");
}

#[test]
fn an_effect_that_can_no_longer_last_is_removed() {
    let mut game = Match::under_way();
    assert_eq!(
        game.reload(&[("duration: 20, ", "")]),
        ["`Might` has changed, and was removed from #2"]
    );
    game.expect("bob.Power == 10");
}

#[test]
fn a_changed_ability_is_cancelled_and_keeps_its_cooldown() {
    let mut game = Match::under_way();
    assert!(
        game.reload(&[("Wait(2)", "Wait(3)")])
            .contains(&"`Cast` has changed, and was cancelled on #1".to_owned())
    );
    game.expect("not active(ann, Cast) and not ann has State.Casting and cooldown(ann, Cast) == 4");
}

#[test]
fn a_changed_archetype_reaches_actors_that_are_alive() {
    let mut game = Match::under_way();
    game.reload(&[
        (r#"["Vitals"])"#, r#"["Vitals", "Caster"], abilities: ["Cast"], effects: ["Might"])"#),
        (r#"["Cast", "GoDown"]"#, r#"["GoDown"]"#),
    ]);
    game.expect("granted(box, Cast) and box.Power == 10 and not granted(ann, Cast) and not active(ann, Cast)");
}

#[test]
fn an_actor_goes_with_its_archetype() {
    let mut game = Match::under_way();
    let gone = game.id("box");
    assert_eq!(
        game.reload(&[("\"Crate\"", "\"Barrel\"")]),
        ["the archetype `Crate` is gone", "the actor #4 is gone with its archetype"]
    );
    assert!(game.0.actor(gone).is_err());
}

#[test]
fn nobody_stays_down_under_an_ability_that_is_gone() {
    let mut game = Match::under_way();
    game.reload(&[("\"GoDown\"", "\"Fall\"")]);
    game.expect(
        "alive(cat) and cat.Health == 100 and not cat has Status.Death and granted(cat, Fall)",
    );
}

#[test]
fn a_running_effect_gives_the_abilities_and_cues_that_it_now_lists() {
    let mut game = Match::under_way();
    game.play(r#"[Apply(effect: "Might", to: "box")]"#);
    let cue = ("tags: [\"State.Burning\", ", "tags: [\"GameplayCue.Glow\", \"State.Burning\", ");
    let gifts = (
        "duration: 20,",
        r#"duration: 20, grants_abilities: ["Cast"], cues: ["GameplayCue.Glow"],"#,
    );
    game.reload(&[cue, gifts]);
    game.expect("granted(box, Cast) and cue(box, GameplayCue.Glow)");
    game.play(r#"[Activate(who: "bob", ability: "Cast", target: "ann")]"#);
    game.0.take_events();
    game.reload(&[cue, gifts, ("base: 10)", "base: 11)")]);
    assert_eq!(game.0.events(), [], "what it still lists is left alone");
    game.reload(&[cue]);
    game.expect("not granted(box, Cast) and not cue(box, GameplayCue.Glow)");
}

#[test]
fn an_effect_that_has_lost_its_condition_is_no_longer_inhibited() {
    let mut game = Match::under_way();
    game.reload(&[("duration: 20,", r#"duration: 20, active_while: "self.Mana < 0","#)]);
    game.expect("bob.Power == 10");
    game.reload(&[]);
    game.expect("bob.Power == 15");
}

#[test]
fn an_effect_that_now_counts_turns_does_not_take_its_seconds_for_turns() {
    let mut game = Match::under_way();
    assert_eq!(
        game.reload(&[("duration: 20,", r#"duration: 20, clock: "Event.Turn","#)]),
        ["`Might` has changed, and was removed from #2"]
    );
}

#[test]
fn a_cooldown_runs_on_when_it_becomes_shared() {
    let mut game = Match::under_way();
    game.reload(&[
        ("tags: [\"State.Burning\", ", "tags: [\"Cooldown.Spell\", \"State.Burning\", "),
        ("cooldown: 5,", r#"cooldown: 5, cooldown_tag: "Cooldown.Spell","#),
    ]);
    game.expect("cooldown(ann, Cast) == 4 and ann has Cooldown.Spell");
}

#[test]
fn an_attribute_goes_when_no_set_of_the_actor_has_it_any_more() {
    let mut game = Match::under_way();
    game.reload(&[(r#"["Vitals", "Caster"]"#, r#"["Vitals"]"#)]);
    let mana = game.0.library().id("Mana").unwrap();
    assert_eq!(game.0.actor(game.id("ann")).unwrap().attribute(mana), None);
}
