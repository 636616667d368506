# yaml-language-server: $schema=../spec/adapter.schema.json
name: git
version: 1.0.0
summary: Read and change a git repository
endOfOptions: --
reach: "./{up}"
pass: [GIT_AUTHOR_*, GIT_COMMITTER_*, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM, GIT_CEILING_DIRECTORIES, EMAIL]
env:
  LC_ALL: C
  # The sandbox mounts the working folder on its own.
  GIT_DISCOVERY_ACROSS_FILESYSTEM: "1"
  # A partial clone must not start a transport to fetch what it lacks.
  GIT_ALLOW_PROTOCOL: none
  GIT_NO_LAZY_FETCH: "1"
  NOTHING: ""
exit:
  128:
    - { stderr: not a git repository, error: NOT_A_REPOSITORY, exit: 3, summary: This folder is not in a repository }
    - {
        stderr: "bad revision|bad object|unknown revision|invalid reference|could not resolve",
        error: UNKNOWN_REVISION,
        exit: 3,
        summary: No commit has that name,
      }
    - { stderr: "did not match any|no such path", error: UNKNOWN_PATH, exit: 3, summary: git does not know that path }
    - {
        stderr: "\\.lock': File exists",
        error: REPOSITORY_BUSY,
        exit: 3,
        retryable: true,
        summary: Another git is at work,
      }

lookups:
  # The filter programs that the repository's own config names. The user's, such as Git LFS, stay in use.
  filters:
    run: [git, config, --show-scope, --name-only, --get-regexp, '^filter\.']
    match: '^(?:local|worktree)\t(.+)'
    exit: { 1: ok }
  up:
    run: [git, rev-parse, --show-cdup]

shared:
  # Each setting switches off a way in which a repository's config could make a read run a program.
  - &read [
      git,
      --no-pager,
      --no-optional-locks,
      -c,
      core.fsmonitor=false,
      -c,
      core.hooksPath=/dev/null,
      -c,
      log.showSignature=false,
      -c,
      core.quotePath=true,
      -c,
      color.ui=never,
      -c,
      i18n.logOutputEncoding=UTF-8,
    ]
  - &readFiles [*read, ["--config-env={filters}=NOTHING"]]
  - &write [git, -c, gc.auto=0, -c, maintenance.auto=false]
  # With no paths of its own, a call through a gateway covers the part of the repository that is served.
  - &paths { if: paths, then: ":(literal){paths}", else: ":(literal){served}" }
  - &notHidden ":(exclude,top,glob){hidden}"
  - &patch [
      --patch,
      --find-renames,
      --no-ext-diff,
      --no-textconv,
      --no-color,
      --no-prefix,
      --no-relative,
      --submodule=short,
      --ignore-submodules=dirty,
    ]
  - &filePatterns
    start: '^(?:diff --|\* Unmerged path |commit )'
    regex:
      - '^commit (?<hash>\w+)(?<inPart> in part)?\n(?<parents>[^\n]*)\nby (?<author>[^\n]*)\nat (?<email>[^\n]*)\n(?<date>[^\n]*)\n(?<message>.*)'
      - '^diff --git (?<path>[^\n]+) \k<path>\n'
      - '^(?:diff --cc|diff --combined|\* Unmerged path) (?<conflict>[^\n]+)'
      - '\n(?<how>rename|copy) from (?<from>[^\n]+)\n\w+ to (?<path>[^\n]+)'
      - '\n(?<how>new|deleted) file mode (?<mode>\d+)'
      - '\nold mode (?<oldMode>\d+)\nnew mode (?<mode>\d+)'
      - '\n(?<binary>Binary) files '
      - '\n(?<patch>@@.*)'
  - &file >-
    hash && @ || {
      path: unquote(path || conflict), from: unquote(from), mode: mode, oldMode: oldMode, binary: binary != `null`, patch: patch,
      change: conflict && 'unmerged' || how == 'new' && 'added' || how == 'rename' && 'renamed' || how == 'copy' && 'copied' || how || 'modified',
      added: length(split(patch || 'x', `"\n+"`)) - `1`, removed: length(split(patch || 'x', `"\n-"`)) - `1`
    }
  - &fileType
    path: string From the top of the repository
    change: { enum: [added, modified, deleted, renamed, copied, unmerged] }
    from: string?
    mode: string?
    oldMode: string?
    binary: boolean
    added: integer
    removed: integer
    patch: string? The hunks, in unified format

