(* Usage: pacing small|large|custom|sparse|helped|forced|tiny. The first two replace the blocks of a
   steady heap of 8 MiB many times over. The number of cycles that this took goes to stderr, with
   the most memory that was held. *)
let cycles () = (Gc.quick_stat ()).major_collections
let live_words = 1 lsl 20

let replace ~fields rounds =
  let slots = Array.make (live_words / (fields + 1)) [||] in
  for round = 1 to rounds do
    Array.iteri (fun i _ -> slots.(i) <- Array.make fields round) slots
  done;
  slots

(* Buffers of 1 MiB outside the heap die, and little else is allocated. Only the pressure that
   they declare makes the collector find them. *)
let drop_buffers heap =
  let held = ref 0 and most_held = ref 0 in
  Gc.full_major ();
  let before = cycles () in
  for _ = 1 to 300 do
    let buffer = Bigarray.(Array1.create char c_layout (1 lsl 20)) in
    Gc.finalise_last (fun () -> decr held) buffer;
    incr held;
    most_held := max !most_held !held;
    Gc.minor ();
    ignore (Sys.opaque_identity buffer)
  done;
  Printf.eprintf "cycles=%d most_held=%d\n" (cycles () - before) !most_held;
  heap

let churn ~fields =
  let heap = replace ~fields 20 in
  Printf.eprintf "cycles=%d most_held=%d\n" (cycles ()) (Gc.quick_stat ()).top_heap_words;
  heap

(* A second domain exists for a third of the time, and then no more. *)
let churn_with_helpers () =
  let heap = replace ~fields:7 1 and next = ref 0 in
  let renew blocks =
    for _ = 1 to blocks do
      heap.(!next) <- Array.make 7 blocks;
      next := (!next + 1) mod Array.length heap
    done
  in
  for _ = 1 to 150 do
    renew 40_000;
    let may_end = Semaphore.Binary.make false in
    let helper = Domain.spawn (fun () -> Semaphore.Binary.acquire may_end) in
    renew 20_000;
    Semaphore.Binary.release may_end;
    Domain.join helper
  done;
  renew 3_000_000;
  Printf.eprintf "most_held=%d\n" (Gc.quick_stat ()).top_heap_words;
  heap

(* How many words are allocated from a forced collection to the end of the next cycle. *)
let after_forced () =
  let heap = replace ~fields:7 1 in
  Gc.full_major ();
  let before = cycles () and words = ref 0 in
  while cycles () = before do
    ignore (Sys.opaque_identity (Array.make 500 0));
    words := !words + 501
  done;
  Printf.eprintf "words=%d\n" !words;
  heap

let thinned heap = Array.init (Array.length heap / 50) (fun i -> heap.(50 * i))

let () =
  let heap =
    match Sys.argv.(1) with
    | "small" -> churn ~fields:15
    | "large" -> churn ~fields:1000
    | "helped" -> churn_with_helpers ()
    | "forced" -> after_forced ()
    | "tiny" -> drop_buffers [||]
    | "sparse" -> drop_buffers (thinned (replace ~fields:7 1))
    | _ -> drop_buffers (replace ~fields:7 1)
  in
  Printf.printf "%d blocks\n" (Array.length heap)
