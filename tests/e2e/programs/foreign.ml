(* Usage: foreign malloc|chunk|adopted. C code builds a list in memory of its own: from malloc, from
   caml_alloc_for_heap, or from caml_alloc_for_heap and then handed to the heap. *)
type source = Malloc | Chunk

external build : source -> int -> unit = "foreign_build"
external head : unit -> int list = "foreign_head"
external set_registered : bool -> unit = "foreign_set_registered"
external checksum : unit -> int = "foreign_checksum"
external release : unit -> unit = "foreign_release"
external adopt : int -> int list = "foreign_adopt"

let cells = 5000
let expected = List.init cells Fun.id
let pool = Pool.create 2000
let is_opaque list = Obj.tag (Obj.repr list) = Obj.out_of_heap_tag

(* The collector must neither follow nor move a pointer that leaves the heap. *)
let survives_collection holder =
  let before = checksum () in
  Pool.churn pool 3000;
  Gc.full_major ();
  Gc.compact ();
  Pool.require "the memory is untouched" (checksum () = before);
  Pool.require "the pointer is unchanged" (!holder == head ())

let keep_outside source =
  build source cells;
  let holder = Sys.opaque_identity (ref (head ())) in
  Pool.require "opaque before it is registered" (is_opaque !holder);
  survives_collection holder;
  set_registered true;
  survives_collection holder;
  Pool.require "compare reads it" (!holder = expected);
  Pool.require "hash reads it" (Hashtbl.hash !holder = Hashtbl.hash expected);
  Pool.require "Marshal reads it" (Marshal.to_string !holder [] = Marshal.to_string expected []);
  set_registered false;
  Pool.require "opaque once it is unregistered" (is_opaque !holder);
  (* No pointer may outlive the memory, which the heap can take next. *)
  holder := [];
  Gc.full_major ();
  release ();
  Pool.churn pool 3000;
  Pool.report "kept outside" pool

let adopt_in phase =
  Probe.enter phase;
  let list = adopt cells in
  Pool.audit ();
  Pool.churn pool 3000;
  Gc.full_major ();
  Pool.churn pool 3000;
  Pool.require "the adopted list is intact" (list = expected);
  Pool.report (Probe.name phase) pool;
  list

let () =
  match Sys.argv.(1) with
  | "malloc" -> List.iter keep_outside [ Malloc; Malloc ]
  | "chunk" ->
      List.iter keep_outside [ Chunk; Chunk ];
      (* Together these exceed the test's limit on address space, should freeing leak. *)
      for _ = 1 to 1500 do
        build Chunk cells;
        release ()
      done
  | _ ->
      let kept = List.filteri (fun i _ -> i land 1 = 0) (List.map adopt_in Probe.phases) in
      Gc.compact ();
      Pool.churn pool 3000;
      Pool.require "compaction moves adopted lists" (kept = [ expected; expected ]);
      Pool.report "compacted" pool
