(* holes BLOCKS RUN ALLOCATIONS fills the heap with BLOCKS blocks, frees every other run of RUN
   of them, and then, while Callgrind counts, makes ALLOCATIONS allocations in the major heap and
   as many promotions. A run of 1 leaves the most holes, and a long run frees as much memory in few.
   Prints the heap as it was before the counted blocks, which are the same whatever BLOCKS and RUN
   are. *)
external start_counting : unit -> unit = "holes_start_counting"
external stop_counting : unit -> unit = "holes_stop_counting"
external allocate_small : int -> bytes = "holes_allocate_small"

let most_young_words = 256
let ordinary words = Bytes.create ((8 * words) - 1)
let always_major words = if words > most_young_words then ordinary words else allocate_small words
let always_young words = ordinary (if words > most_young_words then 1 + (words land 15) else words)

(* Most blocks are small, and a long tail has thousands of sizes. *)
let random_words rng =
  match Random.State.int rng 64 with
  | 0 -> 257 + Random.State.int rng 4000
  | 1 | 2 | 3 | 4 -> 17 + Random.State.int rng 240
  | _ -> 1 + Random.State.int rng 16

(* Blocks come in pairs of one size, so that a dead block has live neighbours even under an
   allocator that keeps sizes apart. *)
let fill slots seed make =
  let rng = Random.State.make [| seed |] in
  let words = ref 0 in
  for i = 0 to Array.length slots - 1 do
    if i land 1 = 0 then words := random_words rng;
    slots.(i) <- make !words
  done;
  Gc.minor ()

let () =
  let argument i = int_of_string Sys.argv.(i) in
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  let blocks = Array.make (argument 1) Bytes.empty and run = argument 2 in
  let allocated = Array.make (argument 3) Bytes.empty in
  let promoted = Array.make (argument 3) Bytes.empty in
  fill blocks 1 ordinary;
  Array.iteri (fun i _ -> if (i / run) land 1 = 1 then blocks.(i) <- Bytes.empty) blocks;
  Gc.full_major ();
  let heap = Gc.stat () in
  start_counting ();
  fill allocated 2 always_major;
  fill promoted 3 always_young;
  stop_counting ();
  ignore (Sys.opaque_identity (blocks, allocated, promoted));
  Printf.printf "heap_bytes=%d holes=%d\n" (8 * heap.heap_words) heap.free_blocks
