# vtcode beside its peers; see tools/agentbench. It runs on Linux. Installing the
# peers needs npm, micromamba and cargo.
#
#   make bench PEERS=DIR                   use the peers in DIR, and install nothing
#   make bench BENCH='-markdown -seed 7'   pass flags on
#   make eval URL=BASE MODEL=ID            small tasks with a real model; see docs/evaluation.md
#   make bench-real TREE=DIR               only the part in a real repository, made from DIR
#   make bench-features                    vtcode alone: each feature through each interface

AGENTS = vtcode,vtcode-chat,vtcode-messages,vtcode-gemini,vtcode-sandbox,codex,codex-sandbox,claude,crush,pi,opencode,gemini,zerostack
BENCH =
TREE = $(shell go env GOROOT)/src

npm_peers = @openai/codex@0.177.4 @anthropic-ai/claude-code@2.1.358 opencode-ai@1.19.5 @earendil-works/pi-coding-agent@1.11.0 \
	@google/gemini-cli@0.72.0
conda_peers = crush=0.46.1 nodejs=22
cargo_peers = zerostack@1.8.5

# Two peers need the node that is installed with them.
peers_folder = $(abspath $(patsubst ~/%,$(HOME)/%,$(PEERS)))
agentbench = PATH="$(peers_folder)/conda/bin:$$PATH" go run ./tools/agentbench -vtcode dist/unpacked/vtcode -peers "$(peers_folder)" -agents $(AGENTS)

.PHONY: eval bench bench-real bench-features bench-peers unpacked

bench: bench-real
	$(agentbench) $(BENCH)

bench-real: unpacked
	$(agentbench) -tree "$(TREE)" -only oneshot,writes $(BENCH)

bench-features: AGENTS = vtcode-sandbox
bench-features: unpacked
	$(agentbench) -features all $(BENCH)

eval: AGENTS = vtcode,pi,codex
eval: unpacked
	$(if $(and $(URL),$(MODEL)),,$(error give the endpoint and the model: make eval URL=http://localhost:8080/v1 MODEL=ID))
	$(agentbench) -eval "$(URL)" -model "$(MODEL)" $(BENCH)

# What is measured is the program as a user gets it, from a release archive.
unpacked:
	@mkdir -p dist/unpacked && \
	archive=$$($(release_tool) dist "$$(go env GOOS)/$$(go env GOARCH)" | grep '\.tar\.gz$$') && \
	tar -xzf "$$archive" -C dist/unpacked vtcode

ifndef PEERS
PEERS = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/vtcode-bench
bench-real eval: bench-peers
endif

# The file "installed" lists the versions, so a new pin or a broken install is redone.
bench-peers:
	@mkdir -p "$(PEERS)" && cd "$(PEERS)" && \
	if ! grep -qsxF '$(npm_peers) $(conda_peers) $(cargo_peers)' installed; then \
		npm install --prefix . --save-exact --no-audit --no-fund $(npm_peers) >&2 && \
		micromamba create --yes --prefix "$$PWD/conda" --override-channels --channel conda-forge $(conda_peers) >&2 && \
		cargo install --locked --root cargo $(cargo_peers) >&2 && \
		echo '$(npm_peers) $(conda_peers) $(cargo_peers)' >installed; \
	fi
