external header : unit -> string * string = "make_header_pair"

let () =
  let name, text = header () in
  Gc.minor ();
  Printf.printf "%s: %s\n" name text
