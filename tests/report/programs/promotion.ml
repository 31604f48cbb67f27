(* Each message waits in a queue for longer than the default minor heap lasts, and then dies. *)
let () =
  let slots = Array.make 40_000 [||] in
  for i = 0 to 1_200_000 do
    slots.(i mod 40_000) <- Array.make 8 i
  done
