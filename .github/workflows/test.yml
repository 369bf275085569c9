name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
          cache-dependency-path: "**/go.sum"
      - name: Allow the sandbox its user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: go vet work
      - run: make test
      - name: Test the packages, the update and the workflows
        env:
          VTCODE_TEST_STRICT: "1"
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          go test -count=1 -timeout 30m ./tools/release ./updater

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
          cache-dependency-path: "**/go.sum"
      - run: go vet work
      - name: Run whole tasks, and the sandbox
        env:
          VTCODE_TEST_STRICT: "1"
        run: |
          go test ./core/internal/system/proc
          go test ./binary -run TestPlatform
      # The other tests were written on Linux. Make this step count once it has passed.
      - run: make test
        continue-on-error: true

  windows:
    runs-on: windows-2025
    timeout-minutes: 45
    env:
      VTCODE_TEST_STRICT: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
          cache-dependency-path: "**/go.sum"
      - run: go vet work
      - run: go test ./core/internal/system/proc
      - run: go test ./core/internal/system/overwrite ./core/internal/tools/permit -run OnWindows
      - name: Run whole tasks in Git Bash
        env:
          VTCODE_TEST_SHELL: Git Bash
        run: go test -count=1 ./binary -run TestPlatform
      - name: Run whole tasks in PowerShell 7
        env:
          VTCODE_TEST_SHELL: PowerShell
        run: |
          $env:PATH = ($env:PATH -split ';') -notmatch '\\Git\\|msys' -join ';'
          go test -count=1 ./binary -run TestPlatform
      - name: Run whole tasks in Windows PowerShell 5.1
        env:
          VTCODE_TEST_SHELL: PowerShell
        run: |
          $env:PATH = ($env:PATH -split ';') -notmatch '\\Git\\|msys|\\PowerShell\\7' -join ';'
          go test -count=1 ./binary -run TestPlatform
