(* domains NAME: scenes for OCaml 5 alone. A scene prints what it knows of itself as JSON. *)

let keep x = ignore (Sys.opaque_identity x)

let allocate words =
  let table = Array.make 10_000 [] in
  for i = 1 to words / 6 do
    table.(i mod 10_000) <- [ i; i ]
  done

let words_of_ended_domains = Atomic.make 0

let spawn work =
  Domain.spawn (fun () ->
      let before = Gc.minor_words () in
      work ();
      keep (Atomic.fetch_and_add words_of_ended_domains (truncate (Gc.minor_words () -. before))))

(* No domain works before all have started, so each has a number of its own. *)
let in_domains sizes =
  let gate = Mutex.create () in
  let start words = spawn (fun () -> Mutex.protect gate ignore; allocate words) in
  Mutex.protect gate (fun () -> List.map start sizes) |> List.iter Domain.join

(* In OCaml 5.4.1 and 5.5.2, Gc.quick_stat leaves out the domains that have ended. There the young
   words are summed from each domain's own count, and nothing tells the promoted ones. *)
let counts () =
  Gc.minor ();
  let s = Gc.quick_stat () and ended = float (Atomic.get words_of_ended_domains) in
  Printf.printf {|{"minor_collections":%d,|} s.minor_collections;
  if s.minor_words >= ended then
    Printf.printf {|"minor_words":%.0f,"promoted_words":%.0f}|} s.minor_words s.promoted_words
  else Printf.printf {|"minor_words":%.0f}|} (Gc.minor_words () +. ended)

