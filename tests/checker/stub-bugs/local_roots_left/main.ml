external find_space : string -> int = "find_first_space"

let () =
  let index = find_space (String.concat " " [ "two"; "words" ]) in
  Gc.minor ();
  Printf.printf "space at %d\n" index
