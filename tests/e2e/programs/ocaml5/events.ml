(* Reads its own runtime events: the counters of the heap, and the phases of a compaction. *)
open Runtime_events

let counters = Hashtbl.create 16
let promoted_bytes = ref 0
let phases = ref []

let note sign _ _ phase =
  match phase with
  | EV_COMPACT | EV_COMPACT_EVACUATE | EV_COMPACT_FORWARD | EV_COMPACT_RELEASE ->
      phases := (sign ^ runtime_phase_name phase) :: !phases
  | _ -> ()

(* The copier joins the minor collection where one of these phases begins. *)
let remembered_sets = ref 0
let minors = ref 0

let callbacks =
  Callbacks.create ()
    ~runtime_begin:(fun ring time phase ->
      if phase = EV_MINOR then incr minors;
      if phase = EV_MINOR_REMEMBERED_SET then incr remembered_sets;
      note "+" ring time phase)
    ~runtime_end:(note "-")
    ~runtime_counter:(fun _ _ counter n ->
      if counter = EV_C_MINOR_PROMOTED then promoted_bytes := !promoted_bytes + n;
      Hashtbl.replace counters counter n)
    ~lost_events:(fun _ _ -> failwith "events were lost")

let () =
  start ();
  let cursor = create_cursor None in
  let read () = ignore (read_poll cursor callbacks None) in
  let small = Array.init 10_000 (Array.make 9) and large = Array.init 100 (Array.make 999) in
  Gc.full_major ();
  Gc.compact ();
  let s = Gc.quick_stat () in
  read ();
  let counter = Hashtbl.find counters in
  let near expected found = found >= expected && found < expected * 5 / 4 in
  let pool_live = counter EV_C_MAJOR_HEAP_POOL_LIVE_WORDS
  and large_words = counter EV_C_MAJOR_HEAP_LARGE_WORDS in
  Pool.require "small blocks are in pools"
    (near 100_000 pool_live && near 10_000 (counter EV_C_MAJOR_HEAP_POOL_LIVE_BLOCKS));
  Pool.require "large blocks are not"
    (near 110_000 large_words && near 100 (counter EV_C_MAJOR_HEAP_LARGE_BLOCKS));
  Pool.require "the counters agree with Gc.quick_stat"
    (counter EV_C_MAJOR_HEAP_POOL_WORDS + large_words = s.heap_words
    && pool_live + large_words = s.live_words
    && counter EV_C_MAJOR_HEAP_POOL_FRAG_WORDS = s.fragments);
  Pool.require "promotion is counted" (near 800_000 !promoted_bytes);
  Pool.require "each minor collection has its phases" (!minors > 0 && !minors = !remembered_sets);
  print_endline (String.concat " " (List.rev !phases));
  ignore (Sys.opaque_identity (small, large))
