external clear : int array -> unit = "clear_row"

(* The rows are carved out of one major block. *)
let () =
  let text = Marshal.to_string (Array.make_matrix 100 6 1) [] in
  let rows : int array array = Marshal.from_string text 0 in
  let row = rows.(50) in
  clear row;
  Gc.full_major ();
  Printf.printf "first %d of %d\n" row.(0) (Array.length row)
