external sum : bytes -> (unit -> unit) -> int = "sum_after_progress"

(* OCaml 5 never moves a block of more than 128 words. *)
let bytes = if Sys.ocaml_version >= "5" then 512 else 4096

(* The page lies between dead blocks, so a compaction moves it whichever way the heap fills. *)
let[@inline never] page () =
  let pages = Array.init 9 (fun _ -> Bytes.make bytes '\002') in
  Gc.minor ();
  pages.(4)

let () = Printf.printf "sum %d\n" (sum (page ()) Gc.compact)
