use crate::Solver;
use crate::batsat::Batsat;
use crate::team::Team;
use crate::varisat::Varisat;

/// A choice of solver. All give the same verdicts; their models may differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// As [`Self::Cdcl`], but a search that lasts goes on in CaDiCaL.
    #[cfg(feature = "cadical")]
    Cadical,
    /// The solver of this crate.
    Cdcl,
    Batsat,
    Varisat,
}

impl Default for Backend {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl Backend {
    /// The fastest first.
    pub const ALL: &[Self] = &[
        #[cfg(feature = "cadical")]
        Self::Cadical,
        Self::Cdcl,
        Self::Batsat,
        Self::Varisat,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            #[cfg(feature = "cadical")]
            Self::Cadical => "cadical",
            Self::Cdcl => "cdcl",
            Self::Batsat => "batsat",
            Self::Varisat => "varisat",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|backend| backend.name() == name)
    }

    /// A solver with no variables and no clauses.
    pub fn solver(self) -> Box<dyn Solver> {
        match self {
            #[cfg(feature = "cadical")]
            Self::Cadical => Box::<crate::relay::Relay>::default(),
            Self::Cdcl => Box::<Team>::default(),
            Self::Batsat => Box::<Batsat>::default(),
            Self::Varisat => Box::<Varisat>::default(),
        }
    }
}

#[cfg(test)]
mod tests;
