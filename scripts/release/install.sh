#!/bin/sh
# Installs one version of agentpack for this user. It edits no start-up file and does not change PATH.
#
#   AGENTPACK_INSTALL_DIR   where the command goes (default: ~/.local/bin)
#   AGENTPACK_DOWNLOAD_URL  a mirror of this release's files
set -eu

version=@VERSION@
checksum=@CHECKSUM@
url=@URL@

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

download() {
  if has curl; then
    curl --fail --silent --show-error --location --retry 2 --output "$work/$1" "$url/$1"
  elif has wget; then
    wget --quiet --output-document "$work/$1" "$url/$1"
  else
    fail "this needs curl or wget"
  fi || fail "could not download $url/$1"
}

# All work is in a function, so a download of this script that is cut short runs nothing.
main() {
  url=${AGENTPACK_DOWNLOAD_URL:-$url}
  bin=${AGENTPACK_INSTALL_DIR:-$HOME/.local/bin}
  lib=$HOME/.local/lib/agentpack
  tarball=agentpack-$version.tgz

  has node || fail "agentpack needs Node 20.19 or later, and there is no node on PATH"
  node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 1000 + b >= 20019 ? 0 : 1)' ||
    fail "agentpack needs Node 20.19 or later, and this is $(node --version)"

  mkdir -p "$lib" "$bin"
  work=$(mktemp -d "$lib/.install.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' INT TERM HUP

  download "$tarball"
  download checksums.txt
  actual=$(node -e 'console.log(crypto.createHash("sha256").update(fs.readFileSync(0)).digest("hex"))' <"$work/$tarball")
  if [ "$actual" != "$checksum" ] || ! grep -qxF "$checksum  $tarball" "$work/checksums.txt"; then
    fail "$tarball does not have the checksum of this release; nothing was installed"
  fi

  tar -xzf "$work/$tarball" -C "$work"
  [ "$(node "$work/package/dist/agentpack.cjs" --version)" = "$version" ] || fail "$tarball does not run; nothing was installed"
  if [ -e "$lib/$version" ]; then mv "$lib/$version" "$work/replaced"; fi
  mv "$work/package" "$lib/$version"

  if [ -e "$bin/agentpack" ] && [ ! -L "$bin/agentpack" ]; then
    mv "$bin/agentpack" "$bin/agentpack.before-$version"
    printf 'Moved the program that was there to %s\n' "$bin/agentpack.before-$version"
  fi
  ln -sfn "$lib/$version/dist/agentpack.cjs" "$bin/agentpack"

  printf 'Installed agentpack %s as %s\n' "$version" "$bin/agentpack"
  case ":$PATH:" in
    *":$bin:"*) ;;
    *) printf '%s is not on your PATH. Add it there to run agentpack by name.\n' "$bin" ;;
  esac
}

main
