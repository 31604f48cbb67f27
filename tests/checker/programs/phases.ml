(* Usage: phases sweeping|idle|marking [overflow|root]. Brings a major cycle of OCaml 5.5 to that phase.
   There it commits the named fault, or else makes and moves blocks and checks that they survive. *)

external phase : unit -> string = "phases_current"
external overflow : bytes -> unit = "phases_overflow"
external register_naked_root : unit -> unit = "phases_register_naked_root"

let text number = String.make (1 + (number mod 1500)) 'p'

(* Enough live data for a few small slices not to finish marking it. *)
let ballast = List.init 20_000 Fun.id
let old = Array.init 100 (fun i -> text (i * 31))
let victim = Bytes.create 4000

(* Slices alone finish the sweep. The idle phase ends only once enough has been allocated. *)
let advance_to wanted =
  while phase () <> wanted do
    if phase () <> "sweeping" then ignore (Sys.opaque_identity (Array.make 1_000 0));
    ignore (Gc.major_slice 100);
    if phase () <> "sweeping" && wanted = "marking" then Gc.minor ()
  done

(* The old texts end up in a block made in this phase, along with promoted and unmarshalled ones. *)
let survives () =
  let moved = Array.make 300 "" in
  Array.iteri (fun i item -> moved.(i) <- item; old.(i) <- "") old;
  let promoted = List.init 100 (fun i -> text (i * 31)) in
  let unmarshalled : string list = Marshal.from_string (Marshal.to_string promoted []) 0 in
  Gc.minor ();
  Gc.compact ();
  Gc.full_major ();
  promoted = unmarshalled && Array.to_list (Array.sub moved 0 100) = promoted

let () =
  Gc.full_major ();
  advance_to Sys.argv.(1);
  match Array.to_list Sys.argv with
  | [ _; _; "overflow" ] -> overflow victim
  | [ _; _; "root" ] -> register_naked_root (); advance_to "marking"
  | _ -> Printf.printf "whole %b\n" (survives () && List.length ballast = 20_000)
