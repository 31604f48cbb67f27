external choose : int ref -> string = "choose_name"

let () = print_endline (choose (ref (Sys.opaque_identity 1)))
