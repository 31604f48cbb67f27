external receive : Unix.file_descr -> bytes -> int = "receive_into"

(* The other thread runs OCaml code meanwhile, and the buffer is old. *)
let () =
  let input, output = Unix.pipe () and buffer = Bytes.create 4000 in
  let waiting = ref true in
  let sender () =
    ignore (Unix.write_substring output "hello" 0 5);
    while !waiting do Thread.yield () done
  in
  let thread = Thread.create sender () in
  ignore (Unix.select [ input ] [] [] (-1.));
  let length = receive input buffer in
  waiting := false;
  Thread.join thread;
  print_endline (Bytes.sub_string buffer 0 length)
