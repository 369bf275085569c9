# vtcode beside its peers; see tools/agentbench. It runs on Linux. Installing the
# peers needs npm and micromamba.
#
#   make bench PEERS=DIR                   use the peers in DIR, and install nothing
#   make bench BENCH='-markdown -seed 7'   pass flags on
#   make eval URL=BASE MODEL=ID            small tasks with a real model; see docs/evaluation.md
#   make bench-real TREE=DIR               only the part in a real repository, made from DIR

AGENTS = vtcode,vtcode-sandbox,codex,codex-sandbox,claude,crush,pi,opencode
BENCH =
TREE = $(shell go env GOROOT)/src

npm_peers = @openai/codex@0.177.4 @anthropic-ai/claude-code@2.1.358 opencode-ai@1.19.5 @earendil-works/pi-coding-agent@1.11.0
conda_peers = crush=0.46.1 nodejs=22

# One peer needs the node that is installed with them.
peers_folder = $(abspath $(patsubst ~/%,$(HOME)/%,$(PEERS)))
agentbench = PATH="$(peers_folder)/conda/bin:$$PATH" go run ./tools/agentbench -vtcode bin/vtcode -peers "$(peers_folder)" -agents $(AGENTS)

.PHONY: eval bench bench-real bench-peers

bench: bench-real
	$(agentbench) $(BENCH)

bench-real: build
	$(agentbench) -tree "$(TREE)" -only oneshot,writes $(BENCH)

eval: AGENTS = vtcode,pi,codex
eval: build
	$(if $(and $(URL),$(MODEL)),,$(error give the endpoint and the model: make eval URL=http://localhost:8080/v1 MODEL=ID))
	$(agentbench) -eval "$(URL)" -model "$(MODEL)" $(BENCH)

ifndef PEERS
PEERS = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/vtcode-bench
bench-real eval: bench-peers
endif

# The file "installed" lists the versions, so a new pin or a broken install is redone.
bench-peers:
	@mkdir -p "$(PEERS)" && cd "$(PEERS)" && \
	if ! grep -qsxF '$(npm_peers) $(conda_peers)' installed; then \
		npm install --prefix . --save-exact --no-audit --no-fund $(npm_peers) >&2 && \
		micromamba create --yes --prefix "$$PWD/conda" --override-channels --channel conda-forge $(conda_peers) >&2 && \
		echo '$(npm_peers) $(conda_peers)' >installed; \
	fi
