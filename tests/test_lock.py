import tomllib
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def test_the_lock_file_pins_each_dependency_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = map(Requirement, (ROOT / "requirements.lock").read_text().splitlines())
    locked = {canonicalize_name(pin.name): str(pin.specifier).removeprefix("==") for pin in pins}
    for wanted in map(Requirement, chain(project["dependencies"], *project["optional-dependencies"].values())):
        assert locked[canonicalize_name(wanted.name)] in wanted.specifier, wanted
