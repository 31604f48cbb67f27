external find : string -> int = "find_digit" [@@noalloc]

let () = Printf.printf "%d\n" (try find (String.make 3 'a') with Not_found -> -1)
