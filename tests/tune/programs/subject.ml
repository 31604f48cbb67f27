(* Usage: subject [ACTION]... A short program, whose peak memory depends much on space_overhead. *)
let churn () =
  let table = Array.init 250 (fun _ -> Bytes.make 8000 'a') in
  for i = 0 to 3000 do
    table.(i mod 250) <- Bytes.make 8000 'b'
  done

let act = function
  | "churn" -> churn ()
  | "fix-overhead" -> Gc.set { (Gc.get ()) with space_overhead = 150 }
  | "least-overhead" ->
      let now = Gc.get () in
      Gc.set { now with space_overhead = max 100 now.space_overhead }
  | "own-default" ->
      if Sys.getenv_opt "OCAMLRUNPARAM" = None then
        Gc.set { (Gc.get ()) with minor_heap_size = 1 lsl 19 }
  | "fix-policy" -> Gc.set { (Gc.get ()) with allocation_policy = 2 }
  | _ -> ()

let () =
  Array.iter act Sys.argv;
  print_endline "the subject's output"
