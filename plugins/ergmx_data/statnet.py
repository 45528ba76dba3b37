"""statnet's network objects, from files of R."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.errors import DataError, import_extra, listing
from ergmx_data.assembly import Listing
from ergmx_data.graph_files import tidied, tie_number, with_options
from ergmx_data.options import Options
from ergmx_data.report import Report
from ergmx_data.sheets import as_text
from ergmx_data.vertices import Vertices

R_FORMATS = (".rds", ".rdata", ".rda")

_R_SETTINGS = {"n", "mnext", "directed", "hyper", "loops", "multiple", "bipartite"}


def read_from_r(path: Path, name: str | None, options: Options, report: Report) -> Listing:
    rdata = import_extra("rdata", "r")
    try:
        with warnings.catch_warnings(action="ignore"):  # that it has no class for a network
            content = rdata.conversion.convert(rdata.parser.parse_file(path))
    except Exception as error:
        raise DataError(f"{path.name} cannot be read as a file of R ({error}).") from None
    if _is_network(content):
        return _from_statnet(path.name, content, options, report)
    objects = (
        content
        if isinstance(content, dict)
        else {str(at + 1): x for at, x in enumerate(content if isinstance(content, list) else ())}
    )
    networks = {str(key): value for key, value in objects.items() if _is_network(value)}
    if name is None and len(networks) == 1:
        (name,) = networks
    if name not in networks:
        held = (
            f"the networks {listing(networks, 20)}. Choose one with name="
            if networks
            else "no network of statnet. Convert it with as.network(), or write it as CSV"
        )
        raise DataError(f"{path.name} holds {held}.")
    return _from_statnet(f"{name} in {path.name}", networks[name], options, report)


def _is_network(value: Any) -> bool:
    return isinstance(value, dict) and {"mel", "gal", "val"} <= set(value)


def _scalar(value: Any) -> Any:
    """R has only vectors, and masks or codes its NA."""
    if isinstance(value, np.ndarray):
        items = np.ma.ravel(value).tolist()
    else:
        items = list(value) if isinstance(value, pd.Categorical) else [value]
    return (None if pd.isna(items[0]) is True else items[0]) if len(items) == 1 else items or None


def _attributes(records: list[dict[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for record in records for name in record)
    return {str(name): tidied([_scalar(record.get(name)) for record in records]) for name in names}


def _from_statnet(
    source: str, network: dict[str, Any], options: Options, report: Report
) -> Listing:
    settings = {
        str(name): _scalar(value) for name, value in network["gal"].items() if name in _R_SETTINGS
    }
    if settings.get("hyper"):
        raise DataError(f"{source} is a hypergraph. Make it a two-mode network.")
    ties = [tie for tie in network["mel"] if tie]  # a deleted tie leaves NULL
    n = int(settings["n"])
    vertex_attrs = _attributes(network["val"])
    if any(vertex_attrs.pop("na", ())):
        report.doubts.append(f"{source} marks some vertices as missing. They were kept.")
    ids = list(map(as_text, vertex_attrs.pop("vertex.names", range(1, n + 1))))
    ends = [_scalar(tie[end]) for tie in ties for end in ("outl", "inl")]
    pairs = np.array(ends, int).reshape(-1, 2) - 1
    if len(ids) != n or (len(pairs) and not 0 <= pairs.min() <= pairs.max() < n):
        raise DataError(f"{source} is damaged: its ties or names do not fit its {n} vertices.")
    vertices = Vertices(pd.Index(ids, dtype="object"), vertex_attrs)
    tie_attrs = _attributes([tie["atl"] or {} for tie in ties])
    found = Listing(
        source, vertices, pairs, bool(settings["directed"]), tie_number, None, tie_attrs
    )
    if settings.get("bipartite"):
        vertices.second_mode, found.directed = np.arange(n) >= settings["bipartite"], False
    for name, value in network["gal"].items():
        if name not in _R_SETTINGS and np.ndim(value) == 2:
            # As in R, a covariate goes by position, whatever its labels.
            vertices.graph_attrs[str(name)] = np.ma.filled(
                np.ma.array(getattr(value, "values", value), float), np.nan
            )
    return with_options(found, options, report)
