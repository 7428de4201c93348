"""One function for each command. Keywords are its flags, with underscores for dashes."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from pandas import DataFrame, json_normalize

from ._errors import FewfoldError, GateError, InputError
from ._flags import File, Value, flags_of, items_of, text_of
from ._process import run

BAD_INPUT, FAILED_GATE = 2, 3


def compare(
    *,
    config: File | None = None,
    baseline: str | Iterable[str] | None = None,
    with_: str | Iterable[str] | None = None,
    way: int | Literal["all"] | None = None,
    shot: int | Iterable[int] | None = None,
    episodes: int | None = None,
    target: Mapping[str, File] | None = None,
    **flags: Value,
) -> DataFrame:
    """Measures whether plug-ins improve a model. Returns a row for each scorer and ensemble of each run.

    The rows are the `summary` of `fewfold compare --json`, and `attrs["json"]` is that whole document.
    Accuracies and gains are fractions.

    Args:
        baseline: The models to improve.
        with_: The plug-ins to fuse with each.
        target: Datasets to test on, by name. The plug-ins are still fitted on the configuration's data.
        flags: Any other flag, such as `max_per_class=100` or `report="report.html"`.

    Raises:
        InputError: The command refused its input.
        GateError: A gain fell short of `min_gain`.
    """
    flags.update(
        config=config, baseline=baseline, with_=with_, way=way, shot=shot, episodes=episodes, target=target
    )
    return _table(["compare", "--json", *flags_of(flags)], lambda result: result["summary"])


def evaluate(
    *,
    support: File | None = None,
    test: File | None = None,
    scorer: str | Iterable[str] | None = None,
    config: File | None = None,
    **flags: Value,
) -> DataFrame:
    """Measures scorers on your own classes. Returns a row for each, with a column `recall.CLASS` per class.

    `attrs["json"]` is the whole document of `fewfold evaluate --json`.

    Args:
        support: The labelled images.
        test: Held-out images of the same classes. Without them, `support` is cross-validated.
        flags: Any other flag, such as `folds=10` or `bundle="pets.fewfold"`.
    """
    flags.update(support=support, test=test, scorer=scorer, config=config)
    return _table(
        ["evaluate", "--json", *flags_of(flags)],
        lambda result: [{"scorer": name, **row} for name, row in result["scorers"].items()],
    )


def predict(
    images: File | Iterable[File],
    *,
    support: File | None = None,
    bundle: File | None = None,
    scorer: str | None = None,
    config: File | None = None,
    **flags: Value,
) -> DataFrame:
    """Names images. Returns a row for each: `file`, `label`, and a column `probabilities.CLASS` per class.

    `label` is missing where the answer is "none of these". A damaged image gets a warning and no row.
    `attrs["json"]` is the whole document of `fewfold predict --json`.

    Args:
        images: Image files, and folders of them.
        support: The labelled images to learn from.
        bundle: A saved classifier, in place of `support` and the configuration.
        flags: Any other flag, such as `keep=0.9`.
    """
    flags.update(support=support, bundle=bundle, scorer=scorer, config=config)
    return _table(
        ["predict", "--json", *flags_of(flags), "--", *map(text_of, items_of(images))],
        lambda result: result["predictions"],
    )


def _table(arguments: Sequence[str], rows_of: Callable[[Any], list[dict[str, Any]]]) -> DataFrame:
    outcome = run(arguments)
    if outcome.status == BAD_INPUT:
        raise InputError(outcome.message)
    if outcome.status not in (0, FAILED_GATE):
        raise FewfoldError(f"fewfold {arguments[0]} ended with status {outcome.status}.\n{outcome.message}")
    try:
        result = json.loads(outcome.output)
        table = json_normalize(rows_of(result))
    except (KeyError, ValueError) as error:
        raise FewfoldError(
            f"fewfold {arguments[0]} did not print the JSON that this package reads ({error!r}). "
            "Check that both are of the same version, and that no plug-in prints to standard output."
        ) from error
    table.attrs["json"] = result
    if outcome.status == FAILED_GATE:
        failure = GateError(outcome.message)
        failure.table = table
        raise failure
    return table
