external save : int * int -> unit = "save_endpoint"
external port : unit -> int = "read_saved_port"

let () =
  save (Sys.opaque_identity 1, 8080);
  Gc.minor ();
  Printf.printf "port %d\n" (port ())
