external copy : string array -> string array -> unit = "copy_labels"

let () =
  let slots = Array.make 1000 "" in
  copy (Array.init 4 string_of_int) slots;
  Gc.minor ();
  Printf.printf "label %s\n" slots.(3)
