(* Branches on a byte that was never set, which OCaml allows. *)

let () = print_endline (if Bytes.get (Bytes.create 4000) 100 = 'x' then "x" else "another")
