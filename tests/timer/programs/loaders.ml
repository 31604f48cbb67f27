(* Usage: loaders SCENE [LIBRARY]. Each scene calls malloc while it uses the dynamic linker in a way
   that the timer must not disturb. *)
external fork_while_listing : unit -> unit = "fork_while_listing"
external allocate_while_listing : unit -> unit = "allocate_while_listing"
external open_library : string -> bool -> unit = "open_library"
external take_and_give_back : unit -> unit = "take_and_give_back"
external take_much : unit -> unit = "take_much"

let () =
  match Sys.argv.(1) with
  | "fork" -> fork_while_listing ()
  | "list" -> allocate_while_listing ()
  | "deep" ->
      open_library Sys.argv.(2) true;
      take_and_give_back ()
  | _ ->
      open_library Sys.argv.(2) false;
      for i = 1 to 100 do
        ignore (Sys.opaque_identity (ref i));
        Gc.minor ();
        take_much ()
      done