(* The library's own account of the wall time in each phase, and in all that stops the program. *)
let consume () =
  Runtime_events.start ();
  let cursor = Runtime_events.create_cursor None in
  let totals = Hashtbl.create 16 and lost = ref 0 and minors = ref 0 in
  let total phase = Option.value (Hashtbl.find_opt totals phase) ~default:0L in
  let add combine _ time phase =
    if phase = Runtime_events.EV_MINOR then incr minors;
    Hashtbl.replace totals phase (combine (total phase) (Runtime_events.Timestamp.to_int64 time))
  in
  let callbacks =
    Runtime_events.Callbacks.create ~runtime_begin:(add Int64.sub) ~runtime_end:(add Int64.add)
      ~lost_events:(fun _ words -> lost := !lost + words)
      ()
  in
  let poll () = keep (Runtime_events.read_poll cursor callbacks None) in
  let data = List.init 200_000 Option.some and doomed = ref (Clock.slow_block Clock.step) in
  Clock.slow_roots ~before:Clock.step ~after:0 ~away:0;
  for _ = 1 to 10 do
    allocate 1_000_000;
    poll ()
  done;
  keep doomed;
  doomed := Obj.repr 0;
  Gc.compact ();
  Clock.slow_roots ~before:0 ~after:0 ~away:0;
  keep data;
  poll ();
  let seconds phases =
    List.fold_left (fun sum phase -> sum +. (Int64.to_float (total phase) /. 1e9)) 0. phases
  in
  Printf.printf
    {|{"lost":%d,"minor_collections":%d,"minor":%f,"mark":%f,"sweep":%f,"compact":%f}|} !lost
    (!minors / 2) (seconds [ EV_MINOR ])
    (seconds [ EV_MAJOR_MARK; EV_MAJOR_MARK_ROOTS; EV_MAJOR_EPHE_MARK ])
    (seconds [ EV_MAJOR_SWEEP; EV_MAJOR_EPHE_SWEEP ])
    (seconds [ EV_COMPACT ])

type Runtime_events.User.tag += Tick

let flood () =
  let tick = Runtime_events.User.register "tick" Tick Runtime_events.Type.unit in
  allocate 1_000_000;
  for _ = 1 to 100_000 do
    Runtime_events.User.write tick ()
  done;
  allocate 1_000_000

type _ Effect.t += Yield : unit Effect.t

let[@inline never] in_a_fiber i = (i, i, i)

let fibers () =
  let body () =
    for i = 1 to 4_000_000 do
      keep (in_a_fiber i);
      if i mod 1000 = 0 then Effect.perform Yield
    done
  in
  try body () with effect Yield, k -> Effect.Deep.continue k ()

(* Three domains each leave 1,000 holes of just over 4 KiB. Two of them never end. *)
let holes () =
  let riddled = Semaphore.Counting.make 0 and never = Semaphore.Counting.make 0 in
  let riddle () =
    let blocks = Array.init 2000 (fun _ -> Bytes.create 4088) in
    Array.iteri (fun i _ -> if i mod 2 = 0 then blocks.(i) <- Bytes.empty) blocks;
    blocks
  in
  let linger () =
    let blocks = riddle () in
    Semaphore.Counting.release riddled;
    Semaphore.Counting.acquire never;
    keep blocks
  in
  for _ = 1 to 2 do
    keep (Domain.spawn linger);
    Semaphore.Counting.acquire riddled
  done;
  let blocks = riddle () in
  Gc.full_major ();
  let s = Gc.stat () in
  Printf.printf {|{"heap_bytes":%d,"free_bytes":%d}|} (8 * s.heap_words) (8 * s.free_words);
  keep blocks

(* Right after the cycle in which a block has died, [grow] needs more room than the heap has. On the
   tree, the search for it is what sweeps the block, which takes a step to free. *)
let search grow =
  let doomed = ref (Clock.slow_block Clock.step) and watched = Weak.create 1 in
  Weak.set watched 0 (Some !doomed);
  Gc.minor ();
  (Sys.opaque_identity doomed) := Obj.repr 0;
  while Weak.check watched 0 do Gc.major () done;
  let kept = grow () in
  Gc.minor ();
  keep kept;
  Printf.printf {|{"worked_s":%d}|} (Clock.worked ())

let () =
  match Sys.argv.(1) with
  | "four" -> in_domains [ 2_000_000; 4_000_000; 6_000_000; 8_000_000 ]; counts ()
  | "crowded" ->
      Clock.slow_roots ~before:0 ~after:0 ~away:Clock.step;
      in_domains [ 600_000; 600_000 ]
  | "waves" ->
      for _ = 1 to 10 do
        let collector = spawn Gc.compact in
        in_domains [ 600_000; 600_000; 600_000 ];
        Domain.join collector
      done;
      counts ()
  | "consume" -> consume ()
  | "flood" -> flood (); counts ()
  | "pause" -> allocate 1_000_000; Runtime_events.pause (); allocate 1_000_000; counts ()
  | "orphan" ->
      let data = Domain.join (Domain.spawn (fun () -> Array.make 4_000_000 0)) in
      keep data
  | "holes" -> holes ()
  | "search_directly" -> search (fun () -> Obj.repr (Bytes.create (1 lsl 22)))
  | "search_in_minor" -> search (fun () -> Obj.repr (List.init 30_000 Fun.id))
  | "steady" ->
      let table = Array.make 20_000 [] in
      for i = 1 to 1_000_000 do
        table.(i mod 20_000) <- [ i; i; i ]
      done
  | "unlogged" ->
      keep (Clock.slow_unlogged_marking Clock.step);
      keep (List.init 1_000_000 Option.some);
      Printf.printf {|{"worked":%d}|} (Clock.worked ())
  | "move" -> (
      allocate 1_000_000;
      Sys.chdir "/";
      match Unix.fork () with
      | 0 -> allocate 1_000_000
      | _ -> assert (snd (Unix.wait ()) = WEXITED 0))
  | "daemon" -> (
      match Unix.fork () with
      | 0 -> in_domains [ 600_000; 600_000; 600_000 ]; counts ()
      | _ -> keep (Unix.wait ()))
  | "fibers" -> fibers ()
  | name -> failwith name
