#!/usr/bin/env bash
# Usage: demo.sh BUILD_FOLDER
# Simulates rough paths and differences them, in BUILD_FOLDER/demo.
set -euo pipefail

show() {
    printf '\n$ %s\n' "$*"
    "$@" 2>&1
}

hurstle=$1/hurstle
folder=$1/demo
mkdir -p "$folder"
show "$hurstle" devices
show "$hurstle" simulate fbm hurst=0.1 --steps 4096 --paths 4096 --seed 1 --dtype f32 \
    -o "$folder/paths.npy" --verbose
show "$hurstle" diff "$folder/paths.npy" --d 0.4 -o "$folder/features.npy" --verbose
show "$hurstle" diff "$folder/paths.npy" --d 0.4 --column 1 2 3 --warmup drop -o "$folder/three.csv"
show head -n 4 "$folder/three.csv"
