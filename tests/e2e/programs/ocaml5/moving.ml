(* Usage: moving sparse|pinned|compact|large|pointers. What Gc.compact moves, and what it leaves. *)
let address block = Obj.raw_field (Obj.repr (ref block)) 0
let addresses blocks = Array.map (fun block -> Nativeint.to_int (address block)) blocks

let count_moved before blocks =
  let moved = ref 0 in
  Array.iter2 (fun old now -> if old <> now then incr moved) before (addresses blocks);
  !moved

(* Makes [count] values in the major heap, with [gap] times as many that then die in between. *)
let spread ~gap count make =
  let all = Array.init (count * (gap + 1)) (fun i -> make (i / (gap + 1))) in
  Gc.minor ();
  Array.init count (fun i -> all.(i * (gap + 1)))

let row fields i = Array.make fields i
let mixed_row i = row (1 + (i mod 40)) i
let check make = Array.iteri (fun i kept -> Pool.require "block intact" (kept = make i))

(* Compacts, and returns how many of the blocks moved. *)
let compact blocks =
  Gc.full_major ();
  let before = addresses blocks in
  Gc.compact ();
  count_moved before blocks

(* Half of the heap belongs to a domain that has ended. *)
let sparse () =
  let make () = spread ~gap:9 8000 mixed_row in
  let own = make () and adopted = Domain.join (Domain.spawn make) in
  let before = Gc.stat () and resident_before = Process.kib "VmRSS" in
  Gc.compact ();
  let after = Gc.stat () in
  Pool.require "the heap was sparse" (before.heap_words > 4 * before.live_words);
  Pool.require "the heap is dense" (after.heap_words < after.live_words * 3 / 2);
  Pool.require "memory went back" (Process.kib "VmRSS" < resident_before / 2);
  List.iter (check mixed_row) [ own; adopted ]

(* Large blocks stay, three slabs of 8,192 words apart. Each pins one slab, or seldom two. *)
let pinned () =
  let blocks = spread ~gap:60 100 (row 400) in
  Gc.compact ();
  Pool.require "the slabs between them go" ((Gc.stat ()).heap_words < 130 * 8192);
  check (row 400) blocks

let already_compact () =
  let blocks = spread ~gap:0 50_000 mixed_row in
  Printf.eprintf "dense_moved=%d\n" (compact blocks);
  let thinned = spread ~gap:3 20_000 mixed_row in
  let both = Array.append blocks thinned in
  Pool.require "a sparse heap is compacted" (compact both > 0);
  Printf.eprintf "again_moved=%d\n" (compact both);
  List.iter (check mixed_row) [ blocks; thinned ]

(* With its header, a block of 127 fields has 128 words. Up to 256 fields, a block starts young. *)
let large () =
  List.iter
    (fun fields ->
      let blocks = spread ~gap:9 200 (row fields) in
      Printf.printf "blocks of %d fields move: %b\n" fields (compact blocks > 0);
      check (row fields) blocks)
    [ 127; 128; 256; 257; 2000 ]

(* Each of these holds a block in a place that is not an ordinary field. It returns a function that
   gets the block back. *)

type _ Effect.t += Pause : unit Effect.t

let in_a_continuation block =
  let open Effect.Deep in
  let effc (type a) : a Effect.t -> ((a, _) continuation -> _) option = function
    | Pause -> Some (fun k () -> continue k () ())
    | _ -> None
  in
  let pause () =
    Effect.perform Pause;
    fun () -> block
  in
  (* The inner handler makes it a chain of two stacks. *)
  try_with (fun () -> try_with pause () { effc = (fun _ -> None) }) () { effc }

let behind_an_infix_pointer block =
  let rec even n = if n = 0 then block else odd (n - 1) and odd n = even (n - 1) in
  let inner = Sys.opaque_identity odd in
  Pool.require "the pointer is infix" (Obj.tag (Obj.repr inner) = Obj.infix_tag);
  fun () -> inner 3

let in_a_global_root is_generational block =
  let root = Probe.register ~is_generational block in
  fun () -> Probe.remove root

let in_an_ephemeron block =
  let key = ref () in
  let ephemeron = Ephemeron.K1.make key block in
  fun () -> Option.get (Ephemeron.K1.query ephemeron key)

(* [start] and [join] are those of threads or of domains. *)
let on_a_stack start join block =
  let holds = Semaphore.Binary.make false and may_end = Semaphore.Binary.make false in
  let box = ref block in
  let hold () =
    let held = !box in
    box := [||];
    Semaphore.Binary.release holds;
    Semaphore.Binary.acquire may_end;
    box := held
  in
  let holder = start hold in
  Semaphore.Binary.acquire holds;
  fun () ->
    Semaphore.Binary.release may_end;
    join holder;
    !box

(* Holders that are cheap lie among dead ones too, so that they move as well as their blocks. *)
let mends (place, count, gap, hold) =
  let blocks = spread ~gap:49 2000 (row 5) in
  let chosen = Array.init count (fun i -> blocks.(i * 2000 / count)) in
  let hold_among_garbage block = (hold block, List.init gap (row 5)) in
  let holders = Array.map hold_among_garbage chosen in
  Gc.minor ();
  let holders = Array.map fst holders in
  Pool.require (place ^ ": blocks moved") (compact chosen > 0);
  (* Whatever takes the place of the old copies must not look like them. *)
  ignore (spread ~gap:0 100_000 (fun _ -> row 5 0));
  Array.iter2 (fun get block -> Pool.require (place ^ ": mended") (get () == block)) holders chosen;
  check (row 5) blocks;
  print_endline place

let pointers () =
  List.iter mends
    [
      ("continuations", 500, 30, in_a_continuation);
      ("infix pointers", 500, 30, behind_an_infix_pointer);
      ("global roots", 500, 0, in_a_global_root false);
      ("generational global roots", 500, 0, in_a_global_root true);
      ("ephemerons", 500, 30, in_an_ephemeron);
      ("threads' stacks", 8, 0, on_a_stack (fun hold -> Thread.create hold ()) Thread.join);
      ("domains' stacks", 2, 0, on_a_stack Domain.spawn Domain.join);
    ]

let () =
  let modes =
    [
      ("sparse", sparse);
      ("pinned", pinned);
      ("compact", already_compact);
      ("large", large);
      ("pointers", pointers);
    ]
  in
  (List.assoc Sys.argv.(1) modes) ();
  Pool.audit ();
  print_endline "intact"
