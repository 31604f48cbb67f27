external clear : int array -> unit = "clear_row"

let () =
  let row = (Array.make_matrix 9 400 1).(4) in
  Gc.compact ();
  clear row;
  Gc.full_major ();
  Printf.printf "first %d of %d\n" row.(0) (Array.length row)
