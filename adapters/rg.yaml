# yaml-language-server: $schema=../spec/adapter.schema.json
name: rg
version: 1.0.0
summary: Search files with ripgrep
endOfOptions: --
exit:
  1: ok
  2:
    - {
        stderr: "regex parse error|error parsing glob|unrecognized file type|is not allowed in a regex",
        error: INVALID_ARGUMENTS,
      }
    - { stderr: No files were searched, error: ok }
    - { error: NOT_ALL_READ, exit: 5, summary: Some files could not be read }

shared:
  # Sorted, so that a page of results follows on from the one before.
  - &rg [
      rg,
      --no-config,
      --sort=path,
      ["--glob={glob}"],
      ["--type={type}"],
      { if: hidden, then: --hidden },
      { if: ignored, then: --no-ignore },
    ]
  - &filters
    paths: path* Files and folders to search instead of the working folder
    glob: string* Only the files that match, or with a leading ! those that do not
    type: string* A kind of file, such as js
    hidden: boolean Also hidden files
    ignored: boolean Also the files that .gitignore leaves out
  - &paths { if: paths, then: "{paths}", else: . }

commands:
  search:
    summary: List the lines that match a pattern
    input:
      pattern: string A regular expression
      <<: *filters
      fixed: boolean Take the pattern as plain text
      ignoreCase: boolean
    positional: [pattern, paths]
    run:
      [
        *rg,
        --json,
        { if: fixed, then: --fixed-strings },
        { if: ignoreCase, then: --ignore-case },
        "--regexp={pattern}",
        --,
        *paths,
      ]
    parse: ndjson
    select: >-
      type == 'match' && (data | {
        path: path.text || from_base64(path.bytes), line: line_number, column: (submatches[0].start || `0`) + `1`,
        text: trim_right(not_null(lines.text, from_base64(lines.bytes)), `"\r\n"`)
      })
    item: { path: string, line: integer, column: integer In bytes, text: string }
    examples: [{ args: [TODO] }]

  files:
    summary: List the files that a search would read
    input: *filters
    positional: [paths]
    run: [*rg, --files, --null, --, *paths]
    parse: { separator: "\0", regex: "(?<path>.+)" }
    item: { path: string }
    examples: [{ args: [] }]
