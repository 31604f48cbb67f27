external above_one : float array -> int = "count_above_one"

let () = Printf.printf "above %d\n" (above_one (Array.make 500 1.5))