commands:
  status:
    summary: List the files that differ from the last commit
    input: { paths: path* }
    positional: [paths]
    run:
      [
        *readFiles,
        status,
        --porcelain=v1,
        --untracked-files=all,
        --ignore-submodules=dirty,
        --renames,
        --,
        *paths,
        *notHidden,
      ]
    parse: { regex: '^(?<staged>.)(?<unstaged>.) (?:(?<from>"(?:[^"\\]|\\.)*"|[^" ]+) -> )?(?<path>.+)$' }
    select: >-
      let $word = { M: 'modified', T: 'retyped', A: 'added', D: 'deleted', R: 'renamed', C: 'copied', "?": 'untracked' },
          $staged = staged, $unstaged = unstaged, $conflict = contains(['DD', 'AA'], join('', [staged, unstaged])) || staged == 'U' || unstaged == 'U'
      in { path: unquote(path), from: unquote(from),
           staged: !$conflict && staged != '?' && (items($word)[?[0] == $staged] | [0][1]) || `null`,
           unstaged: $conflict && 'unmerged' || (items($word)[?[0] == $unstaged] | [0][1]) }
    item: { path: string From the top of the repository, staged: string?, unstaged: string?, from: string? }
    examples: [{ args: [] }]

  log:
    summary: List commits, the newest first
    input: { paths: path*, revision: string? A commit or a range, author: string?, since: string?, grep: string? }
    positional: [paths]
    run:
      [
        *read,
        log,
        -z,
        "--format=%H%n%P%n%an%n%ae%n%aI%n%s%n%b",
        "--author={author}",
        "--since={since}",
        "--grep={grep}",
        "{revision}",
        --,
        *paths,
      ]
    parse:
      separator: "\0"
      regex: '^(?<hash>\w+)\n(?<parents>[^\n]*)\n(?<author>[^\n]*)\n(?<email>[^\n]*)\n(?<date>[^\n]*)\n(?<subject>[^\n]*)\n(?<body>.+?)?\n?$'
    select: "merge(@, { parents: split(parents, ' ')[?@ != ''] })"
    item:
      { hash: string, date: string, author: string, subject: string, email: string, parents: [string], body: string? }
    exit: { 128: { stderr: does not have any commits yet, error: ok } }
    examples: [{ args: [] }]

  diff:
    summary: List the changed files, each with its patch
    input:
      {
        paths: path*,
        staged: boolean Compare the index with the last commit,
        from: string? A commit,
        to: string? Another commit,
      }
    positional: [paths]
    flags: { to: { needs: [from], conflicts: [staged] } }
    run:
      [
        *readFiles,
        diff,
        *patch,
        { if: staged, then: --cached },
        "{from}^{commit}",
        "{to}^{commit}",
        --,
        *paths,
        *notHidden,
      ]
    # The left side of a range may be any tree, whose files the paths would then be matched against.
    escapes: { from: &range '(?<!\.)\.\.(?!\.)', to: *range }
    parse: *filePatterns
    select: *file
    item: *fileType
    exit: { 129: { stderr: Not a git repository, error: NOT_A_REPOSITORY, exit: 3 } }
    examples: [{ args: [] }]

  show:
    summary: Show one commit, and what it changed since its first parent
    input: { revision: { type: string, default: HEAD } }
    positional: [revision]
    # The message is indented, so that no line of it can pass for the start of a file's patch.
    run:
      [
        *read,
        show,
        *patch,
        --root,
        --diff-merges=first-parent,
        {
          if: served,
          then: "--format=commit %H in part%n%P%nby %an%nat %ae%n%aI%n%w(0,1,1)%B",
          else: "--format=commit %H%n%P%nby %an%nat %ae%n%aI%n%w(0,1,1)%B",
        },
        --max-count=1,
        --no-walk,
        --sparse,
        "{revision}^{commit}",
        --,
        ":(literal){served}",
        *notHidden,
      ]
    parse: *filePatterns
    select: *file
    gather: "merge([0], { parents: split([0].parents, ' ')[?@ != ''], message: [0].inPart && ![1] && '(It changes nothing that is served.)' || trim(replace([0].message, `\"\\n \"`, `\"\\n\"`)), files: [1:] })"
    output:
      {
        hash: string,
        date: string,
        author: string,
        email: string,
        parents: [string],
        message: string,
        files: [*fileType],
      }
    examples: [{ args: [] }]

  blame:
    summary: List a file's lines, each with the commit that last changed it
    input: { file: path, revision: string?, lines: "string? A range, such as 10,20" }
    positional: [file]
    reach: "{file}"
    run: [*readFiles, blame, --line-porcelain, --no-textconv, "-L{lines}", "{revision}", --, "{file}"]
    parse:
      start: '^[0-9a-f]{40,} \d'
      regex: '^(?<hash>\w+) \d+ (?<line>\d+)[^\n]*\nauthor (?<author>[^\n]*)\n.*?\nauthor-time (?<time>-?\d+)\n.*?\nsummary (?<subject>[^\n]*)\n.*?\n\t(?<text>.*)\n$'
    # A line that is not committed has no commit to name.
    select: "trim(hash, '0') == '' && { line: line, text: text } || @"
    item: { line: integer, text: string, hash: string?, author: string?, time: integer? Unix time, subject: string? }
    examples: [{ args: [README.md] }]

  branches:
    summary: List the branches
    input: { remote: boolean Also list those of remotes }
    run:
      [
        *read,
        for-each-ref,
        "--format=%(HEAD) %(refname:lstrip=2) %(objectname) %(upstream:lstrip=2) %(upstream:track) %(subject)",
        refs/heads,
        { if: remote, then: refs/remotes },
      ]
    parse:
      {
        regex: '^(?<current>.) (?<name>[^ ]+) (?<hash>\w+) (?<upstream>[^ ]+)? (?:\[(?:gone|(?:ahead (?<ahead>\d+))?(?:, )?(?:behind (?<behind>\d+))?)\])? (?<subject>.*)$',
      }
    select: "merge(@, { current: current == '*' })"
    item:
      {
        name: string,
        current: boolean,
        hash: string,
        subject: string,
        upstream: string?,
        ahead: integer?,
        behind: integer?,
      }
    examples: [{ args: [] }]

  add:
    summary: Stage files for the next commit
    effect: write
    input: { paths: path+ }
    positional: [paths]
    root: "./{up}"
    run: [*write, add, --, ":(literal){paths}", *notHidden]
    examples: [{ args: [README.md] }]

  commit:
    summary: Commit what is staged
    effect: write
    input: { message: string, all: boolean Also commit the changes to tracked files that are not staged }
    flags: { message: { short: m } }
    root: "./{up}"
    run:
      [
        *write,
        commit,
        --file=-,
        { if: all, then: { if: hidden, then: [--include, --, ":/", [*notHidden]], else: --all } },
      ]
    stdin: "{message}"
    examples: [{ args: [--all, --message, Explain the setup] }]

  switch:
    summary: Switch to a branch
    effect: write
    input: { branch: string, create: boolean Make the branch first }
    positional: [branch]
    root: "./{up}"
    run: [*write, switch, { if: create, then: --create }, "{branch}"]
    examples: [{ args: [--create, draft] }]

  restore:
    summary: Throw away the changes to files
    effect: destructive
    input:
      {
        paths: path+,
        staged: boolean Unstage them and keep the files as they are,
        source: string? The commit to take them from,
      }
    positional: [paths]
    root: "./{up}"
    run:
      [
        *write,
        restore,
        { if: staged, then: --staged },
        "--source={source}^{commit}",
        --,
        ":(literal){paths}",
        *notHidden,
      ]
    exit: { 1: { stderr: did not match any, error: UNKNOWN_PATH, exit: 3 } }
    examples: [{ args: [README.md] }]
