// Each script hands the words to `agentpack complete`, whose first line says whether files fit, and whose other lines
// are `word<tab>description`. Names come from a repository's files, so no script evaluates or expands them.

export const SCRIPTS: Record<string, string> = {
  bash: `_agentpack() {
  local line=\${COMP_LINE:0:COMP_POINT} words current= before= kind word rest
  # COMP_WORDS is also split at ":" and "=", and bash replaces only the part after those.
  IFS=$' \\t' read -a words <<<"$line"
  if [[ $line != *[[:space:]] ]]; then
    current=\${words[\${#words[@]}-1]}
    unset "words[\${#words[@]}-1]"
  fi
  [[ $current == *"$2" ]] && before=\${current%"$2"}
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\\t' read -r word rest; do
      printf -v word %q "\${word#"$before"}"
      COMPREPLY+=("$word")
    done
  } < <(command agentpack complete "--current=$current" -- "\${words[@]:1}" 2>/dev/null)
  [[ $kind == files ]] || compopt +o default 2>/dev/null
  return 0
}
complete -o default -F _agentpack agentpack
`,
  zsh: `#compdef agentpack
_agentpack() {
  local -a lines offers
  local line
  lines=("\${(@f)$(command agentpack complete "--current=\${(Q)PREFIX}" -- "\${(@Q)words[2,CURRENT-1]}" 2>/dev/null)}")
  if [[ $lines[1] == files ]]; then
    compset -P '--*='
    _files
    return
  fi
  for line in "\${(@)lines[2,-1]}"; do
    line=\${\${line//\\\\/\\\\\\\\}//:/\\\\:}
    offers+=("\${line/$'\\t'/:}")
  done
  _describe agentpack offers
}
if [[ $funcstack[1] == _agentpack ]]; then _agentpack "$@"; else compdef _agentpack agentpack; fi
`,
  fish: `function __agentpack_complete
    set -l words (commandline -opc)
    set -e words[1]
    set -l current (commandline -ct)
    set -l lines (command agentpack complete "--current=$current" -- $words 2>/dev/null)
    if test "$lines[1]" = files
        set -l flag (string match -r -- '^--[^=]+=' "$current")
        for path in (__fish_complete_path (string replace -r -- '^--[^=]+=' '' "$current"))
            printf '%s\\n' "$flag$path"
        end
    else
        set -e lines[1]
        string join -- \\n $lines
    end
end
complete -c agentpack -f -a '(__agentpack_complete)'
`,
  powershell: `Register-ArgumentCompleter -Native -CommandName agentpack -ScriptBlock {
    param($current, $command, $cursor)
    $words = @($command.CommandElements | Select-Object -Skip 1 |
        Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
    $kind, $lines = @(& agentpack complete "--current=$current" '--' @words 2>$null)
    if ($kind -ne 'words') { return }
    foreach ($line in $lines) {
        $word, $description = $line -split "\`t", 2
        $text = $word
        if ($word -notmatch '^[\\w./:=-]+$') {
            $text = "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($word) + "'"
        }
        [Management.Automation.CompletionResult]::new($text, $word, 'ParameterValue', "$word $description")
    }
}
`,
};
