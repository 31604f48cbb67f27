(* Tries [is_right] ROUNDS times, by default once, and prints how often it was not. Padding of
   varied sizes lets natural collections fall on each allocation in turn, so that the stock runtime
   shows the harm: ROUNDS=100000 OCAMLRUNPARAM=s=4k PROGRAM. *)
let count_wrong is_right =
  let rounds = Option.fold ~none:1 ~some:int_of_string (Sys.getenv_opt "ROUNDS") in
  let wrong = ref 0 in
  for _ = 1 to rounds do
    ignore (Sys.opaque_identity (Bytes.create (Random.int 500)));
    if not (is_right ()) then incr wrong
  done;
  Printf.printf "%d wrong of %d\n" !wrong rounds
