external sevens : int array -> int = "count_sevens"

let () = Printf.printf "sevens %d\n" (sevens (Array.make 5 7))
