package toolchain

const (
	cSources      = ".c .h .cc .cpp .cxx .hh .hpp .hxx .inl .ipp .m .mm .cu .s .f .f90"
	cTests        = "test_*.c test_*.c[cp]* *[_-]test.c *[_-]test.c[cp]* *_tests.c* *_unittest.c*"
	jvmSources    = ".java .kt .kts .scala .groovy"
	jvmTests      = "*Test.java *Tests.java *IT.java *Test.kt *Tests.kt *Test.scala *Spec.scala *Spec.groovy"
	scriptSources = ".js .jsx .mjs .cjs .ts .tsx .mts .cts"
	scriptTests   = "*.test.[jt]s* *.test.[cm][jt]s *.spec.[jt]s* *.spec.[cm][jt]s *[_-]test.[jt]s* *[_-]test.[cm][jt]s test.[jt]s test.[cm][jt]s"
)

// table returns every toolchain. Where two could build the same file in the same
// folder, the earlier one comes first. It is a function because the rows name
// functions that read the table.
func table() []*toolchain {
	return []*toolchain{{
		name:     "Go",
		markers:  "go.mod go.work",
		sources:  ".go",
		tests:    "*_test.go",
		suites:   goSuites,
		includes: goWorkspaceUses,
		runners:  "go test,gotestsum,ginkgo,richgo test",
		checkers: "go build,go vet,go fmt,go generate,go mod,gofmt,gofumpt,goimports,golangci-lint,staticcheck,govulncheck,revive",
		noTests:  `\[no test files\]|\[no tests to run\]|^no packages to test|matched no packages`,
		notInstalled: `^\S*(go|\.go:\d+:\d+): .*(: Get "https?://|: reading https?://\S+ (40[37]|50\d)|module lookup disabled)
			^go: (download go\S+ for|go\.(mod|work) requires go >=)`,
		install:  "go mod download",
		programs: "go",
		caches:   "$GOCACHE $GOMODCACHE $GOTMPDIR $GOPATH/pkg",
	}, {
		name:        "Cargo",
		markers:     "Cargo.toml",
		sources:     ".rs",
		guest:       true,
		tests:       "tests.rs *_test.rs *_tests.rs",
		testFolders: "tests",
		testText:    "#[test] #[cfg(test)] ::test]",
		settings:    ".cargo/config .cargo/config.toml nextest.toml rust-toolchain rust-toolchain.toml",
		suites:      cargoSuites,
		includes:    cargoWorkspaceHas,
		runners:     "cargo test,cargo nextest,cargo llvm-cov,cargo tarpaulin,cross test",
		checkers:    "cargo build,cargo check,cargo clippy,cargo fmt,cargo doc,cargo deny,cargo audit,rustfmt",
		noTests:     `^running 0 tests`,
		notInstalled: `^error: failed to (download|get .* as a dependency)(.|\n)*(network|resolve|connect|--offline)
			^error: no matching package named(.|\n)*offline mode
			^error: (rustup could not choose|toolchain .* is not installed|could not download file)`,
		install:         "cargo fetch",
		outputs:         "target",
		outputVariables: "CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR CARGO_BUILD_BUILD_DIR",
		programs:        "cargo",
		caches:          "$CARGO_HOME/registry $CARGO_HOME/git $CARGO_TARGET_DIR",
	}, {
		name:         "Deno",
		markers:      "deno.json deno.jsonc",
		sources:      scriptSources,
		guest:        true,
		tests:        scriptTests,
		suites:       denoSuites,
		includes:     denoWorkspaceHas,
		runners:      "deno test,deno task test*",
		checkers:     "deno check,deno lint,deno fmt",
		noTests:      `^error: No test modules found`,
		notInstalled: `^error: (Import 'https?://.*' failed|JSR package manifest for .* failed to load)`,
		install:      "deno install",
		programs:     "deno",
		caches:       "$DENO_DIR",
	}, {
		name:        "Node",
		markers:     "package.json",
		sources:     scriptSources + " .vue .svelte .astro",
		guest:       true,
		tests:       scriptTests,
		testFolders: "test tests __tests__ spec",
		settings: `.npmrc .yarnrc .yarnrc.yml bunfig.toml pnpm-workspace.yaml turbo.json nx.json lerna.json
			jest.config.* jest.setup.* setupTests.* vite.config.* vitest.config.* vitest.*.config.* vitest.config.*.* vitest.workspace.* vitest.setup.*
			.mocharc* ava.config.* karma.conf.* playwright.config.* cypress.config.* jasmine.json .taprc .nycrc* .c8rc*`,
		declaresTests: nodeDeclaresTests,
		suites:        nodeSuites,
		includes:      nodeWorkspaceHas,
		unmarked:      true,
		runners: `npm test*,npm t,pnpm test*,yarn test*,bun test*,turbo test*,nx test*,lerna test*,node --test,tsx --test,ng test,
			react-scripts test,craco test,playwright test,jest,vitest,mocha,_mocha,ava,tap,tape,uvu,jasmine,karma,qunit,borp`,
		checkers: `npm build*,npm lint*,npm typecheck,npm check,pnpm build*,pnpm lint*,pnpm typecheck,pnpm check,
			yarn build*,yarn lint*,yarn typecheck,yarn check,bun build*,bun lint*,bun typecheck,bun check,node --check,
			tsc,vue-tsc,eslint,prettier,biome,oxlint,standard,xo,stylelint,markdownlint*,vite build,next build,next lint`,
		noTests:      `^No tests found|^No test files found|^Error: No test files found|^(#|ℹ) tests 0$|^\s*0 passing|^No tests were executed`,
		notInstalled: `^ ?(ERR_PNPM_(META_)?FETCH|ERROR +Failed to switch pnpm)|Error when performing the request to|Couldn't find the node_modules state file`,
		install:      "npm install",
		dependencies: "node_modules bower_components .pnpm-store",
		scratch:      ".turbo .parcel-cache .nyc_output",
		outputs:      ".next",
		programs:     "npm pnpm yarn bun",
		caches: `$npm_config_cache $NPM_CONFIG_CACHE $HOME/.npm $XDG_DATA_HOME/pnpm/store
			$YARN_CACHE_FOLDER $HOME/.yarn/berry/cache $BUN_INSTALL_CACHE_DIR $HOME/.bun/install/cache`,
	}, {
		name:          "Python",
		markers:       "pyproject.toml setup.py setup.cfg tox.ini pytest.ini noxfile.py manage.py Pipfile requirements.txt",
		sources:       ".py .pyi .pyx",
		guest:         true,
		tests:         "test_*.py *_test.py tests.py test.py",
		testFolders:   "tests test",
		settings:      "conftest.py .pytest.ini pytest.toml .pytest.toml tox.toml hatch.toml .coveragerc sitecustomize.py usercustomize.py pytest.py unittest.py *.pth",
		declaresTests: pythonDeclaresTests,
		suites:        pythonSuites,
		includes:      uvWorkspaceHas,
		unmarked:      true,
		runners:       "pytest,py.test,unittest,nose2,tox,nox,hatch test*,manage.py test,django test,django-admin test,setup.py test",
		checkers:      "ruff,mypy,pyright,flake8,pylint,black,isort,bandit,pre-commit,compileall,py_compile,ty check",
		noTests:       `^(=+ )?no tests ran in |^Ran 0 tests|^NO TESTS RAN|^Found 0 test\(s\)`,
		notInstalled: `^ERROR: (Could not find a version that satisfies|Could not install packages)
			^\s*(error:|×) Failed to (fetch|download|spawn)
			Couldn't import Django|InterpreterNotFound|could not find python interpreter`,
		install:         "pip install -e .",
		dependencies:    ".venv site-packages __pypackages__ .eggs",
		scratch:         "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox",
		outputVariables: "PYTHONPYCACHEPREFIX TOX_WORK_DIR",
		programs:        "python3 python uv",
		caches:          "$UV_CACHE_DIR $PIP_CACHE_DIR $POETRY_CACHE_DIR",
	}}
}
