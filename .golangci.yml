version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        core-stands-alone:
          files: ["**/core/**"]
          deny:
            - pkg: github.com/rivo/tview
              desc: core draws nothing
            - pkg: github.com/gdamore/tcell
              desc: core draws nothing
            - pkg: github.com/spf13/cobra
              desc: core parses no flags
        # The levels of docs/architecture.md. A package imports only its own level and earlier ones.
        base:
          files: ["!$test", "**/core/{event,config,keys,trust,spool,sandbox,plain}/**", "**/core/internal/{crash,fspath,git,overwrite,proc,secret,shell,smallfile,stdio,textfile,toolchain,words}/**"]
          list-mode: lax
          allow:
            - github.com/vtcode-go/vtcode/core/event
            - github.com/vtcode-go/vtcode/core/config
            - github.com/vtcode-go/vtcode/core/plain
            - github.com/vtcode-go/vtcode/core/sandbox/internal
            - github.com/vtcode-go/vtcode/core/internal/crash
            - github.com/vtcode-go/vtcode/core/internal/proc
            - github.com/vtcode-go/vtcode/core/internal/fspath
            - github.com/vtcode-go/vtcode/core/internal/secret
            - github.com/vtcode-go/vtcode/core/internal/overwrite
            - github.com/vtcode-go/vtcode/core/internal/smallfile
            - github.com/vtcode-go/vtcode/core/internal/toolchain
          deny:
            - {pkg: github.com/vtcode-go/vtcode/core, desc: the base imports only the base}
        contracts:
          files: ["!$test", "**/core/{llm,tool,policy,store}/**"]
          list-mode: lax
          allow:
            - github.com/vtcode-go/vtcode/core/event
            - github.com/vtcode-go/vtcode/core/internal/fspath
            - github.com/vtcode-go/vtcode/core/internal/secret
            - github.com/vtcode-go/vtcode/core/internal/overwrite
            - github.com/vtcode-go/vtcode/core/internal/smallfile
          deny:
            - {pkg: github.com/vtcode-go/vtcode/core, desc: a contract imports only the base}
        parts:
          files: ["!$test", "**/core/*/**", "!**/core/{runloop,front,testdata}/**", "!**/core/internal/{track,hooks,delegate,bridge}/**"]
          deny:
            - {pkg: github.com/vtcode-go/vtcode/core/runloop, desc: a part does not know the engine}
            - {pkg: github.com/vtcode-go/vtcode/core/internal/track$, desc: a part does not know the engine}
            - {pkg: github.com/vtcode-go/vtcode/core/internal/hooks, desc: a part does not know the engine}
            - {pkg: github.com/vtcode-go/vtcode/core/internal/delegate, desc: a part does not know the engine}
            - {pkg: github.com/vtcode-go/vtcode/core/internal/bridge, desc: a part does not know the engine}
        below-the-edge:
          files: ["!$test", "**/core/**", "!**/core/{front,testdata}/**"]
          deny:
            - {pkg: github.com/vtcode-go/vtcode/core$, desc: only a front end knows the session}
            - {pkg: github.com/vtcode-go/vtcode/core/front, desc: nothing in core knows a front end}
            - {pkg: github.com/vtcode-go/vtcode/core/agenttest, desc: the scripted model is for tests}
    gocognit:
      min-complexity: 30
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
