(* Usage: buffers sparse|exhaust. Large buffers of which only the start is written. *)
let buffer bytes =
  let contents = Bytes.create bytes in
  Bytes.set contents 0 'x';
  contents

let () =
  let kept = ref [] in
  match Sys.argv.(1) with
  | "sparse" ->
      kept := List.init 2000 (fun _ -> buffer 200_000);
      Printf.printf "%d buffers\n" (List.length !kept);
      Printf.eprintf "resident_kib=%d\n" (Process.kib "VmRSS");
      ignore (Sys.opaque_identity !kept)
  | _ -> (
      try
        while true do
          kept := buffer 3000 :: !kept
        done
      with Out_of_memory ->
        close_out (open_out "/dev/null");
        print_endline "the handler opened a channel")
