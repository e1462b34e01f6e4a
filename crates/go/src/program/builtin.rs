//! What the machine does itself, and no op stands for.

/// What a step of the library does, atomically, to its owner. A plain access to that word races with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    Reads,
    Writes,
    /// Raises a WaitGroup's counter.
    Enlists,
    /// Begins to wait for it.
    Joins,
}

/// Those from `Panic` on are declared, and described, in the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Equal,
    Implements,
    FailAssertion,
    MakeSlice,
    /// A slice, then its low, high and maximum bounds.
    Reslice,
    Append,
    Copy,
    StringLength,
    StringByte,
    Substring,
    /// The rune at an index, and the index of the next.
    DecodeRune,
    MakeMap,
    MapLength,
    MapGet,
    MapSet,
    MapDelete,
    MapClear,
    MapClone,
    /// Removes the entry at an index, and gives its key.
    MapTake,
    MakeChannel,
    ChannelLength,
    ChannelCapacity,
    Close,
    /// Whether a variable of the toolchain's is to be initialised, and the use of one, which shows that it is.
    IsDemanded,
    Demand,
    Panic,
    Recover,
    Step(Claim),
    Release,
    Acquired,
    MayBeEarly,
    Await(Claim),
    Choose,
    Assume,
    IsNeeded,
    IsKnown,
    FixSeed,
    Guess,
    StandIn,
    Unmarked,
    MarkedAs,
    Hurries,
    Sampled,
    Input,
    MostArguments,
    Clock(ClockBuiltin),
    Test(TestBuiltin),
    Reflect(ReflectBuiltin),
    CountGoroutines,
    Fatal,
    Crash,
    Refuse,
    Exit,
    Goexit,
    FromBytes,
    FromRune,
    /// Gives its argument's word as another type.
    Reinterpret,
    Describable,
    Render,
    IsTracing,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClockBuiltin {
    NewTimer,
    Arm,
    Ring,
    MayBeStale,
    Alarm,
    Sleep,
    Expire,
    Pauses,
    Pause,
    Read,
    Bubble,
    Settle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TestBuiltin {
    IsSelected,
    IsTogether,
    IsCapturing,
    Matches,
    MayRecover,
    Begin,
    Fail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReflectBuiltin {
    Kind,
    BasicName,
    SameType,
    IsComparable,
    IsNil,
    Parts,
    Assign,
    Swap,
}
