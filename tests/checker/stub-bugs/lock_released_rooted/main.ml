type request = { id : int; ticks : int }
external sleep : request -> int = "sleep_for_request"

let () = Printf.printf "slept %d\n" (sleep { id = Sys.opaque_identity 1; ticks = 3 })
