# Installing and packaging. tools/release does the work; see docs/install.md and docs/releasing.md.

PREFIX ?= $(HOME)/.local
# Where "vtcode update" looks for releases, as owner/name.
REPOSITORY =
TARGETS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

release_tool = go run ./tools/release -version '$(VERSION)' -repository '$(REPOSITORY)'

.PHONY: install dist

# Only some shells expand the tilde in PREFIX=~/folder.
install:
	$(release_tool) install "$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

dist:
	$(release_tool) dist $(TARGETS)
