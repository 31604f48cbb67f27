(* Runs through many collections, with the quarantine filling and emptying, and only then commits the
   fault that its argument names. *)

external peek : string -> int -> int = "late_peek"
external keep : string -> unit = "late_keep"
external peek_kept : unit -> int = "late_peek_kept"

let fresh length = Sys.opaque_identity (String.make length 's')
let slots = Array.make 2_000 ""

let churn () =
  for i = 1 to 40_000 do
    slots.(i mod Array.length slots) <- fresh (8 + (i land 127));
    if i mod 4_000 = 0 then Gc.full_major ()
  done

(* The first byte after the block, padding included. *)
let past text = peek text (8 * Obj.size (Obj.repr text))

let promoted () =
  slots.(0) <- fresh 20;
  Gc.minor ();
  slots.(0)

let fault survivor = function
  | "young" -> past (fresh 20)
  | "promoted" -> past (promoted ())
  | "large" -> past (fresh 4_000)
  | "survivor" -> past survivor
  | "freed" ->
    keep (promoted ());
    slots.(0) <- "";
    Gc.full_major ();
    peek_kept ()
  | "padding" ->
    Bytes.unsafe_set (Bytes.unsafe_of_string survivor) 20 'x';
    Gc.full_major ();
    print_endline "unnoticed";
    peek survivor 0
  | _ -> peek survivor 19

let () =
  let survivor = fresh 20 in
  (* Enough calls for the checks at a stub's return to thin out. *)
  for _ = 1 to 5_000 do
    ignore (peek survivor 0)
  done;
  churn ();
  print_endline "late";
  Printf.printf "%d\n" (fault survivor Sys.argv.(1))
