(* Zarith 1.12: ml_z_remove allocates the quotient before it has filled the pair that holds it. *)
let () =
  let quotient = Z.pow (Z.of_int 3) 100 in
  Repeat.count_wrong (fun () -> Z.remove (Z.shift_left quotient 5) (Z.of_int 2) = (quotient, 5))
