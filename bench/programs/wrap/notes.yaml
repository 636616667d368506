name: notes
version: 1.0.0
commands:
  search:
    summary: Find a text
    input: { pattern: string, dir: string }
    positional: [pattern, dir]
    run: [rg, --json, --, "{pattern}", "{dir}"]
    parse: ndjson
    select: "type == 'match' && { path: data.path.text } || `null`"
    item: { path: string }
    exit: { 1: ok }
