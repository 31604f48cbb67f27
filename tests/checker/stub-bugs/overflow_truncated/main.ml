external clear : int array -> unit = "clear_row"

let () =
  let row = Array.make 500 1 in
  (Obj.truncate [@alert "-deprecated"]) (Obj.repr row) 300;
  clear row;
  Gc.full_major ();
  Printf.printf "first %d of %d\n" row.(0) (Array.length row)
