(* Nearly all of the heap is one chain, each link of which leaves an entry on the mark stack. The
   stack outgrows its limit, and the runtime has to prune it. A link has more fields than our
   marker queues at once. *)
let label number = Obj.repr (string_of_int number)
let link number below = Obj.repr (Array.init 66 (fun i -> if i = 65 then label number else below))

let rec count_missing number link =
  if number > 0 && Obj.field link 65 = label number then count_missing (number - 1) (Obj.field link 0)
  else number

let () =
  Gc.set { (Gc.get ()) with space_overhead = 20; verbose = 8 };
  let links = 60_000 and chain = ref (Obj.repr 0) in
  for number = 1 to links do
    chain := link number !chain
  done;
  for i = 1 to 10_000 do
    ignore (Sys.opaque_identity (Array.make 300 i))
  done;
  Printf.printf "%d missing\n" (count_missing links !chain)
