external repeat : (int -> unit) -> int -> unit = "repeat_callback"

let () =
  let sum = Sys.opaque_identity (ref 0) in
  repeat (fun i -> sum := !sum + i) 5;
  Printf.printf "sum %d\n" !sum
