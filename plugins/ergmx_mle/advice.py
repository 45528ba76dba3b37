"""What to try in place of a degenerate model, as calls that run."""

import json
import re

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.formula.syntax import Call, Constant, deparse, parse, summands
from ergmx_core.model import Model

_DECAY = 0.25
# For the terms whose effect grows without limit, one whose effect levels off, and its options.
_LEVELLING = {
    **dict.fromkeys(["triangle", "triangles", "ttriple", "ttriad", "transitive"], ("gwesp", "")),
    **dict.fromkeys(["ctriple", "ctriad"], ("gwesp", ", type='ITP'")),
    **dict.fromkeys(["twopath", "m2star", "cycle", "threetrail"], ("gwdsp", "")),
    **dict.fromkeys(["kstar", "degree1.5", "altkstar"], ("gwdegree", "")),
    **{f"{side}star": (f"gw{side}degree", "") for side in ("i", "o", "b1", "b2")},
    **{f"{side}degree1.5": (f"gw{side}degree", "") for side in "io"},
}


def levelled_formula(model: Model, culprit: str = "") -> str:
    """The formula with geometrically weighted terms, or nothing if it would be the same.

    `culprit` is the source of a term that ran away. If it has a decay, that is made small.
    """
    nodes, parts = summands(parse(model.formula)), []
    for node in nodes:
        name, text = "" if isinstance(node, Constant) else node.name, deparse(node)
        weighted, options = _LEVELLING.get(name, ("", ""))
        if name.startswith(("gw", "dgw")) and text == culprit and isinstance(node, Call):
            named = [
                f", {key}={deparse(x)}" for key, x in node.arguments if key in ("type", "attr")
            ]
            weighted, options = name, "".join(named)
        stems = [weighted]
        if weighted == "gwdegree" and model.network.second_mode is not None:
            stems = ["gwb1degree", "gwb2degree"]
        parts += [f"{x}({_DECAY}, fixed=TRUE{options})" if x else text for x in stems]
    formula = " + ".join(dict.fromkeys(part.replace(",fixed", ", fixed") for part in parts))
    same = list(map(deparse, summands(parse(formula)))) == list(map(deparse, nodes))
    return "" if same else formula


def ways_out(model: Model, theta: Floats, target: Floats | None, culprit: str = "") -> str:
    """`theta` holds the offsets, which the calls repeat."""
    if model.law is not None:
        return "Taper more strongly, with a smaller r, or taper more of the terms."
    offsets = [value for value, p in zip(theta.tolist(), model.parameters, strict=True) if p.offset]
    options = f", constraints={_quoted(model.constraint_formula)}" * bool(model.constraint_formula)
    if offsets:
        options += ", offset_coef=" + re.sub(r"-?inf", r"float('\g<0>')", str(offsets))
    options += ", data=data" * bool(model.specification and model.specification.data)
    ways = []
    if target is None and (formula := levelled_formula(model, culprit)):
        ways.append(
            f"Use terms whose effect levels off:\n    ergmx.ergm(g, {_quoted(formula)}{options})"
        )
    if target is not None:
        options += f", target_stats={target[~np.isnan(target)].tolist()}"
    elif len(model.network.missing):
        options += ", tapering_centers=ergmx.summary_stats(g, " + _quoted(model.formula) + ")"
    ways.append(
        f"{'Or keep' if ways else 'Keep'} the terms, and taper the model so that it stays near the "
        f"data:\n    ergmx.ergm_tapered(g, {_quoted(model.formula)}{options})"
    )
    return "\n".join(
        [*ways, "Terms for homophily and activity also help, by explaining part of the structure."]
    )


def _quoted(formula: str) -> str:
    return (
        repr(formula)
        if '"' in formula and "'" not in formula
        else json.dumps(formula, ensure_ascii=False)
    )
