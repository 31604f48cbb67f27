(* Uses the Unix and Str stubs, which plain bytecode loads from shared libraries. *)
let () =
  let pool = Pool.create 2000 in
  let reader, writer = Unix.pipe () in
  let digits = Str.regexp "[0-9]+" and buffer = Bytes.create 4096 in
  let echo i =
    Pool.churn pool 20;
    let text = Str.global_replace digits "<\\0>" (Printf.sprintf "a%db%d" i (i * i)) in
    let sent = Unix.write_substring writer text 0 (String.length text) in
    Bytes.sub_string buffer 0 (Unix.read reader buffer 0 sent)
  in
  let echoes = List.init 1000 echo in
  Gc.compact ();
  print_endline (Digest.to_hex (Digest.string (String.concat "" echoes)));
  Pool.report "pool" pool
