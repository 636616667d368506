import { GENERATED } from "../page.ts";
import type { CompletionTable, Variables } from "./table.ts";

const fishWord = (word: string): string => (/^[\w-]+$/.test(word) ? word : `'${word.replace(/[\\']/g, "\\$&")}'`);

const assign = (variables: Variables, verb = "set"): string =>
  Object.entries(variables)
    .map(([name, values]) => [verb, "--", name, ...values.map(fishWord)].join(" "))
    .join("; ");

const cases = (all: Variables[]): string =>
  [
    "    switch $argv[1]",
    ...all.map((variables, number) => `        case ${number}; ${assign(variables)}`),
    "    end",
  ].join("\n");

export function fishScript({ prefix, common, topics, choices, ...table }: CompletionTable): string {
  const tool = fishWord(table.tool);
  return `# ${GENERATED}

function ${prefix}__topic --no-scope-shadowing
${cases(topics)}
    ${assign(common, "set -a")}
end

function ${prefix}__choices --no-scope-shadowing
${cases(choices)}
end

# Prints what fits at the cursor, and succeeds if files fit too.
function ${prefix}
    for name in subcommands targets subcommand_notes flags flag_kinds flag_notes slots rest values ended found
        set --function $name
    end
    set -l kind switch
    set -l position 1
    set -l lead ''
    set -l typed (commandline -opc)
    set -l current (commandline -ct)

    ${prefix}__topic 0
    for word in $typed[2..]
        if test $kind != switch
            set kind switch
        else if test -z "$ended"; and contains -- $word --
            set ended 1
        else if test -z "$ended"; and string match -qr -- '^-.' $word
            set found (contains -i -- $word $flags); and set kind $flag_kinds[$found]
        else if test $position = 1; and set found (contains -i -- $word $subcommands)
            ${prefix}__topic $targets[$found]
        else
            set position (math $position + 1)
        end
    end

    if test $kind != switch
        true
    else if test -z "$ended"; and string match -q -- '--*=*' "$current"
        set -l name (string split -m 1 -f 1 -- = $current)
        set lead $name=
        set found (contains -i -- $lead $flags; or contains -i -- $name $flags); and set kind $flag_kinds[$found]
    else if test -z "$ended"; and string match -q -- '-*' "$current"
        for i in (seq (count $flags))
            printf '%s\\t%s\\n' $flags[$i] $flag_notes[$i]
        end
    else if test $position = 1; and set -q subcommands[1]
        for i in (seq (count $subcommands))
            printf '%s\\t%s\\n' $subcommands[$i] $subcommand_notes[$i]
        end
        set -q slots[1]; and set kind $slots[1]
    else
        set kind $slots[$position] $rest
        set kind $kind[1]
    end

    ${prefix}__choices $kind
    string join -- \\n $lead$values
    test $kind = file
end

complete -c ${tool} -e
complete -c ${tool} -f -a '(${prefix})'
complete -c ${tool} -n '${prefix} >/dev/null' -F
`;
}
