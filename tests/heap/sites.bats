#!/usr/bin/env bats
# Who `treealloc heap` says allocated the memory, in the heap and outside it.
# shellcheck disable=SC2016 # Conditions have jq's variables.

load helpers

@test "heap: bigarrays, their slices and declared memory count once each" {
  watch "$(leaky native)" off_heap
  reports '.off_heap_bytes | about($own.bytes; 0.03)' \
    '.roots[0] | .name == "Leaks.owners" and (.retained_bytes | about($own.bytes; 0.01))' \
    'site("Leaks.make_matrix") | about(8000000; 0.01)' 'site("Leaks.open_codec") | about(2000000; 0.01)' \
    '.rss.unexplained_bytes | fabs < 8000000'
}

@test "heap: memory that a stub hides is unexplained, and the stub's caller is the suspect" {
  watch "$(leaky native)" undeclared
  reports '.rss.unexplained_bytes | about($own.bytes; 0.2)' \
    '.undeclared[0] | .function == "Leaks.open_window" and .identifier == "leaks.buffer" and .blocks == 40'
  contains "$(<screen)" "Suspect: about 40 custom blocks"
}

@test "heap: channels that are never closed are declared memory, or else the suspect" {
  watch "$(leaky native)" channels
  reports '(site("Leaks.open_log") // 0) > $own.bytes / 2 or .undeclared[0].function == "Leaks.open_log"'
  [[ $(<screen) != *caml_alloc_custom_mem* ]]
}

@test "heap: a leak that follows a long stretch of garbage is sampled well" {
  watch "$(leaky native)" late_leak
  reports 'site("Leaks.open_session") | about($own.bytes; 0.25)' '.sites[0].samples > 200'
}

@test "heap: an operator is not taken for its own caller" {
  cat >join.ml <<'END'
let kept = ref []
module Infix = struct
  let[@inline never] ( +. ) bytes rest = Bytes.create bytes :: rest
end
let[@inline never] fill () = for _ = 1 to 1000 do kept := Infix.(1000 +. !kept) done
let () = fill ()
END
  "$OCAMLOPT" -g join.ml -o join
  watch ./join
  reports '.sites[0] | .function == "Join.Infix.(+.)" and .caller == "Join.fill"'
}

@test "heap: unmarshalled data is put down to the function that read it" {
  watch "$(leaky native)" unmarshal
  reports 'site("Leaks.load") | about($own.bytes; 0.15)'
}

@test "heap: samples follow their blocks through compactions" {
  for variant in stock $([[ $TREEALLOC_ALLOC != tree ]] || echo _tree); do
    watch "$(leaky native "$variant")" compact
    reports '.at_exit' 'site("Leaks.make_entry") | about($own.bytes; 0.25)' '.notes == []'
  done
}

@test "heap: a program that takes the hook for roots loses samples, and is told so" {
  ocaml5_only
  watch "$(leaky native)" compact_unhooked
  reports 'any(.notes[]; contains("caml_scan_roots_hook"))' '.roots[0].name == "Leaks.Registry.queue"'
}

@test "heap: domains that come and go" {
  ocaml5_only
  for variant in stock $([[ $TREEALLOC_ALLOC != tree ]] || echo _tree); do
    watch "$(leaky native "$variant" parallel_leaks)" domains
    reports '.roots[0] | .name == "Parallel_leaks.results" and (.retained_bytes | about($own.bytes; 0.01))' \
      'site("Parallel_leaks.make_entry") | about($own.bytes * 0.7; 0.15)'
  done
}
