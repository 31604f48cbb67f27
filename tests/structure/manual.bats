#!/usr/bin/env bats
# The README and docs/ keep up with the source.

load ../lib/common

@test "manual: every link and path leads somewhere" {
  python3 "$BATS_TEST_DIRNAME/references.py" "$TOP"
}

@test "manual: a missing page, heading or file is named" {
  cd "$BATS_TEST_TMPDIR"
  mkdir docs
  echo '## A heading' >docs/page.md
  cat >README.md <<'END'
[Sound](docs/page.md#a-heading), `docs/page.md`, `tests/NAME/`.
[Broken](docs/gone.md), [broken](docs/page.md#gone), `alloc/gone.c`.
END
  run -1 python3 "$BATS_TEST_DIRNAME/references.py" .
  diff <(printf 'README.md: there is no %s\n' docs/gone.md docs/page.md#gone alloc/gone.c) - <<<"$output"
}

# releases_with LABEL: the releases that have "yes" in that row of the README's table of versions.
releases_with() {
  sed -n '/^## Versions/,/^## /p' "$TOP/README.md" | awk -F ' *[|] *' -v label="$1" '
    /^[|] [|]/ { for (i = 3; i < NF; i++) release[i] = $i }
    index($2, label) { for (i = 3; i < NF; i++) if ($i ~ /^yes/) print release[i] }'
}

@test "manual: the README's table of versions is the table of releases" {
  for row in 'timer:treealloc time' 'checker:treealloc check' 'tree:linked' 'adopt:treealloc run'; do
    echo "$row"
    diff <("$TOP/integration/build/ask-releases" supported "${row%:*}") <(releases_with "${row#*:}")
  done
}
