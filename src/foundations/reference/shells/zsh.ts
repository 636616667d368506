import { GENERATED } from "../page.ts";
import { shellWord } from "../shell-words.ts";
import { loaders } from "./bourne.ts";
import type { CompletionTable } from "./table.ts";

export function zshScript(table: CompletionTable): string {
  const { prefix } = table;
  const tool = shellWord(table.tool);
  return `#compdef ${tool}
# ${GENERATED}

${loaders(table, true)}

${prefix}__describe() {
  local -a offers names=("\${(@P)2}") notes=("\${(@P)3}")
  local i
  for ((i = 1; i <= $#names; i++)); do
    offers+=("\${\${names[i]//\\\\/\\\\\\\\}//:/\\\\:}\${notes[i]:+:\${notes[i]//\\\\/\\\\\\\\}}")
  done
  _describe -t "$1s" "$1" offers
}

${prefix}() {
  local -a subcommands targets subcommand_notes flags flag_kinds flag_notes slots rest values expl
  local word kind=switch ended= position=1 found

  ${prefix}__topic 0
  for word in "\${(@Q)words[2,CURRENT-1]}"; do
    found=\${subcommands[(Ie)$word]}
    if [[ $kind != switch ]]; then kind=switch
    elif [[ -z $ended && $word == -- ]]; then ended=1
    elif [[ -z $ended && $word == -?* ]]; then kind=\${flag_kinds[\${flags[(ie)$word]}]:-switch}
    elif ((position == 1 && found)); then ${prefix}__topic \${targets[found]}
    else position=$((position + 1))
    fi
  done

  if [[ $kind != switch ]]; then :
  elif [[ -z $ended && $PREFIX == --*=* ]]; then
    word=\${PREFIX%%=*}=
    ((\${flags[(Ie)$word]})) || word=\${word%=}
    kind=\${flag_kinds[\${flags[(ie)$word]}]}
    compset -P 1 '*='
  elif [[ -z $ended && $PREFIX == -* ]]; then
    ${prefix}__describe option flags flag_notes
    return
  elif ((position == 1 && $#subcommands)); then
    ${prefix}__describe command subcommands subcommand_notes
    (($#slots)) || return
    kind=\${slots[1]}
  else kind=\${slots[position]:-\${rest[1]}}
  fi

  case $kind in
    file) _files ;;
    [0-9]*) ${prefix}__choices $kind; _wanted values expl value compadd -a values ;;
    *) return 1 ;;
  esac
}

compdef ${prefix} ${tool}
# From fpath, this file is loaded by the first Tab, which it must answer too.
if [[ \${zsh_eval_context[-1]} == loadautofunc ]]; then ${prefix} "$@"; fi
`;
}
