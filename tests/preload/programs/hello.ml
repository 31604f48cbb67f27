(* Ends before its first collection. *)
let () = print_endline "hello"
