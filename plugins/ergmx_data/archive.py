"""Saved results: a zip file of JSON and NumPy arrays. docs/saving.md gives the format."""

import json
import os
import secrets
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ergmx_core.errors import DataError, ErgmError, FileError, PluginError, listing, warn
from ergmx_core.registry import Registry, default_registry
from ergmx_core.specification import Specification
from ergmx_data.encoding import NotStorable, decode, encode
from ergmx_data.outline import Outline

FORMAT, FORMAT_VERSION = "ergmx result", 1
MAX_BYTES = 2**32

_HEAD = "result.json"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    MemoryError,
    RuntimeError,
)

FilePath = str | os.PathLike[str]


def save_result(path: FilePath, kind: str, outline: Outline, content: Mapping[str, Any]) -> None:
    """Write a result's fields. The file is replaced whole or not at all."""
    arrays: list[np.ndarray] = []
    head = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": version("ergmx-framework"),
        "kind": kind,
        "model": {name: encode(value, arrays) for name, value in _describe(outline).items()},
        "result": {name: encode(value, arrays) for name, value in content.items()},
    }
    text = json.dumps(head, allow_nan=False)
    if len(text) + sum(array.nbytes + 128 for array in arrays) > MAX_BYTES:
        raise DataError(f"This result is over the limit of {MAX_BYTES >> 30} GB for a saved file.")
    target = Path(path).expanduser().resolve()
    draft = target.parent / f".ergmx-{secrets.token_hex(8)}"
    try:
        with draft.open("xb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(_HEAD, text)
                for number, array in enumerate(arrays):
                    with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def _describe(outline: Outline) -> dict[str, Any]:
    given, network = outline.specification, outline.specification.network
    left_out: list[str] = []

    def storable(values: Mapping[str, Any]) -> dict[str, Any]:
        kept = {name: value for name, value in values.items() if _is_storable(value)}
        left_out.extend(repr(name) for name in values if name not in kept)
        return kept

    network = replace(
        network,
        ids=network.ids and [x if _is_storable(x) else str(x) for x in network.ids],
        vertex_attrs=storable(network.vertex_attrs),
        tie_attrs=storable(network.tie_attrs),
        graph_attrs=storable(network.graph_attrs),
    )
    source = [network, given.formula, given.constraints, storable(given.data)]
    if left_out:
        warn(
            f"A saved file holds no code or arbitrary objects, so it lacks {listing(left_out)}. If "
            "the formula needs them, supply them with load_fit(path, data=...)."
        )
    described = {field.name: getattr(outline, field.name) for field in fields(Outline)}
    return described | {"specification": source}


def _is_storable(value: Any) -> bool:
    try:
        encode(value, [])
    except (NotStorable, RecursionError, ErgmError):
        return False
    return True


def load_fit(
    path: FilePath, *, data: Mapping[str, Any] | None = None, registry: Registry | None = None
) -> Any:
    """Open a result that was written by its ``save``. Nothing in the file is run as code.

    Summaries and tables need only the file. Simulating also needs the formula's terms.

    Args:
        data: What the formula refers to but a file cannot hold, such as functions.
    """
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise FileError(f"{path} cannot be opened: {error.strerror}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _read(archive, data or {}, registry)
    except _DAMAGE as error:
        if isinstance(error, ErgmError):
            raise type(error)(f"{path}: {error}") from None
        raise DataError(
            f"{path} is not a saved ergmx result, or is cut short or damaged ({error}). Copy it "
            "again from where it was saved, or fit the model again."
        ) from None


def _read(archive: zipfile.ZipFile, data: Mapping[str, Any], registry: Registry | None) -> Any:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise DataError(f"its content is over the limit of {MAX_BYTES >> 30} GB.")
    head = json.loads(archive.read(_HEAD))
    if head["format"] != FORMAT:
        raise ValueError("another format")
    if head["format_version"] > FORMAT_VERSION:
        raise DataError(
            f"it has format version {head['format_version']}, from ergmx {head['written_by']}, and "
            f"this release reads up to version {FORMAT_VERSION}. Upgrade ergmx to open it."
        )
    kinds = (registry or default_registry()).declared("ergmx_results")
    if head["kind"] not in kinds:
        raise PluginError(f"it holds a '{head['kind']}'. Install the plugin that made it.")

    def array_at(number: int) -> np.ndarray:
        with archive.open(f"{number}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    model, content = (
        {name: decode(code, array_at) for name, code in head[part].items()}
        for part in ("model", "result")
    )
    network, formula, constraints, saved = model.pop("specification")
    outline = Outline(
        Specification(network, formula, constraints, saved | dict(data), registry), **model
    )
    return kinds[head["kind"]].uncontested().build(outline=outline, **content)
