"""The programs under comparison: how each is installed, and how one job is run and measured."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

WORKERS = Path(__file__).parent / "workers"
TIME_LIMIT = 400  # seconds, after which a job has failed
ONE_THREAD = dict.fromkeys(("RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Engine:
    name: str
    command: tuple[Path | str, ...]
    options: dict = field(default_factory=dict)
    archive: Path | None = None  # if set, results are kept here and not measured again

    def run(self, job):
        """Run one job in a fresh process, and add that process's peak memory to its result."""
        text = json.dumps(job | {"options": self.options})
        key = hashlib.sha256((self.name + text).encode()).hexdigest()
        kept = self.archive / f"{key}.json" if self.archive else None
        if kept and kept.exists():
            return json.loads(kept.read_text())
        result = self._measure(text, job.get("time_limit", TIME_LIMIT))
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(json.dumps(result))
        return result

    def _measure(self, job_text, seconds):
        with tempfile.TemporaryDirectory() as folder:
            job, result = Path(folder, "job.json"), Path(folder, "result.json")
            job.write_text(job_text)
            process = subprocess.Popen(
                [*self.command, job, result], env=os.environ | ONE_THREAD, cwd=folder
            )
            timer = threading.Timer(seconds, process.kill)
            timer.start()
            _, status, usage = os.wait4(process.pid, 0)
            timer.cancel()
            if status:
                return {"error": f"the process ended with status {status}"}
            unit = 1 if sys.platform == "darwin" else 1024
            return {"peak_mb": usage.ru_maxrss * unit / 1e6} | json.loads(result.read_text())


def ours():
    return Engine("ours", (sys.executable, WORKERS / "python_worker.py"), {"n_jobs": 1})


def rivals(home, reuse):
    """Both rivals, each installed under ``home`` in an environment of its own on first use."""
    archive = home / "results" if reuse else None
    rscript, python = home / "r/bin/Rscript", home / "py/bin/python"
    if not rscript.exists():
        if not shutil.which("micromamba"):
            sys.exit("R's ergm is installed with micromamba. Put micromamba on the PATH first.")
        create = ["micromamba", "create", "-y", "-p", home / "r", "-c", "conda-forge"]
        subprocess.run([*create, "r-ergm=4.12.0", "r-jsonlite"], check=True)
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", home / "py"], check=True)
        subprocess.run([python, "-m", "pip", "install", "ergmx==0.5.0", "igraph"], check=True)
    return [
        Engine("R ergm", (rscript, WORKERS / "r_worker.R"), archive=archive),
        Engine("PyPI ergmx", (python, WORKERS / "python_worker.py"), archive=archive),
    ]
