type span = { first : int; last : int; note : string option }
external span : int -> span = "make_span_record"

let () =
  let made = span 4 in
  Gc.minor ();
  Printf.printf "span %d-%d\n" made.first made.last
