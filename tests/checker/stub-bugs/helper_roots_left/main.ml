external first : string -> int option = "boxed_first_byte"

let () = Printf.printf "first %d\n" (Option.get (first (String.make 3 'a')))
