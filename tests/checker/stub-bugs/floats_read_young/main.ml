external above_one : float array -> int = "count_above_one"

let () = Printf.printf "above %d\n" (above_one (Array.make 5 1.5))
