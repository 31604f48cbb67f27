external ramp : int -> float array = "make_ramp"

let () = Printf.printf "last %g\n" (ramp 5).(4)
