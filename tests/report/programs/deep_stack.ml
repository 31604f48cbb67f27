(* Short-lived data is allocated at the bottom of a deep recursion. *)
let rec descend depth =
  if depth > 0 then 1 + descend (depth - 1)
  else begin
    for i = 1 to 10_000_000 do
      ignore (Sys.opaque_identity (i, i))
    done;
    0
  end

let () = ignore (descend 100_000)
