use smallscope_core::{Diagnostic, Span};

/// Why a file cannot be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It is not Go.
    Invalid(Diagnostic),
    /// It may be Go, but is outside the subset.
    Unsupported(Diagnostic),
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub(crate) fn invalid(span: Span, message: impl Into<String>) -> Self {
        Self::Invalid(Diagnostic::new(span, message))
    }

    pub(crate) fn unsupported(span: Span, construct: &str) -> Self {
        Self::Unsupported(Diagnostic::new(span, format!("{construct} is not supported")))
    }

    /// Something that is needed is not on this machine.
    pub(crate) fn missing(span: Span, message: String) -> Self {
        Self::Unsupported(Diagnostic::new(span, message))
    }

    /// The same fault, placed elsewhere.
    pub(crate) fn at(mut self, span: Span) -> Self {
        let (Self::Invalid(diagnostic) | Self::Unsupported(diagnostic)) = &mut self;
        diagnostic.span = span;
        self
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(diagnostic)
    }
}
