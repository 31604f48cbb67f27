external row : int -> int array = "make_counting_row"

let () = Printf.printf "last %d\n" (row 5).(4)
