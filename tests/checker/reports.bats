#!/usr/bin/env bats
# What a report says, and the settings that change what is reported.

load helpers

# check_case TOOL CASE [OPTION...]
check_case() {
  local path
  path=$(case_program "$2" native faulty)
  check "$1" "${@:3}" -- "$path"
}

@test "a stale read gives the block's true size, its allocation and its end" {
  check_case valgrind global_not_root
  found use-after-free
  blames lookup_cached_table
  says '^block: .* 513 words .*tag 252'
  stack_has "allocated at" lookup_cached_table
  stack_has "allocated at" Main.entry
  stack_has "freed by" caml_gc_full_major
  [[ $REPORT != *replay:* ]]
}

@test "a stale young pointer gives the collection that moved the block" {
  check_case no-valgrind string_across_callback
  found use-after-move
  says '^block: .* 2 words .*tag 252'
  stack_has "moved by" caml_gc_minor
}

@test "history survives Marshal" {
  check_case no-valgrind overflow_unmarshalled
  found overflow
  says '^block: .* 6 words .*tag 0'
  stack_has "allocated at" caml_input_val
}

@test "history survives Obj.truncate" {
  ocaml4_only
  check_case no-valgrind overflow_truncated
  found overflow
  says '^block: .* 300 words .*tag 0'
  stack_has "allocated at" caml_make_vect
}

@test "history survives compaction" {
  check_case no-valgrind overflow_compacted
  found overflow
  says '^block: .* 400 words .*tag 0'
  stack_has "allocated at" Stdlib.Array.make_matrix
}

@test "patterns catch a write to a freed block, without Valgrind or stress" {
  check_case no-valgrind freed_block_written
  found use-after-free
  says '^block: .* 501 words .*tag 252'
}

@test "patterns catch a write to a red zone, without Valgrind or stress" {
  check_case no-valgrind tuple_write_old
  found overflow
  says '^block: .* 500 words .*tag 0'
}

@test "a program reports by itself, without the command" {
  capture "$(case_program global_not_root_young native faulty)"
  found use-after-free
  blames read_saved_port
}

@test "plain Valgrind is silent on a correct program" {
  capture valgrind -q "$(own_program native legal)"
  clean
}

@test "plain Valgrind reports a stale read with the block's size and both stacks" {
  capture valgrind -q --error-exitcode=1 --num-callers=30 \
    "$(case_program global_not_root native faulty)"
  exited 1
  says 'Invalid read of size 1'
  says "inside a block of size 4,1(04|12) free'd"
  [[ $REPORT == *lookup_cached_table*"free'd"*caml_gc_full_major*"alloc'd"*lookup_cached_table* ]]
}

@test "a latent fault needs --stress" {
  check_case no-valgrind latent_unrooted_param
  clean
  check_case no-valgrind latent_unrooted_param --stress
  found use-after-free
}

@test "the seed in a report replays it, and other seeds choose other calls" {
  path=$(own_program native rare)
  check no-valgrind --stress "$path"
  found use-after-move
  first=${output##*$'\n'}
  capture sh -c "$(sed -n 's/^replay: //p' <<<"$REPORT")"
  found use-after-move
  [[ ${output##*$'\n'} == "$first" ]]
  for seed in 1 2 3; do
    check no-valgrind --stress --seed "$seed" "$path"
    says "^replay: .*--seed $seed -- "
    calls+=("${output##*$'\n'}")
  done
  [[ ${calls[0]} != "${calls[1]}" || ${calls[1]} != "${calls[2]}" ]]
}

@test "--suppress silences the functions that match, and no others" {
  check_case no-valgrind global_not_root_young --suppress other --suppress 'read_saved_*'
  clean
  check_case no-valgrind global_not_root_young --suppress 'save_*'
  found use-after-free
}

@test "a suppressed error of Valgrind's is not shown afterwards" {
  check valgrind --suppress 'conduct_mis*' "$(own_program native conduct)" misread
  clean
  [[ $output == "went on" ]]
}

@test "naked_pointers=1 reports a pointer that does not dangle" {
  naked_pointers_only
  TREEALLOC_OPTIONS=naked_pointers=1 check no-valgrind --stress "$(own_program native legal)"
  found naked-pointer
  blames legal_static_pointer
}

@test "undefined_bytes=1 reports the use of bytes that were never set" {
  path=$(own_program native unset_bytes)
  check valgrind "$path"
  clean
  TREEALLOC_OPTIONS=undefined_bytes=1 check valgrind "$path"
  found memory-error
  blames 'Unset_bytes.entry'
}
