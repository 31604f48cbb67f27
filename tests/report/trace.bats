#!/usr/bin/env bats
# --trace

load helpers

@test "trace: has the process, its GC work in microseconds, and its counters" {
  present trace report >trace.json
  satisfies trace.json is_valid
  satisfies trace.json '[intervals[:3][] | [.name, .ts, .dur]]
    == [["index", 0, 10500000], ["minor", 0, 1000], ["mark", 500000, 4000]]'
  satisfies trace.json '[.traceEvents[] | select(.ph == "C") | .name] | group_by(.) | map([.[0], length])
    == [["GC time", 10], ["RSS", 10], ["heap", 10], ["live", 8]]'
  satisfies trace.json 'all(.traceEvents[]; .ph != "i")'
}

@test "trace: each major cycle is an instant, named after its cause" {
  present trace 'report | .timelines[0].cycles = [{at_s: 2, cause: "Gc.stat"}]' >trace.json
  satisfies trace.json is_valid '[.traceEvents[] | select(.ph == "i") | [.name, .ts]] == [["Gc.stat", 2e6]]'
}

@test "trace: each domain has a track, and each exec a process" {
  present trace '[program | on_ocaml5(2), .] | report_of | .timelines[1].pid = 100
    | .timelines[0].events = [event(1; 2; "minor"; 0), event(2; 2; "minor"; 1)]' >trace.json
  satisfies trace.json is_valid
  satisfies trace.json '[.traceEvents[] | select(.name == "thread_name") | .args.name]
    == ["process", "GC, domain 0", "GC, domain 1", "process", "GC"]'
}

@test "trace: intervals that overlap in part are made to nest" {
  present trace 'report | .timelines[0].events = [event(1; 1; "minor"; 0), event(1; 4; "compact"; 0),
    event(4; 1.25; "mark"; 0), event(4.75; 2; "sweep"; 0)]' >trace.json
  satisfies trace.json is_valid
  satisfies trace.json '[intervals[1:][] | [.name, .ts / 1e6, .dur / 1e6]]
    == [["compact", 1, 4], ["minor", 1, 1], ["mark", 4, 1], ["sweep", 5, 1.75]]'
  present trace 'report | .timelines[0].events =
    [range(300) | event(. / 7; (. * 7919 % 101) / 3; "minor"; 0)]' >trace.json
  satisfies trace.json 'is_valid and (intervals | length == 301)'
}

@test "trace: says when events were thinned or lost, and keeps names as they are" {
  present trace 'report | with_hostile_text | .timelines[0].events_seen = 5000
    | .programs[0].lost_event_words = 3' >trace.json
  satisfies trace.json '[.traceEvents[] | select(.ph == "i") | .name]
    | (.[0] | startswith("thinned: 10 of 5000")) and (.[1] | startswith("lost: 3"))'
  satisfies trace.json '.traceEvents[0].args.name == hostile'
}

@test "trace: that of real programs is valid, and agrees with the report" {
  # shellcheck disable=SC2016 # The inner shell expands these.
  "$TREEALLOC" time --trace trace.json --json json -- sh -c '"$0" brief_table; "$1" small_map' \
    "$(example healthy bytecode)" "$(example healthy)" 2>screen
  satisfies trace.json is_valid
  satisfies trace.json '[intervals[].name] | contains(["minor", "compact", "healthy-bytecode", "healthy-native"])'
  satisfies trace.json "[intervals[] | select(.cat == \"gc\")] | length == $(jq '[.timelines[].events[]] | length' json)"
}
