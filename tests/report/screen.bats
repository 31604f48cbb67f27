#!/usr/bin/env bats
# The report on standard error.

load helpers

# row TEXT WORDS: a line of TEXT has these words, however they are spaced.
row() {
  contains "$(tr -s ' ' <<<"$1")" "$2"
}

@test "screen: has every figure, with its unit" {
  screen=$(present screen report)
  fits_screen "$screen"
  for words in "treealloc time: ./index 'a b'" "exit status 0 after 10.5 s" \
    "OCaml 4.14 native, best-fit, s=256k,o=120" "GC 25%: 2.5 s of 10 s CPU" \
    "minor 1.1 s 11% ### 812 collections" "mark 700 ms 7.0% ## 21 cycles" "sweep 400 ms 4.0%" \
    "compaction 200 ms 2.0% # 1 compaction" "finalisers 60 ms 0.6%" "300 ms of all this is in Gc.major" \
    "1290: median 680 us, 99th percentile 4.6 ms, longest 190 ms" \
    "215M allocated, 21.2M promoted (10% of the young)" "heap 200 MiB, live 30 MiB, RSS 205 MiB" \
    "25 MiB of 200 MiB at 9 s, in 131k holes; largest 22 MiB" "hold 3 MiB 0 B 0 B 0 B 22 MiB" \
    "50% 108M Index.add0 src/index.ml:41" "Diagnosis none"; do
    row "$screen" "$words"
  done
}

@test "screen: a figure just under a unit takes that unit" {
  screen=$(present screen 'report | .gc_s = 0.9999 | .peak_heap_bytes = 1048570 | .pauses = 999999')
  row "$screen" "25%: 1 s of"
  row "$screen" "Peak heap 1 MiB"
  row "$screen" "Pauses 1M:"
}

@test "screen: a build has a row for each program, and a total" {
  screen=$(present screen 'build(12) | .command_cpu_s = 14')
  fits_screen "$screen"
  row "$screen" "other processes took 4 s"
  for i in {0..11}; do row "$screen" "tool$i 2 10 s 25% 190 ms 215M 205 MiB"; done
  row "$screen" "total 24 120 s 25% 190 ms 2.58G 205 MiB"
}

@test "screen: the programs that do not fit share a row" {
  screen=$(present screen 'build(100)')
  fits_screen "$screen"
  row "$screen" "89 more 178 890 s 25%"
  row "$screen" "total 200 1000 s 25%"
}

@test "screen: each domain has a row, and lost events are not hidden" {
  screen=$(present screen '[program | on_ocaml5(3) | .lost_event_words = 7
    | .domains[1] += {lost_event_words: 7, mark_s: null}] | report_of')
  fits_screen "$screen"
  row "$screen" "Lost 7 words of the runtime's events"
  row "$screen" " 2 3 s 1.1 s 700 ms 400 ms 200 ms 190 ms 212M"
  row "$screen" " 1 (lost some) 2 s 1.1 s unknown"
  row "$screen" "total 6 s 3.3 s unknown"
}

@test "screen: a partial walk of the heap is told from a whole one" {
  screen=$(present screen 'report | .holes.walked_share = 0.25')
  row "$screen" "in ~131k holes; largest >= 22 MiB"
  row "$screen" "(25% seen)"
  row "$(present screen 'report | .holes.count = null')" "at 9 s, in the pools' free slots"
}

@test "screen: what was not measured is unknown, never zero" {
  screen=$(present screen 'report | with_nothing_measured')
  row "$screen" "GC unknown"
  row "$screen" "median unknown"
  row "$screen" "heap unknown, live unknown, RSS unknown"
  lacks "$screen" "nan"
  lacks "$screen" "0 s"
  lacks "$screen" "0 B"
}

@test "screen: a signal and a note are told" {
  screen=$(present screen 'report | . += {signal: 9, exit_status: null, notes: ["Some is missing."]}')
  row "$screen" "killed by signal 9 (Killed) after 10.5 s"
  row "$screen" "Note Some is missing."
}

@test "screen: with no OCaml process, one line says why" {
  screen=$(present screen 'report | . += {processes: 0, programs: [], notes: ["it is\u001b" + " static" * 20]}')
  [[ $screen == 'treealloc: it is\x1b static '* && $screen != *$'\n'* ]]
}

@test "screen: names cannot control the terminal or overflow it" {
  for report in report 'build(3)' '[program | marking, .] | report_of' \
    '[program | growing | leaking] | report_of'; do
    screen=$(present screen "$report | with_hostile_text")
    fits_screen "$screen"
    contains "$screen" '\x1b[2J\x07\x0d\x0a\xc2\x9b\xe2\x80\xae日本語'
  done
}

@test "screen: it is one screen even when everything is wrong" {
  screen=$(present screen '[program | ailing] | report_of')
  fits_screen "$screen"
  contains "$screen" "try      OCAMLRUNPARAM="
  screen=$(present screen '[program | ailing | on_ocaml5(64, (range(39) | 0))] | report_of
    | .notes = [range(9) | "word " * 20]')
  fits_screen "$screen"
  contains "$screen" "more in --json and --html"
}

@test "screen: the command is quoted where a shell would change it" {
  row "$(present screen 'report | .command = ["~/a", "b~c", ""]')" "time: '~/a' b~c ''"
}

@test "screen: a real run's, with bytes that are not text among its arguments" {
  timed "$(example healthy)" small_map $'\e]0;x\a\xff\n'
  fits_screen "$(<screen)"
  contains "$(<screen)" "Stdlib.Map."
  lacks "$(grep -E '^(GC|Pauses|Words)' screen)" unknown
}
