(* Does nothing, so that all its cost is the runtime's start and exit. *)
