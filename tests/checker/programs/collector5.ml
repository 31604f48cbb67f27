(* Correct use of OCaml 5's collector: Marshal, large blocks, fork, and the channels' finalisers. *)

let round number =
  let rec cycle = number :: cycle in
  let value = (Array.init 2000 (fun i -> String.make (i mod 700) 'm'), cycle, lazy number, sin) in
  let texts, cycle, delayed, _ =
    (Marshal.from_string (Marshal.to_string value [ Closures ]) 0
      : string array * int list * int Lazy.t * (float -> float))
  in
  close_in (open_in_bin Sys.executable_name);
  if number mod 2 = 0 then Gc.compact () else ignore (Gc.major_slice 1000);
  Array.fold_left (fun sum text -> sum + String.length text) (List.nth cycle 5 + Lazy.force delayed) texts

(* Marshal leaves its blocks unfilled when it meets a custom block that it does not know. *)
let bad_input () =
  let data = Marshal.to_bytes (Array.init 400 (fun i -> if i = 200 then Obj.repr 1L else Obj.repr i)) [] in
  let rec find i = if Bytes.sub_string data i 3 = "_j\000" then i else find (i + 1) in
  Bytes.set data (find 0 + 1) '?';
  match Marshal.from_bytes data 0 with _ -> "read" | exception Failure _ -> Gc.minor (); "refused"

let () =
  print_endline (bad_input ());
  Printf.printf "before %d\n%!" (round 1 + round 2);
  match Unix.fork () with
  | 0 -> Printf.printf "child %d\n" (round 3 + round 4)
  | child ->
      assert (snd (Unix.waitpid [] child) = WEXITED 0);
      Printf.printf "parent %d\n" (round 5 + round 6)
