(* coqc, whose whole code is in Coq's libraries. *)
let () = Coqc.main ()
