(* A 64 KiB scratch buffer for each request, beside many small blocks that every cycle has to mark. *)
let () =
  let sessions = Array.init 200_000 Option.some and sum = ref 0 in
  for i = 1 to 1000 * int_of_string Sys.argv.(1) do
    let buffer = Bytes.create 65536 in
    Bytes.fill buffer 0 500 'a';
    sum := !sum + String.length (Bytes.sub_string buffer 0 (i mod 500))
  done;
  Printf.printf "%d\n" (!sum + Array.length sessions)
