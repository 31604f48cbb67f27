(* Explicit compaction, automatic compaction, and recompaction out of one oversized chunk. *)
let heap_words () = (Gc.quick_stat ()).heap_words
let compactions () = (Gc.quick_stat ()).compactions

(* Leaves a large heap with a few live blocks all over it. *)
let scatter () =
  let burst = Array.init 6000 (Array.make 400) in
  List.init 60 (fun i -> burst.(100 * i))

let shrinks label compact =
  let pool = Pool.create 1000 in
  let kept = scatter () in
  let before = heap_words () in
  compact ();
  Pool.require "the heap shrank" (heap_words () < before / 2);
  Pool.churn pool 10_000;
  Pool.require "survivors intact" (kept = List.init 60 (fun i -> Array.make 400 (100 * i)));
  Pool.report label pool

let wait_for_compaction () =
  let before = compactions () in
  while compactions () = before do
    ignore (Sys.opaque_identity (Bytes.create 4000))
  done

(* The heap's first chunk is never freed, so only a second pass can leave a large one. It
   shows as a second compaction for one call. *)
let recompact () =
  let before = compactions () in
  Gc.compact ();
  Pool.require "two passes" (compactions () = before + 2);
  Pool.require "one chunk is left" ((Gc.quick_stat ()).heap_chunks = 1)

let () =
  match Sys.argv.(1) with
  | "explicit" -> List.iter (fun label -> shrinks label Gc.compact) [ "first"; "second" ]
  | "automatic" -> shrinks "automatic" wait_for_compaction
  | _ ->
      Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
      shrinks "recompacted" recompact;
      shrinks "grown again" Gc.compact
