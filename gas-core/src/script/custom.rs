use serde::de::DeserializeOwned;

use crate::read::Session;
use crate::{Check, Context, FormulaError, Node, Registry, Scope};

/// A step of a game's own. The implementing type is its config, read from `Name(..)`.
///
/// ```
/// use gas_core::{Context, CustomStep, Formula, FormulaError, Pose, Scope, Vec3};
///
/// #[derive(serde::Deserialize)]
/// struct Lift { metres: Formula }
///
/// impl CustomStep for Lift {
///     const NAME: &'static str = "Lift";
///
///     fn run(&self, world: &mut Context<'_>, scope: &mut Scope) -> Result<(), FormulaError> {
///         let up = Vec3::new(0.0, 0.0, world.view().evaluate(&self.metres, scope)?);
///         if let Ok(pose) = world.actor(scope.owner()).map(|actor| actor.pose()) {
///             let _ = world.set_pose(scope.owner(), Pose { position: pose.position + up, ..pose });
///         }
///         Ok(())
///     }
/// }
/// ```
pub trait CustomStep: DeserializeOwned + Send + Sync + 'static {
    /// How files spell it.
    const NAME: &'static str;

    /// Takes the step. An error is reported as a fault, and stops the script.
    fn run(&self, world: &mut Context<'_>, scope: &mut Scope) -> Result<(), FormulaError>;

    /// Reports mistakes in the config at load.
    #[expect(unused_variables, reason = "the name documents the hook")]
    fn check(&self, check: &mut Check<'_>) {}
}

pub(crate) trait ErasedStep: Send + Sync {
    fn run(&self, world: &mut Context<'_>, scope: &mut Scope) -> Result<(), FormulaError>;
    fn check(&self, check: &mut Check<'_>);
}

impl<S: CustomStep> ErasedStep for S {
    fn run(&self, world: &mut Context<'_>, scope: &mut Scope) -> Result<(), FormulaError> {
        CustomStep::run(self, world, scope)
    }

    fn check(&self, check: &mut Check<'_>) {
        CustomStep::check(self, check);
    }
}

pub(crate) struct StepEntry {
    pub name: &'static str,
    pub read: fn(&Session<'_>, &Node) -> Option<Box<dyn ErasedStep>>,
}

impl Registry {
    /// Adds a step to every step list.
    pub fn step<S: CustomStep>(&mut self) -> &mut Self {
        self.claim("step", S::NAME);
        let read = |session: &Session<'_>, node: &Node| {
            Some(Box::new(session.read_arguments::<S>(node)?) as Box<dyn ErasedStep>)
        };
        self.steps.push(StepEntry { name: S::NAME, read });
        self
    }
}
