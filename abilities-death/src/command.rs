//! The commands, for [`World::run`](gas_core::World::run) and for scenarios.

use gas_core::{AbilityId, ActorId, Context, ModuleCommand, Registry};
use serde::{Deserialize, Serialize};

use crate::{DeathError, death, downed, interaction, respawn};

macro_rules! commands {
    ($(
        $(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }
        from $sender:expr, cheat $cheat:literal, |$world:ident| $run:expr;
    )*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type),* }

            impl ModuleCommand for $name {
                const NAME: &'static str = stringify!($name);
                const CHEAT: bool = $cheat;
                type Error = DeathError;

                #[allow(unused_variables, reason = "not every field decides something")]
                fn run(self, $world: &mut Context<'_>) -> Result<(), DeathError> {
                    let Self { $($field),* } = self;
                    $run
                }

                #[allow(unused_variables, reason = "only one field is the sender")]
                fn sender(&self) -> Option<ActorId> {
                    let Self { $($field),* } = *self;
                    $sender
                }
            }
        )*

        pub(crate) fn register(registry: &mut Registry) {
            $(registry.command::<$name>();)*
        }
    };
}

fn exists(world: &Context<'_>, actor: Option<ActorId>) -> Result<(), DeathError> {
    Ok(actor.map(|it| world.actor(it)).transpose().map(drop)?)
}

fn yes() -> bool {
    true
}

commands! {
    /// Takes an option that a downed actor offers. One with a `hold` goes on until it completes or is stopped.
    Interact {
        /// Who acts.
        who: ActorId,
        /// Who is down.
        target: ActorId,
        /// One of the target's `options`.
        option: AbilityId,
    } from Some(who), cheat false, |world| interaction::interact(world, who, target, option);

    /// Lets go of the interaction that is being held, if any.
    StopInteracting {
        /// Who was holding it.
        who: ActorId,
    } from Some(who), cheat false, |world| interaction::stop(world, who);

    /// The server's own revive, which skips range and attitude.
    Revive {
        /// Who is down.
        who: ActorId,
        /// Who gets the credit.
        by: Option<ActorId>,
    } from None, cheat false, |world| exists(world, by).and_then(|()| downed::revive(world, who, by));

    /// The server's own finish-off, which skips range and attitude.
    FinishOff {
        /// Who is down.
        who: ActorId,
        /// Who gets the credit.
        by: Option<ActorId>,
    } from None, cheat false, |world| exists(world, by).and_then(|()| downed::finish_off(world, who, by));

    /// Bleeds out at once, if the downed ability has `give_up`.
    GiveUp {
        /// Who is down.
        who: ActorId,
    } from Some(who), cheat false, |world| downed::give_up(world, who);

    /// Answers the respawn prompt. Either answer respawns.
    AnswerPrompt {
        /// Who was prompted.
        who: ActorId,
        /// False for a dismissal, which is held if it comes before the button delay is over.
        #[serde(default = "yes")]
        confirmed: bool,
    } from Some(who), cheat false, |world| respawn::answer_prompt(world, who, confirmed);

    /// Respawns an actor now, dead or alive. A server takes it from a client only with cheats on.
    ForceRespawn {
        /// Who respawns.
        who: ActorId,
    } from Some(who), cheat true, |world| respawn::respawn(world, who);

    /// Says that the intro is over, so that the loadout can finish.
    FinishIntro {
        /// Whose intro it was.
        who: ActorId,
    } from Some(who), cheat false, |world| respawn::finish_intro(world, who);

    /// Swaps to another carried weapon.
    Equip {
        /// Who swaps.
        who: ActorId,
        /// The weapon's place in the loadout, from 0.
        slot: u32,
    } from Some(who), cheat false, |world| respawn::swap_weapon(world, who, slot);

    /// Switches the ragdoll cue on or off.
    SetRagdoll {
        /// Whose avatar it is.
        who: ActorId,
        /// Whether it is a ragdoll from now on.
        #[serde(default = "yes")]
        on: bool,
    } from None, cheat false, |world| death::set_ragdoll(world, who, on);
}
