external histogram : int -> int array = "make_histogram"

let () = Printf.printf "bins %d\n" (Array.length (histogram 300))
