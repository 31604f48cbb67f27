# Made-up reports, in the form of docs/time-json.md. `report` is of one healthy program.

def mib: . * 1048576;

def settings: {allocator: "best-fit", allocation_policy: 2, minor_heap_words: 262144,
  space_overhead: 120, max_overhead: 500, major_heap_increment: 15, custom_major_ratio: 44,
  custom_minor_ratio: 100};

def program: {
  name: "index", path: "/bin/index", ocaml: "4.14", backend: "native", processes: 1,
  cpu_s: 10, gc_s: 2.5, gc_share: 0.25, minor_s: 1.1, mark_s: 0.7, sweep_s: 0.4, compact_s: 0.2,
  finalise_s: 0.06, other_gc_s: 0.04, explicit_s: 0.3,
  minor_collections: 812, major_cycles: 21, forced_major_cycles: 1, compactions: 1,
  pauses: 1290, median_pause_s: 0.00068, p99_pause_s: 0.0046, max_pause_s: 0.19,
  pause_histogram: [{from_s: 0.0005, to_s: 0.001, count: 1289}, {from_s: 0.128, to_s: 0.256, count: 1}],
  allocated_words: 215e6, minor_words: 212e6, promoted_words: 21.2e6, major_words: 24.2e6,
  peak_heap_bytes: (200 | mib), peak_live_bytes: (30 | mib), peak_rss_bytes: (205 | mib),
  heap_bytes: (130 | mib), live_bytes: (28 | mib), rss_bytes: (136 | mib), lost_event_words: 0,
  evidence: {free_list_s: 0.1, fragmentation_share: 0, promoted_share: 0.1, custom_share: 0,
    stack_scan_s: 0, mean_stack_bytes: 912, max_stack_bytes: 4096, automatic_compactions: 0},
  settings: settings, startup_settings: settings, domains: null,
  holes: {at_s: 9, heap_bytes: (200 | mib), free_bytes: (25 | mib), count: 131073,
    largest_bytes: (22 | mib), walked_share: 1,
    by_size: [{from_bytes: 16, to_bytes: 32, count: 131072, bytes: (3 | mib)},
      {from_bytes: (16 | mib), to_bytes: (32 | mib), count: 1, bytes: (22 | mib)}]},
  heap_map: {cell_bytes: 1048576, free_percent: [50, 0, 100, null], holes: [20000, 0, 1, null],
    chunk_starts: [0]},
  allocators: [range(20) | {function: "Index.add\(.)", file: "src/index.ml", line: (41 + .),
    words: (107.5e6 / (. + 1)), share: (0.5 / (. + 1)), major_words: 0, samples: 100}]};

def event($at; $duration; $phase; $domain):
  {at_s: $at, duration_s: $duration, phase: $phase, explicit: false, domain: $domain};

def timeline($pid; $program): {pid: $pid, program: $program, start_s: 0, end_s: 10.5,
  series: [range(10) | {at_s: ., heap_bytes: (20 * . | mib), rss_bytes: (21 * . | mib),
    live_bytes: (if . < 2 then null else 3 * . | mib end), gc_s: (. / 4)}],
  events: [range(5) | event(.; 0.001; "minor"; 0), event(. + 0.5; 0.004; "mark"; 0)],
  events_seen: 10};

# The report of a run of the programs that are its input.
def report_of: . as $programs | .[0] + {format_version: 1, command: ["./index", "a b"],
  exit_status: 0, signal: null, wall_s: 10.5, notes: [], programs: $programs,
  processes: (map(.processes) | add), timelines: [keys[] | timeline(100 + .; .)]};

def report: [program] | report_of;

def build($count): [range($count) as $i | program | .name = "tool\($i)" | .processes = 2] | report_of;

def on_ocaml5($domains): .ocaml = "5.3" | .settings.allocator = "pools" | .heap_map = null
  | .domains = [range($domains) as $i | program + {domain: $i, wall_s: 10, gc_s: ($i + 1)}];

def culprit($name): {function: $name, through: null, c_function: null, file: "src/index.ml", line: 7,
  share: 1};

def cause($name; $cycles; $minors; $seconds): {cause: $name, major_cycles: $cycles,
  minor_collections: $minors, gc_s: $seconds, culprits: [culprit("Index.blamed")]};

def trend($live_mib): {live_bytes: ($live_mib | map(mib)), measured_share: 0.5, kept_share: 1,
  allocating_share: 0.98, most_live_bytes: ($live_mib[3] | mib), settled_share: 0.9, weak_keys: [0, 0],
  resident_heap_bytes: ($live_mib[3] * 2 | mib), unexplained_bytes: [0, 0, 0, 0]};

def holding($peak_mib): {peak_bytes: ($peak_mib | mib), held_bytes: ($peak_mib | mib),
  taken_bytes: ($peak_mib | mib)};

# The changes to a program that draw each diagnosis.
def growing: .trend = trend([25, 50, 75, 100]) | .causes = [cause("promotion"; 21; 0; null)];
def weak: growing | .trend.weak_keys = [5000, 10000] | .evidence += {fetched_share: 1, keys_per_array: 900};
def leaking: .peak_rss_bytes = (900 | mib) | .trend = trend([40, 40, 40, 40]) | .outside = holding(700)
  + {rises: 500, rising_share: 1, culprits: [culprit("Index.blamed") + holding(700)
    + {c_function: "open_codec", undeclared_share: 1}]};
def burst: .peak_live_bytes = (150 | mib) | .trend = trend([150, 5, 5, 5])
  | .trend.resident_heap_bytes = (190 | mib);
def calling($name): . += {explicit_s: 5, mark_s: 5, forced_major_cycles: 20}
  | .causes = [cause($name; 20; 20; 5)];
def early: . += {minor_collections: 90000, gc_s: 4} | .causes = [cause("Array.make"; 0; 89000; 3)];
def large: . += {major_words: 900e6, sweep_s: 3} | .causes = [cause("large_blocks"; 20; 0; null)];
def tunable: .mark_s = 2.5;
def searching: .evidence.free_list_s = 5;
def fragmented: .evidence.fragmentation_share = 0.6;
def promoting: .evidence.promoted_share = 0.8 | .promoted_words = 170e6 | .minor_s = 4;
def marking: .mark_s = 5;
def custom: .evidence.custom_share = 0.9 | .mark_s = 5;
def deep: .evidence += {mean_stack_bytes: (8 | mib), stack_scan_s: 3} | .minor_s = 4;
def compacting: . += {compactions: 9, forced_major_cycles: 9, compact_s: 2}
  | .evidence.automatic_compactions = 9;
def ailing: searching | fragmented | promoting | custom | deep | compacting;

def hostile: "</script><img src=x onerror=alert(1)><!--<script>'\"&amp;/* script */"
  + "\u001b[2J\u0007\r\n\u009b\u202e日本語" * 8;

def with_hostile_text: .command = [hostile, hostile] | .notes = [hostile]
  | (.programs[], .) |= (.name = hostile | .path = hostile
    | (.allocators[], .causes[]?.culprits[], .outside.culprits[]?) += {function: hostile, file: hostile});

def with_nothing_measured: (.programs[], .) |= with_entries(
  if .key | IN("name", "path", "ocaml", "backend", "processes", "programs", "command", "exit_status")
  then . else .value = null end);
