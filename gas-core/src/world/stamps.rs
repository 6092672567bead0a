//! When an actor's sections were last written, and who must hear of it when they are.

use smallvec::SmallVec;

use super::clone_in_place;
use crate::lazy::{Empty, Lazy};
use crate::list::copy_over;
use crate::{ActorId, Revision, Sections};

/// Actors, sorted, each with some of its sections.
pub(super) type Links = SmallVec<[(ActorId, Sections); 2]>;

/// An index beside an actor's state. It is not saved, and plays no part in comparisons.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    /// The revision in which it was last opened for writing.
    latest: Revision,
    /// The sections that were written in it.
    written: Sections,
    /// The sections that anyone follows, or once did.
    followed: Sections,
    annex: Lazy<Annex>,
}

clone_in_place!(Watch { latest, written, followed, annex });

/// What an actor needs only once there are checkpoints, or conditions that follow it.
#[derive(Debug, Default)]
struct Annex {
    /// When each section was last written before [`Watch::latest`].
    earlier: [Revision; Sections::COUNT],
    followers: Links,
    follows: Links,
}

impl Annex {
    #[cold]
    fn notify(&self, section: Sections, unsettled: &mut Vec<ActorId>) {
        for &(follower, _) in self.followers.iter().filter(|it| it.1.intersects(section)) {
            if unsettled.last() != Some(&follower) {
                unsettled.push(follower);
            }
        }
    }
}

impl Empty for Annex {
    const EMPTY: &'static Self = &Self {
        earlier: [Revision(0); _],
        followers: Links::new_const(),
        follows: Links::new_const(),
    };
}

impl Clone for Annex {
    fn clone(&self) -> Self {
        Self { followers: self.followers.clone(), follows: self.follows.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.earlier = source.earlier;
        copy_over(&mut self.followers, &source.followers);
        copy_over(&mut self.follows, &source.follows);
    }
}

impl PartialEq for Watch {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Watch {
    pub fn written_at(revision: Revision) -> Self {
        Self { latest: revision, written: Sections::all(), ..Self::default() }
    }

    pub fn stamp_all(&mut self, revision: Revision) {
        (self.latest, self.written) = (revision, Sections::all());
    }

    #[inline]
    pub fn changed_since(&self, checkpoint: Revision) -> Sections {
        if self.latest <= checkpoint {
            return Sections::empty();
        }
        let earlier = self.annex.earlier.iter().rev();
        let bits = earlier.fold(0, |bits, &stamp| bits << 1 | u16::from(stamp > checkpoint));
        self.written | Sections::from_bits_retain(bits)
    }

    /// Makes this the revision of the writes that follow.
    #[inline(always)]
    pub fn catch_up(&mut self, revision: Revision) {
        if self.latest != revision {
            self.move_on(revision);
        }
    }

    #[inline(always)]
    pub fn write(&mut self, section: Sections, unsettled: &mut Vec<ActorId>) {
        self.written |= section;
        if self.followed.intersects(section) {
            self.annex.notify(section, unsettled);
        }
    }

    #[cold]
    fn move_on(&mut self, revision: Revision) {
        for (place, stamp) in self.annex.earlier.iter_mut().enumerate() {
            if self.written.bits() >> place & 1 == 1 {
                *stamp = self.latest;
            }
        }
        (self.latest, self.written) = (revision, Sections::empty());
    }

    /// What is kept apart from the actor, to preload.
    #[inline(always)]
    pub fn annex(&self) -> &impl Sized {
        &*self.annex
    }

    #[inline]
    pub fn is_followed(&self) -> bool {
        !self.followed.is_empty() || !self.annex.followers.is_empty()
    }

    #[inline]
    pub(super) fn follows(&self) -> &[(ActorId, Sections)] {
        &self.annex.follows
    }

    pub(super) fn follow(&mut self, followed: &[(ActorId, Sections)]) {
        copy_over(&mut self.annex.follows, followed);
    }

    /// Notes which sections an actor follows, or that it no longer does.
    pub(super) fn set_follower(&mut self, follower: ActorId, sections: Option<Sections>) {
        let followers = &mut self.annex.followers;
        match (followers.binary_search_by_key(&follower, |it| it.0), sections) {
            (Ok(at), Some(sections)) => followers[at].1 = sections,
            (Err(at), Some(sections)) => followers.insert(at, (follower, sections)),
            (Ok(at), None) => drop(followers.remove(at)),
            (Err(_), None) => {}
        }
        self.followed = match followers.is_empty() {
            true => Sections::empty(),
            false => self.followed | sections.unwrap_or_default(),
        };
    }
}
