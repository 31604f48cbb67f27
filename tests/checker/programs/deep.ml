(* Overflows the stack twice, and goes on using the heap. *)

let rec descend depth = if depth < 0 then 0 else 1 + descend (depth + 1)

let () =
  for round = 1 to 2 do
    let label = string_of_int round in
    (* Native code forgets its latest young blocks when the stack overflows. *)
    Gc.minor ();
    match descend 0 with
    | depth -> Printf.printf "returned %d\n" depth
    | exception Stack_overflow ->
      Gc.full_major ();
      Printf.printf "overflow %s\n" label
  done
