use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// The promise that a soak found broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Broken {
    /// Nothing panics.
    #[error("a panic")]
    Panic,
    /// The runtime's own invariants hold.
    #[error("the runtime's state is unsound")]
    Runtime,
    /// The invariants given to [`Soak::invariant`](super::Soak::invariant) hold.
    #[error("an invariant does not hold")]
    Invariant,
    /// The same commands give the same result, however time is sliced.
    #[error("a second world, given the same commands and time in smaller steps, differs")]
    Determinism,
    /// A loaded save continues as the original does.
    #[error("a world that was saved and loaded differs")]
    Save,
    /// Once traffic has settled, each client has what the server has for it.
    #[error("a client does not come to agree with the server")]
    Clients,
    /// The content has no run-time fault.
    #[error("the content has a fault")]
    Content,
}

/// Something that must never happen.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{broken}: {detail}")]
pub struct Finding {
    /// Its kind.
    pub broken: Broken,
    /// What was seen.
    pub detail: String,
}

impl Finding {
    pub(super) fn new(broken: Broken, detail: impl Into<String>) -> Self {
        Self { broken, detail: detail.into() }
    }
}

thread_local! {
    /// While this thread is inside `catching`, what its panic said.
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Turns a panic into a finding. It is not printed, as shrinking repeats it hundreds of times.
pub(super) fn catching<T>(work: impl FnOnce() -> Result<T, Finding>) -> Result<T, Finding> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            let said = format!("{} at {place}", panic.payload_as_str().unwrap_or("no message"));
            let keep = |caught: &RefCell<Option<String>>| {
                caught.borrow_mut().as_mut().map(|it| *it = said)
            };
            if !matches!(CAUGHT.try_with(keep), Ok(Some(()))) {
                earlier(panic);
            }
        }));
    });
    let outer = CAUGHT.replace(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let said = CAUGHT.replace(outer).unwrap_or_default();
    outcome.unwrap_or_else(|_| Err(Finding::new(Broken::Panic, said)))
}
