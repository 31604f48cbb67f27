#!/usr/bin/env bats
# Programs that get in the timer's way, or in whose way it could get.
# shellcheck disable=SC2016 # Conditions have jq's variables.

load helpers

@test "time: a program keeps its profiling timer, and no call of its is interrupted" {
  scene native signals
  is_coherent
  reports '$own.interrupted == 0'
}

@test "time: Gc.Memprof goes on sampling at its rate, and so do we" {
  OCAMLRUNPARAM=s=32k scene native memprof 1500000
  is_coherent
  reports '$own.samples | near(12000; 1000)' 'allocator("Scenes.five_words").share | near(5 / 8; 0.15)'
}

@test "time: a program that chains the hooks is measured in full" {
  scene native chain_hooks 100000
  counts_agree
  is_coherent
  reports '.notes == []'
}

@test "time: a program that takes the hooks keeps them, and gets no wrong figure" {
  scene native take_hooks 100000
  counts_agree
  if [[ $RELEASE == 4.* ]]; then
    reports '[.gc_s, .minor_s, .max_pause_s, .pauses, .timelines[0].events[]] | all(. == null)' \
      '.notes[0] | contains("replaced the collector")'
  else
    is_coherent
  fi
}

@test "time: threads" {
  for kind in native bytecode; do
    scene $kind threads 30000
    counts_agree
    is_coherent
  done
}

@test "time: a forked child counts from the fork, and one that only calls exec does not count" {
  scene native fork 1000000
  is_coherent
  reports '.processes == 2 and (.programs | length) == 1 and (.timelines | length) == 2' \
    '.minor_words | near(16e6; 1e4)'
  scene native spawn
  reports '.processes == 1'
}

@test "time: a program that calls exec is measured before and after" {
  scene native exec 100000
  is_coherent
  reports '.processes == 2 and .minor_words > 1.7 * $own.minor_words' \
    '.notes[0] | contains("1 process ended by a signal, exec")'
}

@test "time: a program that is killed or crashes gets its report, and keeps its signal" {
  ulimit -c 0
  for signal in 9 6; do
    STATUS=$((128 + signal)) scene native kill $signal
    counts_agree
    is_coherent
    reports ".signal == $signal and .exit_status == null and .compact_s > 0 and .peak_heap_bytes > 0"
  done
}

@test "time: an interrupted run gets its report" {
  local binary status=0
  binary=$(built native)
  env --default-signal=INT "$TREEALLOC" time --json report.json "$binary" wait >own.json 2>screen &
  until [[ -s own.json ]]; do sleep 0.05; done
  kill -INT $!
  wait $! || status=$?
  holds "$status == 130"
  counts_agree
  reports '.signal == 2'
}

@test "time: many processes get a total, and a row for each program" {
  cp "$(built native)" 'first one'
  cp "$(built bytecode)" $'second\xff'
  timed sh -c 'for i in $(seq 40); do ./f* periodic 10000 & "$0" periodic 1000; done; wait' \
    $'./second\xff'
  reports '.processes == 80 and (.timelines | length) == 32 and .notes == []' \
    '[.programs[] | [.name, .processes]] | sort == [["first one", 40], ["second\ufffd", 40]]' \
    '.minor_words == ([.programs[].minor_words] | add) and (.minor_words | near(3.52e6; 4e5))' \
    '.command[3] == "./second\ufffd"'
}

@test "time: records of ended processes are deleted while the command runs" {
  timed sh -c '"$0" nothing; while ls "$TMPDIR"/*/ | grep -qE "^record|events$"; do sleep 0.05; done' \
    "$(built native)"
  reports '.processes == 1 and .minor_collections == 0 and .gc_s == 0 and .heap_bytes != null'
}

@test "time: a record that the program has written over does not bring the command down" {
  scene native scribble 0
  reports '.processes == 0 and (.notes | any(contains("no readable measurements")))'
  for seed in 1 2 3 4 5 8 12; do
    timed --html page.html --trace trace.json "$(built native)" scribble $seed
    reports '.processes == 1'
  done
}

@test "time: a program runs as usual where no record fits, or that is not OCaml" {
  STATUS=3 timed sh -c 'ulimit -f 8; exec "$0" status 3' "$(built native)"
  reports '.processes == 0 and .gc_s == null and .exit_status == 3' \
    '.notes[0] | contains("cannot write its measurements")'
  timed true
  reports '.processes == 0 and .programs == [] and .minor_words == null and (.notes | length) == 1'
}

@test "time: it needs no privilege" {
  ((EUID == 0)) || skip "all the other tests show that"
  local place
  place=$(TMPDIR='' mktemp -d)
  install_at "$place"
  cp "$(built native)" "$place"
  chmod -R a+rwX "$place"
  (cd "$place" && TMPDIR=$place setpriv --reuid=65534 --regid=65534 --clear-groups \
    bin/treealloc time --json report.json ./scenes counts 100000) >own.json 2>screen || true
  mv "$place/report.json" . || true
  rm -r "$place"
  counts_agree
  is_coherent
}
