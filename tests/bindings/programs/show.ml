(* What the programs share: printing outcomes, and values that the collector can move. *)

(* Prints what [f] returns or raises. *)
let show label f =
  let outcome = try f () with error -> "raises " ^ Printexc.to_string error in
  Printf.printf "%s: %s\n%!" label outcome

let int label f = show label (fun () -> string_of_int (f ()))
let bool label f = show label (fun () -> string_of_bool (f ()))
let unit label f = show label (fun () -> f (); "()")
let words label f = show label (fun () -> String.concat " " (f ()))
let option = Option.value ~default:"none"
let digest text = Digest.to_hex (Digest.string text)

(* Native code keeps literals outside the heap, where a stale pointer to one would still work. *)
let fresh text = Bytes.to_string (Bytes.of_string text)

let text length = String.init length (fun i -> Char.chr (97 + (i * i / 7 mod 26)))

(* The tests give each run a folder of its own. *)
let path name = Filename.concat (Filename.get_temp_dir_name ()) name
