use gas_tags::TagSet;

use crate::{ActorId, ActorRef, AttributeId, Context, Library};

/// Who and what is behind a change.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    /// Who caused it.
    pub instigator: Option<ActorId>,
    /// The tags of the causing effect, with any that were added on the way.
    pub tags: &'a TagSet,
}

impl Origin<'_> {
    /// A change with no tags.
    pub const fn by(instigator: Option<ActorId>) -> Self {
        static NO_TAGS: TagSet = TagSet::new();
        Self { instigator, tags: &NO_TAGS }
    }
}

/// A change to an attribute, as a hook sees it.
#[derive(Clone, Copy, Debug)]
pub struct AttributeChange<'a> {
    /// Whose attribute it is.
    pub actor: ActorId,
    /// Which one.
    pub attribute: AttributeId,
    /// The value before. Zero for a meta attribute.
    pub old: f64,
    /// The value after. For a meta attribute, the value that it was handed.
    pub new: f64,
    /// Who and what is behind it.
    pub origin: Origin<'a>,
}

/// Runs inside changes to some attributes, so that its work is done on a script's next line.
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait AttributeHook: Send + Sync + 'static {
    /// The attributes to hook. It is asked once, at load.
    fn attributes(&self, library: &Library) -> Vec<AttributeId>;

    /// Whether lasting modifiers on these attributes are load errors.
    fn base_only(&self) -> bool {
        false
    }

    /// Chooses the base that is about to be written, by any route. Bounds apply afterwards.
    fn limit(&self, actor: ActorRef<'_>, attribute: AttributeId, old: f64, new: f64) -> f64 {
        new
    }

    /// The current value has changed, or a meta attribute has been handed a value other than zero.
    fn changed(&self, world: &mut Context<'_>, change: &AttributeChange<'_>) {}
}
