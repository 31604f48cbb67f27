(* Usage: loaders SCENE [LIBRARY]. Each scene calls malloc while it uses the dynamic linker in a way
   that the timer must not disturb. *)
external fork_while_listing : unit -> unit = "fork_while_listing"
external allocate_while_listing : unit -> unit = "allocate_while_listing"
external use_library : string -> bool -> unit = "use_library"

let () =
  match Sys.argv.(1) with
  | "fork" -> fork_while_listing ()
  | "list" -> allocate_while_listing ()
  | binding -> use_library Sys.argv.(2) (binding = "deep")
