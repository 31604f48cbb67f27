external wait : unit -> unit = "wait_or_fail"

let () = try wait () with Failure reason -> print_endline reason
