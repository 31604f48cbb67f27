external describe : (unit -> unit) -> string = "describe_outcome"

let () = print_endline (describe (fun () -> failwith (String.make 2 'x')))
