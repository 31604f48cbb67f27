(* Three domains promote what they allocate. OCaml 5 only. *)
let work () =
  let slots = Array.make 40_000 [||] in
  for i = 0 to 1_000_000 do
    slots.(i mod 40_000) <- Array.make 8 i
  done

let () =
  let others = List.init 2 (fun _ -> Domain.spawn work) in
  work ();
  List.iter Domain.join others
