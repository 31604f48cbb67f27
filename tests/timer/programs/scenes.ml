(* scenes NAME [N]: one behaviour for each test. A scene prints what it knows of itself as JSON. *)

external take_hooks : bool -> unit = "take_hooks"
external hook_calls : unit -> int = "hook_calls"
external nap : int -> bool = "nap"
external fork_from_c : unit -> int = "fork_from_c"
external alloc_costly : unit -> Obj.t = "alloc_costly"
external scribble : int -> unit = "scribble"

let n = if Array.length Sys.argv > 2 then int_of_string Sys.argv.(2) else 0
let keep x = ignore (Sys.opaque_identity x)
let say format = Printf.kfprintf (fun _ -> print_newline ()) stdout format

let churn rounds =
  let table = Array.make 20_000 [] in
  for i = 1 to rounds do
    table.(i * 7919 mod 20_000) <- List.init (i mod 8) (fun j -> (i, j));
    if i mod 1000 = 0 then keep (Bytes.create 10_000)
  done;
  keep table

let counts () =
  Gc.minor ();
  (* OCaml 5's quick_stat lacks the major words since the last slice. *)
  let s = Gc.quick_stat () and _, _, major_words = Gc.counters () in
  say
    {|{"minor_collections":%d,"major_cycles":%d,"forced_major_cycles":%d,"compactions":%d,
       "minor_words":%.0f,"promoted_words":%.0f,"major_words":%.0f,"peak_heap_bytes":%d}|}
    s.minor_collections s.major_collections s.forced_major_collections s.compactions s.minor_words
    s.promoted_words major_words (8 * s.top_heap_words)

(* The scenes that put the clock forward do so in steps of [n] seconds. *)
let slow_roots seconds = Clock.slow_roots ~before:seconds ~after:seconds ~away:0

(* The program computes between explicit collections, which so start with an empty minor heap. *)
let explicit collect =
  let data = List.init 150_000 Option.some in
  let doomed = Array.init 12 (fun _ -> Clock.slow_block (10 * n)) in
  Gc.minor ();
  slow_roots n;
  for i = 0 to 11 do
    doomed.(i) <- Obj.repr 0;
    if i mod 2 = 1 then Gc.minor ();
    Clock.work_for (10 * n);
    collect ()
  done;
  slow_roots 0;
  keep data;
  say {|{"collecting_s":%d}|} (Clock.worked () - (120 * n))

(* Each round takes 8 words, which divides the minor heap: 3 are the first's, and 5 the second's. *)
let[@inline never] three_words i = (i, i)
let[@inline never] five_words i = (i, i, i, i)
let[@inline never] large_array words = Sys.opaque_identity (Array.make words 0)
let[@inline never] ( +% ) i j = (i, j)

let periodic make =
  for i = 1 to n do
    keep (make i);
    keep (five_words i)
  done

let mixed () =
  for i = 1 to n do
    keep (large_array 2999);
    for _ = 1 to 400 do
      keep (five_words i)
    done
  done

(* The large blocks ask for a collection before the minor heap is half full. *)
let cache () =
  let table = Array.make 1000 Bytes.empty in
  for i = 1 to n do
    table.(i * 7919 mod 1000) <- Bytes.create (if i mod 4 = 0 then 20_000 else 1000)
  done

(* Each finaliser works for a step, and causes a collection that takes another. *)
let finalisers () =
  let finalise _ =
    Clock.work_for n;
    keep (Clock.slow_block n);
    Gc.minor ();
    churn 5_000
  in
  for i = 1 to 20 do
    Gc.finalise finalise (ref i)
  done;
  Gc.full_major ();
  Gc.finalise (fun _ -> raise Exit) (ref 0);
  (try Gc.full_major () with Exit -> ());
  Clock.work_for (100 * n)

(* Ten minor collections take a step to scan the roots, and two more to free a block. *)
let scans () =
  for _ = 1 to 10 do
    Gc.full_major ();
    keep (Clock.slow_block (2 * Clock.step));
    Clock.slow_roots ~before:Clock.step ~after:0 ~away:0;
    Gc.minor ();
    slow_roots 0
  done

let holes count bytes =
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  let blocks = Array.init count (fun _ -> Bytes.create bytes) in
  Gc.minor ();
  Array.iteri (fun i _ -> if i mod 2 = 0 then blocks.(i) <- Bytes.empty) blocks;
  Gc.full_major ();
  Gc.full_major ();
  let s = Gc.stat () in
  say {|{"live_bytes":%d,"free_bytes":%d,"count":%d,"largest_bytes":%d}|} (8 * s.live_words)
    (8 * s.free_words) s.free_blocks (8 * s.largest_free);
  keep blocks

let rec deep depth = if depth = 0 then (periodic three_words; 0) else 1 + deep (depth - 1)

let fragment () =
  Clock.slow_free_list ();
  let cells = Array.init 200_000 Option.some in
  Gc.minor ();
  Array.iteri (fun i _ -> if i mod 2 = 0 then cells.(i) <- None) cells;
  Gc.full_major ();
  keep (List.init 40_000 (fun i -> Array.make (20 + (i mod 100)) 0.5));
  keep cells;
  say {|{"searching_s":%d}|} (Clock.worked ())

let bursts () =
  for _ = 1 to 4 do
    keep (Array.init 200 (fun _ -> Bytes.create 100_000));
    for _ = 1 to 3000 do
      keep (Bytes.create 100_000)
    done
  done

let signals () =
  let ticks = ref 0 and interrupted = ref 0 in
  Sys.set_signal Sys.sigprof (Signal_handle (fun _ -> incr ticks));
  keep (Unix.setitimer ITIMER_PROF { it_interval = 0.002; it_value = 0.002 });
  while !ticks < 10 do
    churn 10_000
  done;
  keep (Unix.setitimer ITIMER_PROF { it_interval = 0.; it_value = 0. });
  for _ = 1 to 40 do
    churn 5_000;
    if not (nap 1000) then incr interrupted
  done;
  say {|{"interrupted":%d}|} !interrupted

let memprof () =
  let samples = ref 0 in
  let count (block : Gc.Memprof.allocation) = samples := !samples + block.n_samples; None in
  keep
    (Gc.Memprof.start ~sampling_rate:1e-3 { Gc.Memprof.null_tracker with alloc_minor = count });
  periodic three_words;
  Gc.full_major ();
  Gc.Memprof.stop ();
  say {|{"samples":%d}|} !samples

let fork child =
  match Unix.fork () with
  | 0 -> child (); exit 0
  | pid -> assert (snd (Unix.waitpid [] pid) = WEXITED 0)

let work_and_fork () = periodic three_words; fork (fun () -> periodic three_words)

(* Both this process and its child wait for their twin in another process, over the streams. *)
let meet () =
  let work () = print_newline (); keep (read_line ()); periodic three_words in
  work ();
  fork work

let fill_temporary_folder () =
  let file = Unix.openfile (Sys.getenv "TMPDIR" ^ "/filler") [ O_WRONLY; O_CREAT ] 0o600 in
  try
    while true do
      keep (Unix.write file (Bytes.create 4096) 0 4096)
    done
  with Unix.Unix_error (ENOSPC, _, _) -> ()

let exhaust_descriptors () =
  try
    while true do
      keep (Unix.dup Unix.stdin)
    done
  with Unix.Unix_error (EMFILE, _, _) -> ()

(* Under a limit of 64. *)
let each_descriptor first action =
  for number = first to 63 do
    try action (Obj.magic number : Unix.file_descr) with Unix.Unix_error _ -> ()
  done

let[@inline never] short_strings () = keep (String.make 232 'x')
let[@inline never] long_string () = keep (String.make 712 'x')

let () =
  match Sys.argv.(1) with
  | "nothing" -> ()
  | "counts" -> churn n; Gc.full_major (); churn n; Gc.compact (); Gc.major (); counts ()
  | "unforced" -> churn n; counts ()
  | "cache" -> cache (); counts ()
  | "major" -> explicit Gc.major
  | "full_major" -> explicit Gc.full_major
  | "compact" -> explicit Gc.compact
  | "periodic" -> periodic three_words
  | "operator" -> periodic (fun i -> i +% i)
  | "wrapper" -> for _ = 1 to n do keep ((Sys.opaque_identity Bytes.create) 100) done
  | "clients" -> for _ = 1 to n do short_strings (); long_string () done
  | "late" ->
      while Gc.minor_words () < 250e3 do short_strings () done;
      for _ = 1 to 400 do long_string () done
  | "restless" -> for i = 1 to n do keep (Array.make 300 (ref i)) done (* each collects *)
  | "mixed" -> mixed ()
  | "finalisers" -> finalisers ()
  | "holes" -> holes 4000 4088
  | "bulky" -> holes 200 300_000
  | "riddle" -> holes 600_000 20
  | "deep" -> keep (deep 400_000)
  | "slow_deep" -> Clock.slow_roots ~before:Clock.step ~after:0 ~away:0; keep (deep 400_000)
  | "scans" -> scans ()
  | "preempted" ->
      Clock.preempt_at_clock Clock.step;
      Clock.slow_roots ~before:0 ~after:0 ~away:Clock.step;
      churn n;
      Gc.compact ()
  | "one_slow" -> periodic three_words; keep (Clock.slow_block Clock.step); periodic three_words
  | "fragment" -> fragment ()
  | "bursts" -> bursts ()
  | "custom" -> keep (Array.init n (fun _ -> alloc_costly ()))
  | "settings" ->
      Gc.set { (Gc.get ()) with space_overhead = 77; minor_heap_size = 65536; allocation_policy = 1 };
      churn n;
      counts ()
  | "signals" -> signals ()
  | "memprof" -> memprof ()
  | "take_hooks" | "chain_hooks" ->
      churn n;
      take_hooks (Sys.argv.(1) = "chain_hooks");
      let before = (Gc.quick_stat ()).minor_collections in
      churn n;
      Gc.full_major ();
      assert (hook_calls () >= (Gc.quick_stat ()).minor_collections - before);
      counts ()
  | "threads" ->
      List.init 4 (Thread.create (fun _ -> churn n; Thread.yield (); Gc.major (); churn n))
      |> List.iter Thread.join;
      counts ()
  | "fork" -> work_and_fork ()
  | "fork_from_c" ->
      periodic three_words;
      let child = fork_from_c () in
      periodic three_words;
      if child <> 0 then assert (snd (Unix.waitpid [] child) = WEXITED 0)
  | "meet" -> meet ()
  | "fill" -> fill_temporary_folder (); work_and_fork ()
  | "vanish" -> assert (Sys.command {|rm -r "$TMPDIR"/*|} = 0); work_and_fork ()
  | "exhaust" -> exhaust_descriptors (); work_and_fork ()
  | "close" -> each_descriptor 3 Unix.close; work_and_fork ()
  | "reuse" -> each_descriptor 32 (Unix.dup2 Unix.stdin); work_and_fork ()
  | "spawn" -> fork (fun () -> Unix.execvp "true" [| "true" |])
  | "exec" -> churn n; Unix.execv Sys.argv.(0) [| Sys.argv.(0); "unforced"; Sys.argv.(2) |]
  | "kill" -> churn 100_000; Gc.compact (); counts (); Unix.kill (Unix.getpid ()) n
  | "wait" -> churn 100_000; counts (); Unix.sleep 100
  | "status" -> exit n
  | "scribble" -> churn 100_000; scribble n; Unix._exit 0
  | name -> failwith name
