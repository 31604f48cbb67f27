(* Matrices are replaced by their transposes, so the program reads down columns. Its speed depends on
   how evenly the rows lie. *)
let transpose matrix =
  let size = Array.length matrix in
  Array.init size (fun i ->
    let row = Array.create_float size in
    for j = 0 to size - 1 do row.(j) <- matrix.(j).(i) done;
    row)

let () =
  let rounds = int_of_string Sys.argv.(1) in
  List.iter (fun (size, count) ->
    let fresh k = Array.init size (fun i -> Array.init size (fun j -> float (i + (2 * j) + k))) in
    let matrices = Array.init count fresh in
    for step = 0 to (rounds * count) - 1 do
      matrices.(step mod count) <- transpose matrices.(step * 7 mod count)
    done;
    Printf.printf "%.0f\n" matrices.(0).(1).(2))
    [ 240, 40; 1500, 1 ]
