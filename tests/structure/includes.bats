#!/usr/bin/env bats
# Which folder may include which. includes.py has the rule.

load ../lib/common

setup() {
  INCLUDES=$BATS_TEST_DIRNAME/includes.py
}

# refused: each line of stdin is "FILE|DIRECTIVE|COMPLAINT". The directives are planted in new files
# of a copy of the product. Each must get its complaint, and nothing else may get one.
refused() {
  local file directive complaint expected=()
  cp -R "$TOP"/{alloc,checker,timer,command,integration} "$BATS_TEST_TMPDIR"
  cd "$BATS_TEST_TMPDIR" || return
  while IFS='|' read -r file directive complaint; do
    mkdir -p "${file%/*}"
    echo "$directive" >>"$file"
    expected+=("$file:$(wc -l <"$file"): $complaint")
  done
  run -1 python3 "$INCLUDES" .
  diff <(printf '%s\n' "${expected[@]}" | sort) <(sort <<<"$output")
}

@test "structure: each folder includes only what it may" {
  python3 "$INCLUDES" "$TOP"
}

@test "structure: an OCaml header or an adapter is refused outside integration/" {
  refused <<'END'
alloc/options/x.c|#include <caml/mlvalues.h>|alloc/ may not include caml/mlvalues.h
checker/x.h|#include "caml/memory.h"|checker/ may not include caml/memory.h
timer/x.c|#include "integration/common/family.h"|timer/ may not include integration/common/family.h
command/run/x.c|#include "integration/preload/module.h"|command/ may not include integration/preload/module.h
END
}

@test "structure: a folder is refused those that are built on it, and the tests" {
  refused <<'END'
alloc/x.c|#include "checker/finding.h"|alloc/ may not include checker/finding.h
checker/x.c|#include "timer/clock.h"|checker/ may not include timer/clock.h
timer/x.c|#include "command/subcommands.h"|timer/ may not include command/subcommands.h
integration/preload/x.c|#include "command/subcommands.h"|integration/preload/ may not include command/subcommands.h
integration/ocaml4/x.c|#include "fuzz/model/model.h"|integration/ocaml4/ may not include fuzz/model/model.h
END
}

@test "structure: a family is reached only through family.h, and never by the other" {
  refused <<'END'
integration/common/x.c|#include "integration/ocaml4/family.h"|integration/common/ may not include integration/ocaml4/family.h
integration/common/family.h|#include "integration/ocaml5/runtime.h"|integration/common/ may not include integration/ocaml5/runtime.h
integration/ocaml4/x.c|#include "integration/ocaml5/runtime.h"|integration/ocaml4/ may not include integration/ocaml5/runtime.h
integration/ocaml5/x.S|#include "integration/ocaml4/runtime.h"|integration/ocaml5/ may not include integration/ocaml4/runtime.h
END
}

@test "structure: another spelling of an #include does not get round the rule" {
  refused <<'END'
alloc/x.c|#include "../timer/clock.h"|alloc/ may not include timer/clock.h
alloc/x.c|#include "alloc/../timer/clock.h"|alloc/ may not include timer/clock.h
alloc/x.c|  #  include<timer/clock.h>|alloc/ may not include timer/clock.h
alloc/x.c|#include HEADER|a macro hides which header is included
END
}
