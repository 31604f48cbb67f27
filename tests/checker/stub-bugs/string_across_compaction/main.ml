external sum : bytes -> (unit -> unit) -> int = "sum_after_progress"

(* The page lies between dead blocks, so a compaction moves it whichever way the heap fills. *)
let[@inline never] page () =
  let pages = Array.init 9 (fun _ -> Bytes.make 4096 '\002') in
  pages.(4)

let () = Printf.printf "sum %d\n" (sum (page ()) Gc.compact)
