(* What values can be and do on OCaml 5. *)

(* Tags below this one mean nothing to the runtime. *)
let plain_tags = Obj.forcing_tag

(* No block can shrink. *)
let truncate (_ : Obj.t) (_ : int) = ()
