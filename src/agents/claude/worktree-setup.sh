# Sets up the Git worktree that Claude Code is in, once. It needs only sh, awk and Git.
# A checkout may give this file CRLF line ends, which sh cannot read. Up to here, every line ends in a comment.
[ "${1-}" = lf ] || exec sh -c "$(awk '{ sub(/\r$/, ""); print }' "$0")" "$0" lf #

# Whatever a hook prints on stdout goes into the model's context.
exec >&2

# The first "cwd" of the event is its own. A quote inside a JSON string has a backslash, so no text can pose as it.
dir=$(awk '
  { event = event $0 }
  END {
    if (!match(event, /[{,][ \t]*"cwd"[ \t]*:[ \t]*"/)) exit
    for (at = RSTART + RLENGTH; (c = substr(event, at, 1)) != "\"" && c != ""; at++) {
      if (c == "\\") { c = substr(event, ++at, 1); if (c == "n") c = "\n"; if (c == "t") c = "\t" }
      printf "%s", c
    }
  }')
cd -- "${dir:-.}" || exit 1

unset GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR
git_dir=$(git rev-parse --absolute-git-dir 2>/dev/null) || exit 0
# Only a linked worktree has this file.
[ -f "$git_dir/commondir" ] || exit 0
marker=$git_dir/agentpack-setup-done
[ -e "$marker" ] && exit 0

# A session and its subagent may start together. The second waits for the first.
lock=$git_dir/agentpack-setup-running
until (set -C && echo "$$" >"$lock") 2>/dev/null; do
  [ -w "$git_dir" ] || exit 1
  holder=$(cat "$lock" 2>/dev/null)
  sleep 1
  [ "$holder" = "$(cat "$lock" 2>/dev/null)" ] && ! kill -0 "$holder" 2>/dev/null && rm -f "$lock"
done
trap 'rm -f "$lock"' EXIT
[ -e "$marker" ] && exit 0

main=$(git worktree list --porcelain | awk 'NR == 1 { print substr($0, 10) }')
export ROOT_WORKTREE_PATH="$main"
cd -- "$(git rev-parse --show-toplevel)" || exit 1

shell=$(command -v bash) || shell=sh
set_up() {
  for command; do
    "$shell" -c -- "$command" </dev/null && continue
    code=$?
    printf 'Worktree set-up stopped with exit code %s: %s\n' "$code" "$command"
    exit "$code"
  done
  : >"$marker"
}
