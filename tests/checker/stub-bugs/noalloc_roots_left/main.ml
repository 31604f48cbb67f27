external length : string -> int = "quick_length" [@@noalloc]

let () =
  let n = length (String.make 3 'a') in
  Gc.minor ();
  Printf.printf "length %d\n" n
