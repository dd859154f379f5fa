# Starts agentpack's gateway at login: sh start.sh <node> <agentpack> <arguments>
# An upgrade of Node may have removed either path. Then this takes the one that a new terminal would find.
node=$1
program=$2
shift 2

if [ ! -x "$node" ] || [ ! -f "$program" ]; then
  # Version managers set PATH in the shell's start-up files. Nothing else is taken, since the rest may hold secrets.
  PATH=$("${SHELL:-/bin/sh}" -l -i -c /usr/bin/env </dev/null 2>/dev/null | while IFS= read -r line; do
    case $line in PATH=*) printf '%s:' "${line#PATH=}" ;; esac
  done)$PATH
  export PATH
  if [ ! -f "$program" ]; then exec agentpack "$@"; fi
  exec node "$program" "$@"
fi

# fnm's folder on PATH ends with the login, and the agents need a `node` too.
export PATH="$PATH:${node%/*}"
exec "$node" "$program" "$@"
