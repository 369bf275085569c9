"""Runs the adapter against the real Harbor package, with this machine in place of a container.

Usage: check.py VTCODE, in the task's folder, with OPENAI_BASE_URL set to a scripted model.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path, PurePosixPath
from typing import cast

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.models.agent.context import AgentContext
from harbor.models.trajectories import Trajectory
from openresponses_types.types import CreateResponseBody
from vtcode_agent import Vtcode


class ThisMachine:
    async def upload_file(self, source: Path, target: str) -> None:
        shutil.copyfile(source, target)

    async def exec(self, command: str, env: dict[str, str] | None = None, **_: object) -> ExecResult:
        argv, variables = ["bash", "-c", command], os.environ | (env or {})
        done = await asyncio.to_thread(lambda: subprocess.run(argv, env=variables, capture_output=True, text=True, check=False))
        return ExecResult(stdout=done.stdout, stderr=done.stderr, return_code=done.returncode)


def main(logs: Path) -> None:
    os.environ["VTCODE_BIN"] = sys.argv[1]
    agent = Vtcode(logs_dir=logs, model_name="openai/gpt-5", environment_logs_dir=PurePosixPath(logs))
    agent.installed = str(logs / "vtcode")
    machine, context = cast(BaseEnvironment, ThisMachine()), AgentContext()
    asyncio.run(agent.install(machine))
    asyncio.run(agent.run("-it's $broken", machine, context))
    agent.populate_context_post_run(context)
    trajectory = Trajectory.model_validate_json((logs / "trajectory.json").read_text())
    print("asked:", *(step.message for step in trajectory.steps if step.source == "user"))
    print("tokens:", context.n_input_tokens)

    export = [agent.installed, "sessions", "export", "--format", "open-responses", "latest"]
    body = subprocess.check_output(export, env=os.environ | {"XDG_STATE_HOME": str(logs / "state")})
    print("model:", CreateResponseBody.model_validate_json(body).model)


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
