external make : int -> int * int = "make_pair"

let () = Printf.printf "first %d\n" (fst (make 7))
