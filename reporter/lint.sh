#!/usr/bin/env bash
# Lints and type-checks the page's script and styles. Only this needs Node; the product does not.
set -euo pipefail
cd "$(dirname "$0")/assets"

npx --yes @biomejs/biome@2.6.11 lint --error-on-warnings ./*.js ./*.css
npx --yes --package typescript@7.1.2 tsc --allowJs --checkJs --strict --noEmit \
    --target es2023 --module es2022 --moduleDetection force --lib es2023,dom,dom.iterable ./*.js
