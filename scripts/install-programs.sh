#!/bin/sh
# Installs those of the named programs that are missing, with apt, Homebrew or conda-forge.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

missing=""
for program in "$@"; do
    has "$program" || missing="$missing $program"
done
[ -n "$missing" ] || exit 0

conda=""
for candidate in conda mamba micromamba; do
    if has "$candidate"; then conda=$candidate; fi
done
sudo=""
[ "$(id -u)" = 0 ] || sudo=sudo

if has apt-get && { [ -z "$sudo" ] || { has sudo && [ -z "$conda" ]; }; }; then
    echo "Missing:$missing. Installing with ${sudo:+sudo }apt-get."
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing
elif has brew; then
    echo "Missing:$missing. Installing with Homebrew."
    brew install $(echo "$missing" | sed 's/iverilog/icarus-verilog/; s/g++/gcc/')
elif [ -n "$conda" ]; then
    echo "Missing:$missing. Installing from conda-forge into .tools/conda."
    action=create
    [ ! -d .tools/conda/conda-meta ] || action=install
    "$conda" "$action" -y -q -p "$PWD/.tools/conda" --override-channels -c conda-forge \
        $(echo "$missing" | sed 's/g++/gxx/')
else
    echo "Missing:$missing. Install with your package manager, then run this again." >&2
    exit 3
fi
