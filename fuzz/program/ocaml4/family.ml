(* What values can be and do on OCaml 4. *)

(* Tags below this one mean nothing to the runtime. *)
let plain_tags = Obj.lazy_tag

external between_cycles : unit -> bool = "family_between_cycles"

(* Tries to shrink a block. OCaml 4.13's own marker can crash on one that shrinks during a cycle. *)
let truncate block size =
  if not (between_cycles ()) then Gc.major ();
  if between_cycles () then (Obj.truncate [@alert "-deprecated"]) block size
