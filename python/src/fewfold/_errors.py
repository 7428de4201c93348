from pandas import DataFrame


class FewfoldError(Exception):
    """The command could not be started, or it failed."""


class InputError(FewfoldError, ValueError):
    """The command refused its input. The message says what is wrong and how to mend it."""


class GateError(FewfoldError):
    """A gain fell short of `min_gain`. `table` is what `compare` would have returned."""

    table: DataFrame
