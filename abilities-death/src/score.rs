//! The kill record, the kill feed and the scoreboard.

use gas_core::{ActorData, ActorId, Context, Time, Visibility, WorldData};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::DeathEvent;
use crate::rules::Rules;

/// How many attackers are remembered for assists. The longest ago is forgotten first.
const ATTACKERS: usize = 16;

/// An actor's row on the scoreboard. It lasts through all its lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    /// Deaths of others that it downed or killed outright.
    pub kills: u32,
    /// Its own deaths.
    pub deaths: u32,
    /// How often it has downed another.
    pub downs: u32,
    /// How often it has revived another.
    pub revives: u32,
    /// How often it has finished another off.
    pub finishes: u32,
    /// Deaths that it helped with, as neither killer nor finisher.
    pub assists: u32,
}

impl ActorData for Score {
    const NAME: &'static str = "Score";
}

/// Who had a part in a death.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KillRecord {
    /// When the death started.
    pub at: Time,
    /// Who died.
    pub victim: ActorId,
    /// Who downed it, or killed it outright.
    pub killer: Option<ActorId>,
    /// Who finished it off.
    pub finisher: Option<ActorId>,
    /// Who else hit it within the assist window before it fell, or while it was down.
    pub assists: SmallVec<[ActorId; 4]>,
}

/// The latest kills, oldest first. Read it with [`View::world_data`](gas_core::View::world_data).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KillFeed(pub SmallVec<[KillRecord; 8]>);

impl WorldData for KillFeed {
    const NAME: &'static str = "KillFeed";
}

/// Who has hit an actor, and when last. The latest is last.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Attackers(SmallVec<[(ActorId, Time); 4]>);

impl ActorData for Attackers {
    const NAME: &'static str = "Attackers";
    const VISIBLE_TO: Visibility = Visibility::Server;
}

pub(crate) fn note_attacker(
    world: &mut Context<'_>,
    rules: &Rules,
    victim: ActorId,
    attacker: ActorId,
) {
    let (now, standing) =
        (world.now(), !world.actor(victim).is_ok_and(|it| it.has(rules.tags.status)));
    world.update(victim, |Attackers(attackers)| {
        attackers.retain(|&mut (other, at)| {
            other != attacker && !(standing && at + rules.assist_window < now)
        });
        attackers.drain(..attackers.len().saturating_sub(ATTACKERS - 1));
        attackers.push((attacker, now));
    });
}

/// Adds one to a count of whoever did something to another.
pub(crate) fn credit(
    world: &mut Context<'_>,
    to: Option<ActorId>,
    other: ActorId,
    count: fn(&mut Score) -> &mut u32,
) {
    if let Some(actor) = to.filter(|&it| it != other) {
        world.update(actor, |score: &mut Score| *count(score) = count(score).saturating_add(1));
    }
}

/// `fell` is when the victim was downed, or killed outright.
pub(crate) fn record_kill(
    world: &mut Context<'_>,
    rules: &Rules,
    victim: ActorId,
    killer: Option<ActorId>,
    finisher: Option<ActorId>,
    fell: Time,
) {
    let Attackers(attackers) = world.update(victim, std::mem::take);
    let helped = |&(actor, at): &(ActorId, Time)| {
        at + rules.assist_window >= fell && ![killer, finisher, Some(victim)].contains(&Some(actor))
    };
    let assists: SmallVec<_> = attackers.into_iter().filter(helped).map(|it| it.0).collect();
    world.update(victim, |score: &mut Score| score.deaths = score.deaths.saturating_add(1));
    credit(world, killer, victim, |score| &mut score.kills);
    credit(world, finisher, victim, |score| &mut score.finishes);
    assists
        .iter()
        .for_each(|&helper| credit(world, Some(helper), victim, |score| &mut score.assists));

    let record = KillRecord { at: world.now(), victim, killer, finisher, assists };
    world.update_world(|KillFeed(feed)| {
        let length = usize::from(rules.kill_feed_length);
        feed.drain(..feed.len().saturating_sub(length.saturating_sub(1)));
        feed.extend((length > 0).then(|| record.clone()));
    });
    world.report(victim, &DeathEvent::Killed(record));
}
