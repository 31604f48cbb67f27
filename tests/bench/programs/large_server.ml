(* usage: large_server BYTES. Keeps that much in one list, with 128 bytes to a block on average.
   It then allocates until its input ends. For each line of input it prints the longest time for
   which it has stood still since the last. *)
let entries = ref []

let () =
  for i = 1 to int_of_string Sys.argv.(1) / 256 do
    entries := Array.make 28 i :: !entries
  done;
  let longest = ref 0. and last = ref (Unix.gettimeofday ()) in
  try
    while true do
      (match Unix.select [ Unix.stdin ] [] [] 0.001 with
       | [], _, _ -> ignore (Sys.opaque_identity (List.init 100 Fun.id))
       | _ ->
         ignore (read_line ());
         Printf.printf "%f\n%!" !longest;
         longest := 0.);
      let now = Unix.gettimeofday () in
      longest := Float.max !longest (now -. !last);
      last := now
    done
  with End_of_file -> ()
