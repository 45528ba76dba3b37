import json
from functools import cache
from pathlib import Path

from ergmx import datasets
from ergmx_data.datasets import graph_from_record

FOLDER = Path(__file__).parent.parent / "reference"


def cases(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


@cache
def network(name):
    if name in datasets.names():
        return datasets.load(name)
    return graph_from_record(json.loads((FOLDER / "networks" / f"{name}.json").read_text()))


def data_for(case):
    return {name: network(name) for name in case.get("uses", [])}


def case_id(case):
    return f"{case['network']}: {case['formula']}"


def numbers(values):
    """R writes infinities as strings."""
    return [float(value) for value in values]
