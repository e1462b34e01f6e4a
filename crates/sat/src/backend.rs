use crate::Solver;
use crate::batsat::Batsat;
use crate::team::Team;
use crate::varisat::Varisat;

/// A choice of solver. All give the same verdicts; their models may differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// The solver of this crate.
    #[default]
    Cdcl,
    Batsat,
    Varisat,
}

impl Backend {
    pub const ALL: [Self; 3] = [Self::Cdcl, Self::Batsat, Self::Varisat];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Cdcl => "cdcl",
            Self::Batsat => "batsat",
            Self::Varisat => "varisat",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|backend| backend.name() == name)
    }

    /// A solver with no variables and no clauses.
    pub fn solver(self) -> Box<dyn Solver> {
        match self {
            Self::Cdcl => Box::<Team>::default(),
            Self::Batsat => Box::<Batsat>::default(),
            Self::Varisat => Box::<Varisat>::default(),
        }
    }
}

#[cfg(test)]
mod tests;
