external port : int * int -> int = "read_saved_port"

let () =
  ignore (port (Sys.opaque_identity 1, 8080));
  Gc.minor ();
  Printf.printf "port %d\n" (port (2, 80))
