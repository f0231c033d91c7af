#!/bin/sh
# Builds examples/outside against this checkout, verifies its plugins and trains with them.
#
# The example joins a workspace of links to this one, with the same lock file and target folder. Cargo then finds
# every dependency built already, where a workspace of its own would take minutes.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

ln -s "$root"/*/ "$root/.cargo" .
cp "$root/Cargo.lock" .
sed 's/^members = \[/members = ["my-zoo",/' "$root/Cargo.toml" > Cargo.toml
cp -R "$root/examples/outside" my-zoo
sed -i 's/{ git = "[^"]*" }/{ workspace = true }/' my-zoo/Cargo.toml

target=${CARGO_TARGET_DIR:-$root/target}
cargo build --release --offline --workspace --bin my-zoo --target-dir "$target"
"$target/release/my-zoo" verify governed lion
"$target/release/my-zoo" train my-zoo/spec.yaml --out run --set train.steps=20 --set eval.every=20
