# yaml-language-server: $schema=../spec/adapter.schema.json
name: rsync
version: 1.0.0
summary: Make one local folder like another with rsync
env: { LC_ALL: C, TZ: UTC }
exit:
  23:
    {
      stderr: "change_dir .* failed",
      error: NOT_A_FOLDER,
      exit: 3,
      summary: The source or the destination is not a folder,
    }
  24: { error: FILES_VANISHED, retryable: true, summary: Files went away during the copy }

shared:
  # A folder's time changes with every file that arrives in it, which would change the plan of a resumed copy.
  - &rsync [
      rsync,
      --archive,
      --omit-dir-times,
      --mkpath,
      { if: quick, else: --checksum },
      { if: delete, then: --delete },
      ["--exclude={exclude}"],
    ]
  - &folders ["{source}/", "{destination}/"]

commands:
  sync:
    summary: Copy what is new or changed in a folder to another
    effect: destructive
    input:
      source: path
      destination: path
      delete: boolean Also delete what the source does not have
      exclude: string* A pattern of files to leave alone
      quick: boolean Compare sizes and times, and not content
    positional: [source, destination]
    run: [*rsync, *folders]
    writes: ["{destination}"]
    plan:
      run: [*rsync, --dry-run, "--out-format=%i|%l|%M|%C|%B|%n|/|%L", *folders]
      parse:
        regex:
          - '^(?<how>.)(?<type>.)[^|]*\|(?<size>\d+)\|(?<time>[^|]*)\| *(?<checksum>\w+)? *\|(?<mode>[^|]*)\|(?<path>.+?)\|/\|(?: -> (?<target>.*))?$'
          - '^created (?:\d+ )?director(?:y|ies) (?<folder>.+)'
      select: >-
        !folder && merge(
          { action: how == '*' && 'delete' || 'copy', path: from_octal(path) },
          how != '*' && { mode: mode, target: from_octal(target) } || `{}`,
          how != '*' && type == 'f' && { size: size, modified: time, checksum: checksum } || `{}`
        )
      item:
        {
          action: { enum: [copy, delete] },
          path: string,
          size: integer?,
          modified: string? In UTC,
          mode: string?,
          target: string? Where a link leads,
          checksum: string?,
        }
    examples: [{ args: [photos, backup] }]
