"""trec_eval's measures of a ranking, through ir-measures."""

import ast
from collections.abc import Mapping, Sequence
from subprocess import CalledProcessError
from typing import Any

import polars as pl

from taxotopic.errors import InputError

USUAL_MEASURES = ("AP", "nDCG@10", "P@10", "R@1000", "RR")
_FAULTS = (
    NameError,
    SyntaxError,
    ValueError,
    AssertionError,
    TypeError,
    KeyError,
    ArithmeticError,
    CalledProcessError,
)


def score_queries(
    run: Mapping[str, Mapping[str, float]],
    qrels: Mapping[str, Mapping[str, int]],
    measures: Sequence[str] = USUAL_MEASURES,
) -> pl.DataFrame:
    """`measure`, `query` and `value` for every judged query. One with no hits scores 0."""
    import ir_measures

    # The script behind ERR takes only numbers as the names of queries.
    numbers = {query: str(number) for number, query in enumerate(qrels, 1)}
    judged = {numbers[query]: dict(grades) for query, grades in qrels.items()}
    ranked = {numbers[query]: dict(scores) for query, scores in run.items() if query in numbers}
    rows = []
    for name in dict.fromkeys(measures):
        try:
            metrics = ir_measures.iter_calc([_measure(name)], judged, ranked)
            values = {metric.query_id: metric.value for metric in metrics}
        except _FAULTS as error:
            raise InputError(
                f"--measure {name} cannot be computed. Use names such as {', '.join(USUAL_MEASURES)}."
            ) from error
        rows += [(name, query, float(values.get(number, 0))) for query, number in numbers.items()]
    return pl.DataFrame(rows, ["measure", "query", "value"], orient="row")


def _measure(name: str) -> Any:
    """From a name such as P(rel=2)@10. ir-measures reads the values with what Python 3.14 has removed."""
    from ir_measures import parse_measure

    stem, has_cutoff, cutoff = name.strip().partition("@")
    match ast.parse(stem, mode="eval").body:
        case ast.Call(ast.Name(plain), [], keywords):
            measure = parse_measure(plain)(
                **{str(each.arg): ast.literal_eval(each.value) for each in keywords}
            )
        case ast.Name(plain):
            measure = parse_measure(plain)
        case _:
            raise ValueError(name)
    if has_cutoff:
        measure @= ast.literal_eval(cutoff)
    if measure.params.get("cutoff", 1) < 1:  # trec_eval would end the process.
        raise ValueError(name)
    return measure
