type ticket
external issue : unit -> ticket = "issue_ticket"
external returned : unit -> int = "tickets_returned"

let () =
  ignore (Sys.opaque_identity (issue ()));
  Gc.full_major ();
  Printf.printf "returned %d\n" (returned ())
