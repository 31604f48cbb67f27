(* Blocks move out of a table at every stage of a major cycle, into a list that the marker never
   sees. Only the write barrier keeps them alive. Each must still be whole after further cycles,
   whichever way the running one is finished. *)
type item =
  | Gone
  | Text of string
  | Wide of string array
  | Closure of (int -> string)
  | Suspended of string Lazy.t
  | Keyed of int ref
  | Comb of item * string

module Table = Ephemeron.K1.Make (struct
  type t = int ref

  let equal = ( == )
  let hash key = !key
end)

let text id = String.make (1 + (id mod 40)) (Char.chr (id land 127))

(* The second function is a pointer into the middle of a block. *)
let closure id =
  let kept = text id in
  let rec first n = if n = 0 then kept else second (n - 1) and second n = first n in
  Sys.opaque_identity second

let table = Table.create 16

let rec make id =
  match id mod 7 with
  | 0 -> Text (text id)
  | 1 -> Wide (Array.init (1 + (id mod 70)) (fun _ -> text id))
  | 2 -> Closure (closure id)
  | 3 ->
      let kept = text id in
      Suspended (lazy (Sys.opaque_identity kept))
  | 4 ->
      let key = ref id in
      Table.replace table key (text id);
      Keyed key
  | _ -> Comb (make (id + 1), text id)

let rec is_whole id = function
  | Gone -> false
  | Text found -> found = text id
  | Wide all -> Array.for_all (( = ) (text id)) all
  | Closure f -> f 1 = text id
  | Suspended found -> Lazy.force found = text id
  | Keyed key -> Table.find_opt table key = Some (text id)
  | Comb (rest, found) -> found = text id && is_whole (id + 1) rest

(* Each level leaves an entry on the mark stack, which has to grow. The table is at the bottom, so
   that the marker comes to it late. *)
type spine = End of item array | Leaf of string | Level of spine array

let grow below leaf =
  Level (Array.init 80 (fun i -> if i = 79 then Leaf leaf else below))

let rec height = function
  | Level fields ->
      let below = height fields.(0) in
      if fields.(79) = Leaf (text below) then below + 1 else -1
  | End _ | Leaf _ -> 0

let rec bottom = function
  | Level fields -> bottom fields.(0)
  | End items -> items
  | Leaf _ -> assert false

let cycles () = (Gc.quick_stat ()).major_collections
let allocate step = ignore (Sys.opaque_identity (Array.make 300 step))

let until_cycle_ends action =
  let before = cycles () and step = ref 0 in
  while cycles () = before do
    incr step;
    action !step
  done

let finish_cycle = function
  | 0 -> Gc.major ()
  | 1 -> until_cycle_ends (fun _ -> ignore (Gc.major_slice 20_000))
  | _ -> until_cycle_ends allocate

let () =
  (* A small minor heap makes slices short. *)
  Gc.set { (Gc.get ()) with minor_heap_size = 16384 };
  let random = Random.State.make [| 1 |] and count = 3000 in
  let spine = Array.fold_left grow (End (Array.init count make)) (Array.init 5000 text) in
  let witnesses = Weak.create count in
  Array.iteri (fun id item -> Weak.set witnesses id (Some item)) (bottom spine);
  let damaged = ref 0 in
  for round = 0 to 44 do
    for step = 1 to Random.State.int random 3000 do
      allocate step
    done;
    let take _ =
      let id = Random.State.int random count and items = bottom spine in
      let item = items.(id) in
      items.(id) <- Gone;
      (id, item)
    in
    let taken = List.init (1 + Random.State.int random 20) take in
    finish_cycle (round mod 3);
    finish_cycle 2;
    let items = bottom spine in
    List.iter (fun (id, item) -> if item != Gone then items.(id) <- item) taken;
    for id = 0 to count - 1 do
      if not (Weak.check witnesses id && is_whole id items.(id)) then incr damaged
    done
  done;
  Printf.printf "%d damaged of %d, %d\n" !damaged count (height spine);
  (* OCaml 4 forces cycles if it is told of too little marking, and so thinks the heap empty. *)
  Printf.eprintf "forced=%d\n" (Gc.quick_stat ()).forced_major_collections
