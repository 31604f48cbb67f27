external ruler : int -> string = "make_ruler_line"

(* The extra byte stays within the block's last word. *)
let () =
  let line = ruler 11 in
  Gc.full_major ();
  Printf.printf "length %d\n" (String.length line)
