(* Counts numbers by their first digit. *)
let () =
  let numbers = Hashtbl.create 16 in
  for i = 1 to 100_000 do
    let digit, rest = Text.cut (string_of_int i) 1 in
    Hashtbl.add numbers digit rest
  done;
  Printf.printf "%d numbers begin with 1\n" (List.length (Hashtbl.find_all numbers "1"))
