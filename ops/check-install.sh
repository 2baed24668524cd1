#!/bin/sh
# Proves an install: all six programs are there, are of one version, and start on a throwaway project.
# Usage: check-install.sh FOLDER
set -eu

bin=$(cd "${1:?usage: check-install.sh FOLDER}" && pwd)
roles='board driver builder critic reporter'

fail() {
    echo "error: $*" >&2
    exit 1
}

version_of() {
    said=$("$bin/$1" --version 2>/dev/null) || fail "$bin/$1 is missing or does not start; run 'make install'"
    echo "${said##* }"
}

version=$(version_of pushloop)
for role in $roles; do
    found=$(version_of "pushloop-$role")
    [ "$found" = "$version" ] || fail "$bin/pushloop-$role is $found and pushloop is $version; run 'make install'"
done

scratch=$(mktemp -d /tmp/pushloop-check.XXXXXX)
up=''
clean_up() {
    if [ -n "$up" ] && kill "$up" 2>/dev/null; then wait "$up" || true; fi
    rm -rf "$scratch"
}
trap clean_up EXIT
export PUSHLOOP_HOME="$scratch/state" PUSHLOOP_LOG=info
mkdir "$scratch/project"
cd "$scratch/project"
"$bin/pushloop" init >/dev/null
# With no charter and no card, nothing calls a model or runs a command.
rm CHARTER.md
printf '%s\n' 'bus.port = 0' 'page.port = 0' 'sandbox.backend = "none"' >pushloop.toml
"$bin/pushloop" up >"$scratch/output" 2>&1 &
up=$!

tenths=0
for role in $roles; do
    until grep -qs "$role-1 $version started" "$PUSHLOOP_HOME"/*/logs/"$role.log"; do
        kill -0 "$up" 2>/dev/null || fail "pushloop did not start: $(cat "$scratch/output")"
        [ $((tenths += 1)) -lt 600 ] || fail "the $role did not start: $("$bin/pushloop" service logs "$role" -n 3)"
        sleep 0.1
    done
done
"$bin/pushloop" card list >/dev/null
echo "All six programs of pushloop $version start from $bin."
