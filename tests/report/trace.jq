# What Perfetto needs of a trace.

def intervals: [.traceEvents[] | select(.ph == "X")];

def is_named:
  [.traceEvents[] | select(.name == "process_name") | .pid] as $pids
  | [.traceEvents[] | select(.name == "thread_name") | [.pid, .tid]] as $tracks
  | ($pids | length == (unique | length)) and ($tracks | length == (map(.[1]) | unique | length))
    and all(.traceEvents[]; (.pid | IN($pids[])) and ([.pid, .tid] | IN($tracks[])));

# On a track, an interval comes after those that began before it, and is inside them or past their end.
def is_nested: intervals | group_by(.tid) | all(
  reduce .[] as $interval ({ok: true, now: 0, ends: []};
    .ends |= map(select(. > $interval.ts))
    | .ok = (.ok and $interval.ts >= .now and $interval.dur >= 0 and all(.ends[]; . >= $interval.ts + $interval.dur))
    | .ends += [$interval.ts + $interval.dur] | .now = $interval.ts) | .ok);

def is_typed: all(.traceEvents[]; (.ph | IN("M", "X", "C", "i")) and (.name | type == "string")
  and (.ts | type == "number") and (.ph != "C" or all(.args[]; type == "number")));

def is_valid: is_named and is_nested and is_typed;
