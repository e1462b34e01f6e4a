//! The names of the kinds of change.

macro_rules! operators {
    ($($variant:ident $name:literal $description:literal,)*) => {
        /// In the order in which they are tried. BeAFix's come first, by how often its published repairs use them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Operator {
            $(#[doc = $description] $variant,)*
        }

        impl Operator {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn description(self) -> &'static str {
                match self {
                    $(Self::$variant => $description,)*
                }
            }
        }
    };
}

operators! {
    ExtendJoin "JEE" "replace an expression by a join or a name",
    InsertUnary "RUOI" "add a transpose or a closure",
    ReplaceName "VCR" "replace a name",
    KeepOperand "BES" "keep one operand",
    AddSet "SSE" "add a set",
    ReplaceQuantifier "QTOR" "change a quantifier",
    Negate "CUOI" "negate a formula",
    SubtractSet "SSS" "subtract a set",
    ReplaceJoinOperand "JER" "replace one side of a join",
    ReplaceConnective "COR" "change a connective",
    ReplaceSetOperator "BESOR" "change a set operator",
    ReplaceUnary "RUOR" "change a transpose or a closure",
    DeleteUnary "RUOD" "drop a transpose or a closure",
    ReplaceMultiplicity "MOR" "change a multiplicity",
    SwapEqualityAndInclusion "EMOR" "exchange `=` and `in`",
    GuardNonEmpty "NESE" "require a formula only of non-empty values",
    ReplaceComparison "ROR" "change a comparison",
    ShortenJoin "JES" "shorten a join",
    ReplaceArithmetic "AORB" "change an arithmetic operator",
    DeleteTemporal "TOD" "drop a temporal operator",
    ReplaceTemporal "TOR" "change a temporal operator",
    AddTemporal "TOI" "add a temporal operator",
    TogglePrime "PRIME" "add or drop a prime",
    SwapOperands "SWAP" "swap two operands",
    SwapQuantifiers "QSWAP" "swap two quantifiers",
    SplitQuantifier "QSPLIT" "give a variable a quantifier of its own",
    AddQuantifier "QADD" "quantify over a set",
    DeleteQuantifier "QDEL" "drop a quantifier",
    ToggleDisjoint "DISJ" "add or drop `disj`",
    KeepPart "PART" "keep only a part",
    DeleteMember "DROP" "drop a conjunct or a disjunct",
    Restrict "NARROW" "narrow to a set",
    JoinStep "STEP" "join one more step",
    ReplaceTest "TEST" "test the same values in another way",
    ReplaceConstant "CONST" "use another constant",
    AddFrame "FRAME" "add a frame condition",
    AddInitial "INIT" "say how something starts",
    AddCall "CALL" "call a predicate",
    AddGuard "GUARD" "add a condition",
    AddProperty "PROPERTY" "state a property of a relation",
    ChangeDeclaration "DECL" "change a declaration",
    FillHole "FILL" "replace a part by a new expression",
    AddConjunct "AND" "add a conjunct",
    AddDisjunct "OR" "allow another case",
    Rewrite "REWRITE" "write the expression anew",
}

impl Operator {
    pub(crate) fn adds_conjunct(self) -> bool {
        matches!(
            self,
            Self::AddFrame | Self::AddInitial | Self::AddCall | Self::AddGuard | Self::AddProperty | Self::AddConjunct
        )
    }
}
