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
          files: ["!$test", "**/core/{event,config,llm,tool,policy,spool,sandbox}/**", "**/core/internal/{system,text,log}/**"]
          deny:
            - {pkg: github.com/vtcode-go/vtcode/core/internal/model, desc: the base imports only the base}
            - {pkg: github.com/vtcode-go/vtcode/core/internal/tools, desc: the base imports only the base}
            - {pkg: github.com/vtcode-go/vtcode/core/internal/feature, desc: the base imports only the base}
            - {pkg: github.com/vtcode-go/vtcode/core/runloop, desc: the base imports only the base}
        parts:
          files: ["!$test", "**/core/{provider,compaction,runloop}/**", "**/core/internal/{model,tools,setup}/**"]
          deny:
            - {pkg: github.com/vtcode-go/vtcode/core/internal/feature, desc: a part knows no feature}
        below-the-edge:
          files: ["!$test", "**/core/**", "!**/core/{unstable,testdata}/**", "!**/core/internal/front/**"]
          deny:
            - {pkg: github.com/vtcode-go/vtcode/core$, desc: only a front end knows the session}
            - {pkg: github.com/vtcode-go/vtcode/core/internal/front, desc: nothing in core knows a front end}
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
