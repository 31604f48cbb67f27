(* Usage: corrupt_tree DAMAGE own|other|orphan. Damages the tree's records of a heap of OCaml 5: this
   domain's, a waiting domain's, or one that a domain has left. Then it runs one minor collection,
   and leaves by _exit. *)

external is_alone : unit -> bool = "corrupt_tree_is_alone"

(* Damages the heap that holds the row. It returns only if that heap is not of the kind named. *)
external damage : string -> string -> int array -> unit = "corrupt_tree_damage"

(* Every other row dies, and with no quarantine becomes a hole. *)
let make_rows () =
  let rows = Array.init 40 (fun _ -> Array.make 100 0) in
  Gc.minor ();
  Array.iteri (fun i _ -> if i mod 2 = 1 then rows.(i) <- [||]) rows;
  Gc.full_major ();
  rows

let damage_heap_of rows =
  damage Sys.argv.(1) Sys.argv.(2) rows.(20);
  ignore (Sys.opaque_identity rows)

(* A heap is adopted at once if a cycle starts just as its domain ends. *)
let rec orphan () =
  let rows = Domain.join (Domain.spawn make_rows) in
  while not (is_alone ()) do Domain.cpu_relax () done;
  damage_heap_of rows;
  orphan ()

(* When two domains collect together, either may promote a block, so this one may get the row. *)
let rec other () =
  let rows = ref [||] and made = Semaphore.Binary.make false and ends = Semaphore.Binary.make false in
  let domain =
    Domain.spawn (fun () ->
        rows := make_rows ();
        Semaphore.Binary.release made;
        Semaphore.Binary.acquire ends)
  in
  Semaphore.Binary.acquire made;
  damage_heap_of !rows;
  Semaphore.Binary.release ends;
  Domain.join domain;
  other ()

let () =
  match Sys.argv.(2) with
  | "orphan" -> orphan ()
  | "other" -> other ()
  | _ -> damage_heap_of (make_rows ()); failwith "the row is in another heap"
