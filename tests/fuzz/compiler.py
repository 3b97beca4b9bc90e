"""The compiler under test, as a command."""

import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

TIME_LIMIT = 300  # seconds
# Open MPI on one small machine, perhaps as root. Waiting ranks give way; no network is probed.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
}


@dataclass(frozen=True)
class Compiler:
    path: Path

    def run(
        self, arguments: list[str], folder: Path, **settings: str
    ) -> subprocess.CompletedProcess[str]:
        """Runs in the folder, and caches there: a shared cache would swallow C warnings."""
        environment = {
            "STNC_VERIFY": "1",
            "XDG_CACHE_HOME": str(folder),
            "OMP_WAIT_POLICY": "passive",  # there may be more threads than cores
            "MALLOC_PERTURB_": "165",  # so that unwritten memory is not zero by luck
        }
        command = [str(self.path), *arguments]
        try:
            return subprocess.run(
                command,
                cwd=folder,
                env=os.environ | MPI_SETTINGS | environment | settings,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=TIME_LIMIT,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, -signal.SIGKILL, "", "error: timed out")

    def optional_passes(self) -> list[str]:
        usage = subprocess.check_output([self.path, "--help"], text=True)
        return sorted(set(re.findall(r"--no-([a-z][a-z-]*)", usage)))
