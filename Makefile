VERSION ?= 0.1.0-dev

.PHONY: build test test-windows test-arm64 demo lint generate clean

build:
	@$(release_tool) binary bin >/dev/null

test:
	go test work

test-windows:
	tools/emulate/windows.sh

test-arm64:
	tools/emulate/arm64.sh

demo: build
	@sh tools/demo/run.sh

lint:
	go vet work
	for module in core ui binary updater tools; do (cd $$module && golangci-lint run) || exit 1; done

generate:
	go run ./tools/configdoc docs

clean:
	rm -rf bin dist

include bench.mk
include release.mk
include screenshot.mk
