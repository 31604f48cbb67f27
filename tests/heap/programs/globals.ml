(* Globals of many forms, each of which keeps more than the one before. *)
let rec count_down n texts = if n = 0 then texts else count_down (n - 1) (string_of_int n :: texts)
let make parts = count_down (parts * 2500) []
let left, _ = (make 1, 0)
let chosen = if Array.length Sys.argv > 5 then [] else make 2
let tried = try make 3 with Not_found -> []
let alias = tried

let table =
  let fresh = Hashtbl.create 3 in
  Hashtbl.add fresh 1 (make 4);
  fresh

let delayed = lazy (make 5)

let memo =
  let known = make 6 in
  fun text -> List.mem text known

module Make (Size : sig val parts : int end) = struct
  let hidden = ref (make Size.parts)
end

module Applied = Make (struct let parts = 7 end)

type box = { mutable items : string list; number : int }

let first = { items = []; number = 1 } and second = { items = []; number = 2 }
let boxes = Array.make 3 []

let () =
  ignore (Lazy.force delayed);
  first.items <- make 8;
  second.items <- make 9;
  boxes.(1) <- make 10
