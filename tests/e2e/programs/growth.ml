(* Grows the heap in each phase of the collector, by a direct allocation and by promotion. *)

(* OCaml 5 takes its figures at each minor collection. Its Gc.stat would end the phase, and does
   not know the largest hole. *)
let heap_words () =
  if Probe.is_ocaml5 then Probe.promote ();
  (Gc.quick_stat ()).heap_words

let free_words () = (if Probe.is_ocaml5 then Gc.quick_stat () else Gc.stat ()).free_words
let largest_free () = if Probe.is_ocaml5 then free_words () else (Gc.stat ()).largest_free

let directly phase =
  let bytes = 8 * (largest_free () + 1000) in
  Pool.require "still in the phase" (Probe.phase () = phase);
  let block = Bytes.make bytes 'g' in
  fun () -> Bytes.get block 0 = 'g' && Bytes.get block (bytes - 1) = 'g'

let by_promotion phase =
  let count = (free_words () / 100) + 10 in
  let rows = List.init count (Array.make 100) in
  Pool.require "still in the phase" (Probe.phase () = phase);
  Probe.promote ();
  fun () -> rows = List.init count (Array.make 100)

let () =
  (* The minor heap holds more than the major heap's free space, so no slice cuts in. *)
  Gc.set { (Gc.get ()) with minor_heap_size = 4 lsl 20; max_overhead = 1_000_000 };
  let pool = Pool.create 3000 in
  let try_in phase (how, grow) =
    Gc.compact ();
    Probe.enter phase;
    let before = heap_words () in
    let intact = grow phase in
    Pool.require "the heap grew" (heap_words () > before);
    Pool.churn pool 2000;
    Gc.full_major ();
    Pool.churn pool 2000;
    Probe.promote ();
    Pool.require "the new blocks are intact" (intact ());
    Pool.report (Probe.name phase ^ ", " ^ how) pool
  in
  List.iter
    (fun phase -> List.iter (try_in phase) [ ("direct", directly); ("promoted", by_promotion) ])
    Probe.phases
