# shellcheck shell=bash
# Completion for bash, and for zsh after `autoload -U bashcompinit && bashcompinit`.

_fabricast() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$word")
  done < <("${COMP_WORDS[0]}" complete -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "${COMP_WORDS[COMP_CWORD]}" 2>/dev/null)
  if [[ ${COMPREPLY[*]} == *= ]]; then
    compopt -o nospace 2>/dev/null || true
  fi
}

complete -o default -F _fabricast fabricast
