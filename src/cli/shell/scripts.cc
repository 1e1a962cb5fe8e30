#include "cli/shell/completion.h"

namespace loam::cli {
namespace {

constexpr std::string_view bash_script = R"bash(# Completes loam in bash.
_loam() {
  local line=${COMP_LINE:0:COMP_POINT} words word IFS=$' \t\n'
  read -a words <<<"$line"
  [[ $line != *[^\\][[:space:]] ]] || words+=('')
  # Bash replaces only what follows the last equals sign or colon.
  local kept=${words[-1]%"$2"}
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    case $word in
      :files) compopt -o default ;;
      :folders) compopt -o dirnames ;;
      *=) COMPREPLY+=("${word#"$kept"}") ;;
      *) COMPREPLY+=("${word#"$kept"} ") ;;
    esac
  done < <("${1/#\~\//$HOME/}" completion -suggest -- "${words[@]:1}" 2>/dev/null)
  ((${#COMPREPLY[@]} == 0)) || compopt -o nospace
}
complete -F _loam loam
)bash";

constexpr std::string_view zsh_script = R"zsh(#compdef loam
_loam() {
  local line
  local -a whole unfinished
  for line in ${(f)"$(${~words[1]} completion -suggest -- \
      "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
    case $line in
      :files) compset -P 1 '-*='; _files; return ;;
      :folders) compset -P 1 '-*='; _files -/; return ;;
      *=$'\t'*) unfinished+=("${line/$'\t'/:}") ;;
      *) whole+=("${line/$'\t'/:}") ;;
    esac
  done
  _describe 'command or option' whole -- unfinished -S ''
}
# This file works both from fpath and when it is sourced.
if [[ $funcstack[1] == _loam ]]; then _loam "$@"; else compdef _loam loam; fi
)zsh";

constexpr std::string_view fish_script = R"fish(# Completes loam in fish.
function __loam_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~/' $HOME/ -- $words[1])
    set -e words[1]
    set -l flag (string match -r -- '^-[^=]*=' "$typed")
    set -l path (string replace -r -- '^-[^=]*=' '' "$typed")
    for line in ($program completion -suggest -- $words "$typed" 2>/dev/null)
        switch $line
            case :files
                printf '%s\n' "$flag"(__fish_complete_path "$path")
            case :folders
                printf '%s\n' "$flag"(__fish_complete_directories "$path")
            case '*'
                printf '%s\n' $line
        end
    end
end
complete -c loam -f -a '(__loam_complete)'
)fish";

}  // namespace

std::optional<std::string_view> completion_script(std::string_view shell) {
  if (shell == "bash") return bash_script;
  if (shell == "zsh") return zsh_script;
  if (shell == "fish") return fish_script;
  return std::nullopt;
}

}  // namespace loam::cli
