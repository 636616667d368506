# yaml-language-server: $schema=../spec/adapter.schema.json
name: npm
version: 1.0.0
summary: Read and change a project's npm dependencies
endOfOptions: --
pass: [npm_config_*, NPM_CONFIG_*, NPM_TOKEN, NODE_AUTH_TOKEN]
credentials: [~/.npmrc]
env:
  { npm_config_update_notifier: "false", npm_config_fund: "false", npm_config_audit: "false", npm_config_logs_max: "0" }
exit:
  1:
    - {
        stderr: "code (E404|ETARGET)",
        error: UNKNOWN_PACKAGE,
        exit: 3,
        summary: The registry has no such package or version,
      }
    - {
        stderr: "code (ECONN\\w+|ETIMEDOUT|EAI_AGAIN|E429|E5\\d\\d)",
        error: REGISTRY_UNAVAILABLE,
        retryable: true,
        summary: The registry did not answer,
      }

lookups:
  # The folder of the nearest package.json, or of its workspace's root.
  project:
    run: [npm, prefix]

commands:
  ls:
    summary: List the project's own dependencies, as they are installed
    run: [npm, ls, --json, --depth=0]
    parse: json
    select: >-
      items(dependencies || `{}`)[*].{ name: [0], version: [1].version, problems: map(&split(@, ':')[0], [1].problems || `[]`) }
    item: { name: string, version: string? Absent if it is not installed, problems: string* Such as missing }
    exit: { 1: { stderr: code ELSPROBLEMS, error: ok } }
    examples: [{ args: [] }]

  outdated:
    summary: List the dependencies that have newer versions
    network: true
    run: [npm, outdated, --json]
    parse: json
    # A package that several workspaces use has a list of entries.
    select: "items(@)[*].[let $name = [0] in to_array([1])[*].merge(@, { name: $name })][][]"
    item: { name: string, current: string?, wanted: string, latest: string, dependent: string? }
    # npm exits 1 when anything is outdated. A real failure also says so on stderr.
    exit: { 1: { stderr: "(?<![^])(?![^]*^npm (error|ERR!))", error: ok } }
    examples: [{ args: [] }]

  install:
    summary: Install packages, or all that package.json names
    effect: write
    network: true
    input:
      {
        packages: string*,
        dev: boolean Save them as development dependencies,
        scripts: boolean Run the packages' install scripts,
      }
    positional: [packages]
    root: "{project}"
    omit: ' in \d+(?:ms|[smh])$'
    run: [npm, install, { if: dev, then: --save-dev }, { if: scripts, else: --ignore-scripts }, --, "{packages}"]
    examples: [{ args: [] }]

  uninstall:
    summary: Remove packages
    effect: write
    network: true
    input: { packages: string+ }
    positional: [packages]
    root: "{project}"
    omit: ' in \d+(?:ms|[smh])$'
    run: [npm, uninstall, --ignore-scripts, --, "{packages}"]
    examples: [{ args: [left-pad] }]
