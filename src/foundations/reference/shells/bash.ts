import { GENERATED } from "../page.ts";
import { shellWord } from "../shell-words.ts";
import { loaders } from "./bourne.ts";
import type { CompletionTable } from "./table.ts";

export function bashScript(table: CompletionTable): string {
  const { prefix } = table;
  const tool = shellWord(table.tool);
  return `# ${GENERATED}

${loaders(table, false)}

${prefix}__kind() {
  local i
  kind=switch
  for i in "\${!flags[@]}"; do
    if [[ \${flags[i]} == "$1" ]]; then kind=\${flag_kinds[i]}; return; fi
  done
}

${prefix}() {
  local -a subcommands targets flags flag_kinds slots rest values names typed
  local line=\${COMP_LINE:0:COMP_POINT} word kind=switch ended= position=0 count=0 lead= i

  # bash splits words at = and :, so those that touch are joined again.
  for word in "\${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    if [[ $line == [[:space:]]* ]]; then count=$((count + 1)); fi
    line=\${line#"\${line%%[![:space:]]*}"}
    typed[count]+=\${line:0:\${#word}}
    line=\${line:\${#word}}
  done

  ${prefix}__topic 0
  for word in "\${typed[@]:1:count-1}"; do
    word=\${word//[\\\\\\'\\"]/}
    if [[ $kind != switch ]]; then kind=switch
    elif [[ ! $ended && $word == -- ]]; then ended=1
    elif [[ ! $ended && $word == -?* ]]; then ${prefix}__kind "$word"
    else
      for i in "\${!subcommands[@]}"; do
        if [[ $position == 0 && \${subcommands[i]} == "$word" ]]; then
          ${prefix}__topic "\${targets[i]}"
          continue 2
        fi
      done
      position=$((position + 1))
    fi
  done

  local current=\${typed[count]}
  values=()
  if [[ $kind != switch ]]; then :
  elif [[ ! $ended && $current == --*=* ]]; then
    lead=\${current%%=*}=
    ${prefix}__kind "$lead"
    if [[ $kind == switch ]]; then ${prefix}__kind "\${current%%=*}"; fi
  elif [[ ! $ended && $current == -* ]]; then values=("\${flags[@]}")
  else
    kind=\${slots[position]:-\${rest[0]}}
    if [[ $position == 0 ]]; then names=("\${subcommands[@]}"); fi
  fi
  if [[ $kind == [0-9]* ]]; then ${prefix}__choices "$kind"; fi
  if [[ $kind != file ]]; then compopt +o default 2>/dev/null; fi

  # Not compgen -W, which would expand the words. bash replaces only $2, the end of the current word.
  COMPREPLY=()
  for word in "\${names[@]}" "\${values[@]}"; do
    if [[ $current != "$lead"[\\'\\"]* ]]; then
      printf -v word %s%q "$lead" "$word"
      if [[ $word == "$current"* ]]; then COMPREPLY+=("\${word#"\${current%"$2"}"}"); fi
    elif [[ $word == "$2"* && $word != *[\\\\\\'\\"\\$\\\`\\!]* ]]; then COMPREPLY+=("$word")
    fi
  done
}

complete -o default -F ${prefix} -- ${tool}
`;
}
