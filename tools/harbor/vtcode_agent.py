"""Lets Harbor run vtcode on Terminal-Bench and its other data sets."""

import os
import shlex
from pathlib import Path

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.trajectories import Trajectory

BUILT = Path(__file__).resolve().parents[2] / "bin" / "vtcode"
EXIT_BLOCKED = 3


class Vtcode(BaseInstalledAgent):
    """Copies a Linux build of vtcode into the task's container, and runs it there."""

    capabilities = AgentCapabilities(atif=True)
    installed = "/installed-agent/vtcode"

    @staticmethod
    def name() -> str:
        return "vtcode"

    def get_version_command(self) -> str:
        return f"{self.installed} --version"

    async def install(self, environment: BaseEnvironment) -> None:
        binary = Path(os.environ.get("VTCODE_BIN", BUILT))
        if not binary.is_file():
            raise RuntimeError(f"{binary} is missing: run make build, or set VTCODE_BIN to a Linux build")
        await environment.upload_file(binary, self.installed)
        await self.exec_as_root(environment, f"chmod 755 {self.installed}")

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        provider, _, model = (self.model_name or "").partition("/")
        if not model:
            raise ValueError("give the model as PROVIDER/MODEL, with vtcode's name for the provider")
        logs = shlex.quote(str(self.environment_logs_dir))
        prefix = provider.upper().replace("-", "_")
        env = {name: os.environ[name] for name in (f"{prefix}_API_KEY", f"{prefix}_BASE_URL") if name in os.environ}
        env |= {"VTCODE_TRUST_WORKSPACE": "full-auto", "XDG_STATE_HOME": f"{self.environment_logs_dir}/state"}
        # The container is the sandbox, and its tasks install packages and write anywhere.
        flags = ["--provider", provider, "--model", model, "--agent", "auto", "--sandbox", "off"]
        task = shlex.join([self.installed, "exec", *flags, "--", instruction])
        export = f"{self.installed} sessions export --format atif latest >{logs}/trajectory.json"
        # A blocked run is no fault: the task's own tests judge what it left.
        script = f"{task} </dev/null >{logs}/vtcode.txt 2>&1; code=$?; {export}; [ $code = 0 ] || [ $code = {EXIT_BLOCKED} ]"
        await self.exec_as_agent(environment, f"{script} || {{ tail {logs}/vtcode.txt; exit $code; }}", env=env)

    def populate_context_post_run(self, context: AgentContext) -> None:
        path = self.logs_dir / "trajectory.json"
        if not path.is_file() or path.stat().st_size == 0:
            return
        if totals := Trajectory.model_validate_json(path.read_text()).final_metrics:
            context.n_input_tokens = totals.total_prompt_tokens
            context.n_cache_tokens = totals.total_cached_tokens
            context.n_output_tokens = totals.total_completion_tokens
            context.cost_usd = totals.total_cost_usd
