(* A table of values of many shapes and sizes, each of which can be rebuilt from its stamp, so
   that any damage to the heap's contents shows. Digests depend only on the seed and the calls. *)

let require what holds = if not holds then failwith ("does not hold: " ^ what)

type item =
  | Ints of int array
  | Text of string
  | Floats of float array
  | Chain of (int * string) list

(* Mostly bucket sizes, some tree sizes, and a few too large for the minor heap. *)
let words stamp =
  let spread = stamp lsr 8 in
  match (stamp lsr 2) land 63 with
  | 0 -> 257 + (spread mod 1500)
  | n when n < 8 -> 17 + (spread mod 240)
  | _ -> 1 + (spread mod 16)

let item stamp =
  let size = words stamp in
  match stamp land 3 with
  | 0 -> Ints (Array.make size stamp)
  | 1 -> Text (String.make ((8 * size) - 1 - (stamp mod 7)) (Char.chr (stamp mod 251)))
  | 2 -> Floats (Array.make size (float stamp))
  | _ -> Chain (List.init (1 + (size land 3)) (fun i -> (stamp, String.make (9 * i) 'c')))

type t = { random : Random.State.t; stamps : int array; items : item array }

let create ?(seed = 1) slots =
  let random = Random.State.make [| seed |] in
  let stamps = Array.init slots (fun _ -> Random.State.bits random) in
  { random; stamps; items = Array.map item stamps }

let churn pool steps =
  for _ = 1 to steps do
    let slot = Random.State.int pool.random (Array.length pool.stamps) in
    let stamp = Random.State.bits pool.random in
    pool.stamps.(slot) <- stamp;
    pool.items.(slot) <- item stamp
  done

(* Fails unless the heap's blocks tile it exactly. *)
let audit () =
  let s = Gc.stat () in
  require "live + free + fragments = heap"
    (s.live_words + s.free_words + s.fragments = s.heap_words);
  require "largest hole <= free" (s.largest_free <= s.free_words);
  require "heap <= top" (s.heap_words <= s.top_heap_words)

let check_items pool =
  Array.iter2 (fun stamp kept -> require "item intact" (kept = item stamp)) pool.stamps pool.items

(* Fails unless every item and the heap are intact. *)
let digest pool =
  audit ();
  check_items pool;
  Array.fold_left (fun sum stamp -> ((sum * 31) + stamp) land 0xFFFFFFF) 0 pool.stamps

let report label pool = Printf.printf "%s: %07x\n%!" label (digest pool)
