(* Runs each task in a new domain, and waits for them all. *)
let run (tasks : (unit -> unit) list) : unit = List.iter Domain.join (List.map Domain.spawn tasks)
