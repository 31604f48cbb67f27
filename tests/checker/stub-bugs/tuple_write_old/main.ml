external row : int -> int array = "make_counting_row"

let () = Printf.printf "last %d\n" (row 500).(499)
