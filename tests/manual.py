"""Runs the examples, and the Python code of the README and the manual. .ci/manual calls this.

Each page or script gets a new process and a scratch folder that holds a copy of examples/.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parent.parent


def failure_of(path):
    code = path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        code = "\n".join(re.findall(r"^```python\n(.*?)^```", code, re.DOTALL | re.MULTILINE))
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", Path(folder, "examples"))
        Path(folder, "page.py").write_text(code, encoding="utf-8")
        environment = os.environ | {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"}
        done = subprocess.run(
            [sys.executable, "page.py"], cwd=folder, env=environment, capture_output=True, text=True
        )
    return f"{path.relative_to(ROOT)} failed:\n{done.stderr}" if done.returncode else ""


if __name__ == "__main__":
    paths = [*ROOT.glob("examples/*.py"), ROOT / "README.md", *ROOT.glob("docs/*.md")]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        sys.exit("\n".join(filter(None, threads.map(failure_of, paths))) or 0)
