(* holes BLOCKS RUN ALLOCATIONS fills the heap with BLOCKS blocks, frees every other run of RUN
   of them, and then makes ALLOCATIONS allocations while Callgrind counts. A run of 1 leaves the
   most holes, and a long run frees as much memory in few. Prints the heap as it was before the
   counted allocations, which are the same whatever BLOCKS and RUN are. *)
external start_counting : unit -> unit = "holes_start_counting"
external stop_counting : unit -> unit = "holes_stop_counting"

(* Most blocks are small, and a long tail has thousands of sizes. *)
let random_words rng =
  match Random.State.int rng 64 with
  | 0 -> 257 + Random.State.int rng 4000
  | 1 | 2 | 3 | 4 -> 17 + Random.State.int rng 240
  | _ -> 1 + Random.State.int rng 16

(* Blocks come in pairs of one size, so that a dead block has live neighbours even under an
   allocator that keeps sizes apart. *)
let fill slots seed =
  let rng = Random.State.make [| seed |] in
  let words = ref 0 in
  for i = 0 to Array.length slots - 1 do
    if i land 1 = 0 then words := random_words rng;
    slots.(i) <- Bytes.create ((8 * !words) - 1)
  done;
  Gc.minor ()

let () =
  let argument i = int_of_string Sys.argv.(i) in
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  let blocks = Array.make (argument 1) Bytes.empty and run = argument 2 in
  let counted = Array.make (argument 3) Bytes.empty in
  fill blocks 1;
  Array.iteri (fun i _ -> if (i / run) land 1 = 1 then blocks.(i) <- Bytes.empty) blocks;
  Gc.full_major ();
  let heap = Gc.stat () in
  start_counting ();
  fill counted 2;
  stop_counting ();
  ignore (Sys.opaque_identity blocks);
  Printf.printf "heap_bytes=%d holes=%d\n" (8 * heap.heap_words) heap.free_blocks
