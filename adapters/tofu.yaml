# yaml-language-server: $schema=../spec/adapter.schema.json
name: tofu
version: 1.0.0
summary: Plan and apply infrastructure with OpenTofu
# Providers are programs that OpenTofu reaches through Unix sockets, and that call their clouds.
network: true
sockets: true
pass: [TF_VAR_*, TF_TOKEN_*, TF_WORKSPACE, TF_DATA_DIR, TF_ENCRYPTION, AWS_*, GOOGLE_*, ARM_*]
credentials: [~/.aws, ~/.azure, ~/.config/gcloud, ~/.kube, ~/.terraform.d/credentials.tfrc.json]
env: { TF_IN_AUTOMATION: "1" }
exit:
  1:
    - {
        stderr: Saved plan is stale,
        error: PLAN_STALE,
        exit: 3,
        summary: The state has changed since the plan was saved,
      }
    - {
        stderr: Error acquiring the state lock,
        error: STATE_LOCKED,
        exit: 3,
        retryable: true,
        summary: Another run holds the state,
      }
    - {
        stderr: Failed to read the given file as a state or plan file,
        error: NO_SAVED_PLAN,
        exit: 3,
        summary: That file is not a saved plan,
      }

shared:
  - &file { type: string, x-path: true, default: tofu.plan, description: The file of the saved plan }

commands:
  plan:
    summary: Work out what would change, and save that plan in a file
    effect: write
    input:
      { out: *file, var: string* A variable as NAME=VALUE, varFile: path*, destroy: boolean Plan to destroy everything }
    run:
      [
        tofu,
        plan,
        -input=false,
        -no-color,
        "-out={out}",
        "-var={var}",
        "-var-file={varFile}",
        { if: destroy, then: -destroy },
      ]
    examples: [{ args: [--out, next.plan] }]

  apply:
    summary: Apply a saved plan, and nothing else
    effect: destructive
    input: { file: *file }
    positional: [file]
    run: [tofu, apply, -input=false, -no-color, "{file}"]
    plan:
      saved: "{file}"
      run: [tofu, show, -json, -no-color, "{file}"]
      parse: json
      # Values are left out, because this JSON does not mask the sensitive ones.
      select: >-
        [ resource_changes[?change.actions != ['no-op'] || change.importing || previous_address].{
            address: address, actions: change.actions, from: previous_address, imported: change.importing.id },
          items(output_changes || `{}`)[?[1].actions != ['no-op']].{ address: join('.', ['output', [0]]), actions: [1].actions }
        ][]
      item: { address: string, actions: [string], from: string? The address that it moves from, imported: string? }
    examples: [{ args: [] }]
