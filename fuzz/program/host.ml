(* The input, the output, and what the standard library does not offer. *)
external input : unit -> string = "host_input"
external show_line : string -> unit = "host_show"
external fail : string -> 'a = "host_fail"
external yield : unit -> unit = "host_yield"

(* Like Obj.new_block for a scanned tag, but in the major heap whatever the size. *)
external major_block : int -> int -> Obj.t = "host_major_block"

(* The line is formatted even without --steps. Formatting allocates, and a replay with --steps must
   collect at the same moments as the run that failed. *)
let show format = Printf.ksprintf show_line format
let fault format = Printf.ksprintf fail format
