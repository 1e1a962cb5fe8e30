#!/usr/bin/env bash
# The demo's folder, as the demo leaves it.
set -e
"$SOURCE/examples/demo/run" "$PROGRAMS" "$HOME"
cd "$HOME"
rmdir work
ln -s demo work
